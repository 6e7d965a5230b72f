using System;
using System.Collections.Generic;
using Paintover.Core;
using UnityEngine;

namespace Paintover
{
    /// <summary>What a scenery is gathered for: the blockout of a preview or of a recording, or the finished scene.</summary>
    internal enum Purpose { Preview, Recording, Finished }

    /// <summary>Decides which components become pieces, and which pieces move together.</summary>
    internal sealed class Carver : IDisposable
    {
        readonly Dictionary<Transform, Mover> moverAt = new Dictionary<Transform, Mover>();
        readonly Purpose purpose;

        public readonly Meshes Meshes = new Meshes();

        /// <summary>In the order in which they were first met, so that ids repeat from run to run.</summary>
        public readonly List<Mover> Movers = new List<Mover>();

        public Carver(Purpose purpose) => this.purpose = purpose;

        public static bool MayBePiece(Component source) =>
            source is MeshRenderer or SkinnedMeshRenderer or Collider or Terrain or PaintoverEntity;

        /// <summary>Null if the component is not drawn for this purpose.</summary>
        public Piece Carve(Component source)
        {
            PaintoverSettings settings = PaintoverSettings.Current;
            Transform place = source.transform;
            Material[] materials = source.TryGetComponent(out Renderer renderer) ? renderer.sharedMaterials : Array.Empty<Material>();
            Labeller.Verdict verdict = Labeller.Judge(place, materials.Length > 0 ? materials[0] : null);
            (Transform root, Label suggested) = source is Terrain ? default : Labeller.MoverOf(source, verdict);
            // A door that has been seen to move keeps its id when it is judged afresh.
            if (root == null && Application.isPlaying && moverAt.ContainsKey(place)) root = place;
            PaintoverEntity entity = root != null && root.TryGetComponent(out PaintoverEntity found) ? found : null;
            var piece = new Piece(Meshes, source)
            {
                IsProxy = source is Renderer && settings.proxyLayers.Has(place.gameObject.layer),
                Unpainted = purpose == Purpose.Preview &&
                    (settings.unpaintedLayers.Has(place.gameObject.layer) || (entity != null && entity.unpainted)),
                Coats = new[] { new Coat(source is Terrain && !verdict.ByRule ? Label.Ground : verdict.Label) },
            };
            if (!IsDrawn(piece, root, entity)) return null;
            if (source is Renderer && materials.Length > 0)
                piece.Coats = Array.ConvertAll(materials, material => CoatOf(piece, material));
            if (Array.TrueForAll(piece.Coats, coat => coat.Translucent)) return null;
            if (source is Terrain terrain && terrain.terrainData != null) piece.Trees = TreesOf(terrain);
            if (root != null && purpose != Purpose.Finished && !piece.Unpainted)
            {
                piece.Mover = MoverAt(root, suggested);
                piece.Mover.Entity = entity;
            }
            return piece;
        }

        public Mover MoverAt(Transform root, Label suggested)
        {
            if (!moverAt.TryGetValue(root, out Mover mover)) Movers.Add(mover = moverAt[root] = new Mover(root));
            Labeller.Verdict verdict = Labeller.Judge(root, root.TryGetComponent(out Renderer renderer) ? renderer.sharedMaterial : null);
            bool known = verdict.ByRule || verdict.Label.IsActor() || (verdict.Label != Label.Unlabelled && suggested == Label.Prop);
            (mover.Label, mover.Color) = (known ? verdict.Label : suggested, verdict.Color);
            mover.IsPlayer = root.CompareTag("Player") || root.name.StartsWith("Player", StringComparison.OrdinalIgnoreCase);
            mover.Remeasure();
            return mover;
        }

        public void ForgetDestroyed()
        {
            for (int i = Movers.Count - 1; i >= 0; i--)
            {
                if (Movers[i].Root != null) continue;
                moverAt.Remove(Movers[i].Root);
                Movers.RemoveAt(i);
            }
        }

        public void Dispose() => Meshes.Dispose();

        bool IsDrawn(Piece piece, Transform root, PaintoverEntity entity)
        {
            Component source = piece.Source;
            if (source is Terrain) return true;
            if (source is Renderer renderer && IsLesserDetail(renderer)) return false;
            if (purpose == Purpose.Finished || piece.Unpainted) return source is Renderer && !piece.IsProxy;
            if (entity != null && entity.proxy != Shape.OwnMeshes) return source == entity;
            if (piece.IsProxy) return true;
            if (source is PaintoverEntity || HasProxy(piece.Place) || (root != null && HasProxy(root))) return false;
            PaintoverSettings settings = PaintoverSettings.Current;
            bool colliders = (purpose == Purpose.Preview ? settings.previewFrom : settings.recordFrom) == StandIn.Colliders;
            // A coin with only a trigger must not vanish.
            if (colliders && root != null) colliders = Array.Exists(root.GetComponentsInChildren<Collider>(true), one => !one.isTrigger);
            return colliders ? source is Collider : source is Renderer;
        }

        Coat CoatOf(Piece piece, Material material)
        {
            Labeller.Verdict verdict = Labeller.Judge(piece.Place, material);
            bool painted = piece.IsProxy || verdict.Label == Label.Water;
            return new Coat(verdict.Label, material, painted && !piece.Unpainted);
        }

        static bool HasProxy(Transform place)
        {
            LayerMask layers = PaintoverSettings.Current.proxyLayers;
            for (int i = 0; layers.value != 0 && i < place.childCount; i++)
                if (layers.Has(place.GetChild(i).gameObject.layer)) return true;
            return layers.Has(place.gameObject.layer);
        }

        static bool IsLesserDetail(Renderer renderer)
        {
            var group = renderer.GetComponentInParent<LODGroup>(true);
            return group != null && Array.FindIndex(group.GetLODs(), level => Array.IndexOf(level.renderers, renderer) >= 0) > 0;
        }

        /// <summary>A trunk and a crown for each tree, filling its prefab's box.</summary>
        Piece[] TreesOf(Terrain terrain)
        {
            TerrainData data = terrain.terrainData;
            Vector3[] sizes = Array.ConvertAll(data.treePrototypes, kind =>
                kind.prefab != null && kind.prefab.GetComponentInChildren<MeshFilter>() is MeshFilter filter && filter != null && filter.sharedMesh != null
                    ? Vector3.Scale(filter.sharedMesh.bounds.size, filter.transform.lossyScale).Abs()
                    : new Vector3(3, 6, 3));
            var pieces = new List<Piece>();
            var coat = new Coat(Label.Vegetation);
            foreach (TreeInstance tree in data.treeInstances)
            {
                Vector3 foot = terrain.transform.position + Vector3.Scale(tree.position, data.size);
                Vector3 size = Vector3.Scale(sizes[tree.prototypeIndex], new Vector3(tree.widthScale, tree.heightScale, tree.widthScale));
                void Add(Shape shape, float centre, float width, float height) => pieces.Add(new Piece(Meshes, shape,
                    Matrix4x4.Translate(foot + Vector3.up * (centre * size.y)), Vector3.Scale(size, new Vector3(width, height, width)), coat));
                Add(Shape.Cylinder, 0.2f, 0.12f, 0.4f);
                Add(Shape.Sphere, 0.65f, 1, 0.7f);
            }
            return pieces.ToArray();
        }
    }
}
