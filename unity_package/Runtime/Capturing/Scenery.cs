using System;
using System.Collections.Generic;
using Paintover.Core;
using UnityEngine;

namespace Paintover
{
    /// <summary>Follows the open scenes, and gives each tick's pieces and entities. It changes nothing in them.</summary>
    internal sealed class Scenery : IDisposable
    {
        /// <summary>A component's piece, if it has one, and what it was judged by that a game may change in play.</summary>
        struct Entry
        {
            public Piece Piece;
            public (Transform Parent, int Layer, Material Material) Grounds;
        }

        const double ScanEveryS = 1;
        static readonly string TooMany = $"There are over {Protocol.MaxEntities} entities, so the newest are drawn without ids.";
        static int rescans, relabels;

        readonly List<Piece> all = new List<Piece>();
        readonly List<Component> components = new List<Component>();
        Dictionary<Component, Entry> known = new Dictionary<Component, Entry>(), earlier = new Dictionary<Component, Entry>();
        int seenRescans = -1, seenRelabels, seenObjects;
        double scannedAt;
        Vector3 lastOrigin;
        Light brightest;

        public readonly Carver Carver;
        public readonly Hierarchy Hierarchy = new Hierarchy();
        public readonly List<Piece> Drawn = new List<Piece>(), Unpainted = new List<Piece>();

        /// <summary>For the editor's eye icons.</summary>
        public Func<GameObject, bool> IsHidden { get; set; }

        public Scenery(Purpose purpose) => Carver = new Carver(purpose);

        public Light Sun => RenderSettings.sun != null ? RenderSettings.sun : brightest;

        /// <summary>Has every scenery look for new objects at its next tick.</summary>
        public static void Rescan() => rescans++;

        /// <summary>Has every scenery judge every object afresh at its next tick.</summary>
        public static void Relabel() => relabels++;

        /// <summary>Fills <see cref="Drawn"/> with this tick's pieces on those layers.</summary>
        public void Refresh(LayerMask layers, double timeS, Vector3 origin)
        {
            int objects = Hierarchy.Refresh();
            if (objects != seenObjects || rescans != seenRescans || relabels != seenRelabels || Math.Abs(timeS - scannedAt) > ScanEveryS)
            {
                Scan();
                (seenObjects, seenRescans, seenRelabels, scannedAt) = (objects, rescans, relabels, timeS);
            }
            Carver.ForgetDestroyed();
            foreach (Mover mover in Carver.Movers) mover.BeginTick();
            Drawn.Clear();
            foreach (Piece piece in all)
            {
                // Something else may have been spawned in its place, leaving the count as it was.
                if (piece.Source == null) seenRescans = -1;
                if (!piece.Refresh() || !(piece.IsProxy || layers.Has(piece.Layer)) || IsHidden?.Invoke(piece.Source.gameObject) == true) continue;
                if (piece.Mover != null && piece.Mover.Root == null) piece.Mover = null;
                if (piece.Mover == null && Application.isPlaying) NoticeMotion(piece, origin != lastOrigin);
                piece.Mover?.See(piece);
                Drawn.Add(piece);
                foreach (Piece tree in piece.Trees) Drawn.Add(tree);
            }
            lastOrigin = origin;
        }

        public void ListEntities(Capture capture, Notices notices)
        {
            foreach (Mover mover in Carver.Movers)
            {
                if (!mover.EndTick(capture.TimeS, lastOrigin)) continue;
                if (capture.Entities.Count < Protocol.MaxEntities)
                {
                    capture.Entities.Add(mover.Record);
                    continue;
                }
                mover.Unlist();
                notices.Add(TooMany);
            }
        }

        public void Dispose()
        {
            foreach (var entry in known.Values) entry.Piece?.Dispose();
            Carver.Dispose();
        }

        /// <summary>A door or a lift has no component that says it moves, so it gets its id when it first does.</summary>
        void NoticeMotion(Piece piece, bool originShifted)
        {
            if (piece.Resting is Matrix4x4 resting && resting != piece.Matrix && !originShifted && !(piece.Source is Terrain))
            {
                piece.Mover = Carver.MoverAt(piece.Place, Label.Prop);
                if (piece.Mover.SeenPieces == 0) piece.Mover.BeginTick();
            }
            piece.Resting = piece.Matrix;
        }

        void Scan()
        {
            (known, earlier, brightest) = (earlier, known, null);
            all.Clear();
            Unpainted.Clear();
            foreach (GameObject root in Hierarchy.Roots)
            {
                root.GetComponentsInChildren(true, components);
                // An entity component that was added later takes over the pieces below it.
                bool afresh = relabels != seenRelabels;
                foreach (Component source in components)
                    if (source is PaintoverEntity && !earlier.ContainsKey(source) && earlier.ContainsKey(source.transform)) afresh = true;
                foreach (Component source in components) Meet(source, afresh);
            }
            foreach (var gone in earlier.Values) gone.Piece?.Dispose();
            earlier.Clear();
        }

        void Meet(Component source, bool afresh)
        {
            if (source is Light light && light.type == LightType.Directional && light.isActiveAndEnabled &&
                (brightest == null || light.intensity > brightest.intensity)) brightest = light;
            if (source is Transform) known[source] = default;
            if (!Carver.MayBePiece(source)) return;
            var grounds = (source.transform.parent, source.gameObject.layer, source is Renderer renderer ? renderer.sharedMaterial : null);
            if (!afresh && earlier.TryGetValue(source, out var entry) && entry.Grounds == grounds) earlier.Remove(source);
            else entry = new Entry { Piece = Carver.Carve(source), Grounds = grounds };
            known[source] = entry;
            if (entry.Piece != null) (entry.Piece.Unpainted ? Unpainted : all).Add(entry.Piece);
        }
    }
}
