using System;
using System.Collections.Generic;
using Paintover.Core;
using UnityEngine;

namespace Paintover
{
    /// <summary>What a scene is scanned for: the blockout of a preview or of a recording, or the finished scene.</summary>
    internal enum ScanPurpose { Preview, Recording, Finished }

    /// <summary>Decides which components become draw items, and which entity each item belongs to.</summary>
    internal sealed class DrawListBuilder : IDisposable
    {
        readonly Dictionary<Transform, TrackedEntity> trackedByRoot = new Dictionary<Transform, TrackedEntity>();
        readonly ScanPurpose purpose;

        public readonly Meshes Meshes = new Meshes();

        /// <summary>In the order in which they were first met, so that ids repeat from run to run.</summary>
        public readonly List<TrackedEntity> TrackedEntities = new List<TrackedEntity>();

        public DrawListBuilder(ScanPurpose purpose) => this.purpose = purpose;

        public static bool MayBeDrawn(Component source) =>
            source is MeshRenderer or SkinnedMeshRenderer or Collider or Terrain or PaintoverEntity;

        /// <summary>Null if the component is not drawn for this purpose.</summary>
        public DrawItem BuildItem(Component source)
        {
            PaintoverSettings settings = PaintoverSettings.Current;
            Transform transform = source.transform;
            Material[] materials = source.TryGetComponent(out Renderer renderer) ? renderer.sharedMaterials : Array.Empty<Material>();
            Labeller.Classification classification = Labeller.Classify(transform, materials.Length > 0 ? materials[0] : null);
            (Transform root, Label suggested) = source is Terrain ? default : Labeller.EntityRootOf(source, classification);
            // A door that has been seen to move keeps its id when it is classified again.
            if (root == null && Application.isPlaying && trackedByRoot.ContainsKey(transform)) root = transform;
            PaintoverEntity entity = root != null && root.TryGetComponent(out PaintoverEntity found) ? found : null;
            var item = new DrawItem(Meshes, source)
            {
                IsProxy = source is Renderer && settings.proxyLayers.Has(transform.gameObject.layer),
                Unpainted = purpose == ScanPurpose.Preview &&
                    (settings.unpaintedLayers.Has(transform.gameObject.layer) || (entity != null && entity.unpainted)),
                Materials = new[] { new MaterialInfo(source is Terrain && !classification.ByRule ? Label.Ground : classification.Label) },
            };
            if (!IsDrawn(item, root, entity)) return null;
            if (source is Renderer && materials.Length > 0)
                item.Materials = Array.ConvertAll(materials, material => ReadMaterial(item, material));
            if (Array.TrueForAll(item.Materials, surface => surface.Translucent)) return null;
            if (source is Terrain terrain && terrain.terrainData != null) item.Trees = TreesOf(terrain);
            if (root != null && purpose != ScanPurpose.Finished && !item.Unpainted)
            {
                item.Tracked = Track(root, suggested);
                item.Tracked.Entity = entity;
            }
            return item;
        }

        public TrackedEntity Track(Transform root, Label suggested)
        {
            if (!trackedByRoot.TryGetValue(root, out TrackedEntity tracked))
                TrackedEntities.Add(tracked = trackedByRoot[root] = new TrackedEntity(root));
            Labeller.Classification classification =
                Labeller.Classify(root, root.TryGetComponent(out Renderer renderer) ? renderer.sharedMaterial : null);
            bool known = classification.ByRule || classification.Label.IsActor() ||
                (classification.Label != Label.Unlabelled && suggested == Label.Prop);
            (tracked.Label, tracked.Color) = (known ? classification.Label : suggested, classification.Color);
            tracked.IsPlayer = root.CompareTag("Player") || root.name.StartsWith("Player", StringComparison.OrdinalIgnoreCase);
            tracked.Remeasure();
            return tracked;
        }

        public void ForgetDestroyed()
        {
            for (int i = TrackedEntities.Count - 1; i >= 0; i--)
            {
                if (TrackedEntities[i].Root != null) continue;
                trackedByRoot.Remove(TrackedEntities[i].Root);
                TrackedEntities.RemoveAt(i);
            }
        }

        public void Dispose() => Meshes.Dispose();

        bool IsDrawn(DrawItem item, Transform root, PaintoverEntity entity)
        {
            Component source = item.Source;
            if (source is Terrain) return true;
            if (source is Renderer renderer && IsLesserDetail(renderer)) return false;
            if (purpose == ScanPurpose.Finished || item.Unpainted) return source is Renderer && !item.IsProxy;
            if (entity != null && entity.proxy != Shape.OwnMeshes) return source == entity;
            if (item.IsProxy) return true;
            if (source is PaintoverEntity || HasProxy(item.Transform) || (root != null && HasProxy(root))) return false;
            PaintoverSettings settings = PaintoverSettings.Current;
            bool colliders = (purpose == ScanPurpose.Preview ? settings.previewFrom : settings.recordFrom) == BlockoutSource.Colliders;
            // An entity whose only colliders are triggers, such as a coin, is drawn from its renderers.
            if (colliders && root != null) colliders = Array.Exists(root.GetComponentsInChildren<Collider>(true), one => !one.isTrigger);
            return colliders ? source is Collider : source is Renderer;
        }

        MaterialInfo ReadMaterial(DrawItem item, Material material)
        {
            Labeller.Classification classification = Labeller.Classify(item.Transform, material);
            bool painted = item.IsProxy || classification.Label == Label.Water;
            return new MaterialInfo(classification.Label, material, painted && !item.Unpainted);
        }

        static bool HasProxy(Transform transform)
        {
            LayerMask layers = PaintoverSettings.Current.proxyLayers;
            for (int i = 0; layers.value != 0 && i < transform.childCount; i++)
                if (layers.Has(transform.GetChild(i).gameObject.layer)) return true;
            return layers.Has(transform.gameObject.layer);
        }

        static bool IsLesserDetail(Renderer renderer)
        {
            var group = renderer.GetComponentInParent<LODGroup>(true);
            return group != null && Array.FindIndex(group.GetLODs(), level => Array.IndexOf(level.renderers, renderer) >= 0) > 0;
        }

        /// <summary>A trunk and a crown for each tree, filling its prefab's box.</summary>
        DrawItem[] TreesOf(Terrain terrain)
        {
            TerrainData data = terrain.terrainData;
            Vector3[] sizes = Array.ConvertAll(data.treePrototypes, kind =>
                kind.prefab != null && kind.prefab.GetComponentInChildren<MeshFilter>() is MeshFilter filter && filter != null && filter.sharedMesh != null
                    ? Vector3.Scale(filter.sharedMesh.bounds.size, filter.transform.lossyScale).Abs()
                    : new Vector3(3, 6, 3));
            var items = new List<DrawItem>();
            var surface = new MaterialInfo(Label.Vegetation);
            foreach (TreeInstance tree in data.treeInstances)
            {
                Vector3 foot = terrain.transform.position + Vector3.Scale(tree.position, data.size);
                Vector3 size = Vector3.Scale(sizes[tree.prototypeIndex], new Vector3(tree.widthScale, tree.heightScale, tree.widthScale));
                void Add(Shape shape, float centre, float width, float height) => items.Add(new DrawItem(Meshes, shape,
                    Matrix4x4.Translate(foot + Vector3.up * (centre * size.y)), Vector3.Scale(size, new Vector3(width, height, width)), surface));
                Add(Shape.Cylinder, 0.2f, 0.12f, 0.4f);
                Add(Shape.Sphere, 0.65f, 1, 0.7f);
            }
            return items.ToArray();
        }
    }
}
