using System;
using System.Collections.Generic;
using Paintover.Core;
using UnityEngine;

namespace Paintover
{
    /// <summary>Follows the open scenes, and gives each tick's draw list and entities. It changes nothing in them.</summary>
    internal sealed class SceneScan : IDisposable
    {
        /// <summary>A component's draw item, if any, and the inputs to its classification that a game may change in play.</summary>
        struct Entry
        {
            public DrawItem Item;
            public (Transform Parent, int Layer, Material Material) ClassifiedBy;
        }

        const double ScanEveryS = 1;
        static readonly string TooMany = $"There are over {Protocol.MaxEntities} entities, so the newest are drawn without ids.";
        static int rescans, relabels;

        readonly List<DrawItem> all = new List<DrawItem>();
        readonly List<Component> components = new List<Component>();
        Dictionary<Component, Entry> known = new Dictionary<Component, Entry>(), previous = new Dictionary<Component, Entry>();
        int seenRescans = -1, seenRelabels, seenObjects;
        double scannedAt;
        Vector3 lastOrigin;
        Light brightest;

        public readonly DrawListBuilder DrawListBuilder;
        public readonly Hierarchy Hierarchy = new Hierarchy();
        public readonly List<DrawItem> DrawList = new List<DrawItem>(), Unpainted = new List<DrawItem>();

        /// <summary>For the editor's eye icons.</summary>
        public Func<GameObject, bool> IsHidden { get; set; }

        public SceneScan(ScanPurpose purpose) => DrawListBuilder = new DrawListBuilder(purpose);

        public Light Sun => RenderSettings.sun != null ? RenderSettings.sun : brightest;

        /// <summary>Makes every scene scan look for new objects at its next tick.</summary>
        public static void Rescan() => rescans++;

        /// <summary>Makes every scene scan classify every object again at its next tick.</summary>
        public static void Relabel() => relabels++;

        /// <summary>Fills <see cref="DrawList"/> with this tick's items on those layers.</summary>
        public void Refresh(LayerMask layers, double timeS, Vector3 origin)
        {
            int objects = Hierarchy.Refresh();
            if (objects != seenObjects || rescans != seenRescans || relabels != seenRelabels || Math.Abs(timeS - scannedAt) > ScanEveryS)
            {
                Scan();
                (seenObjects, seenRescans, seenRelabels, scannedAt) = (objects, rescans, relabels, timeS);
            }
            DrawListBuilder.ForgetDestroyed();
            foreach (TrackedEntity tracked in DrawListBuilder.TrackedEntities) tracked.BeginTick();
            DrawList.Clear();
            foreach (DrawItem item in all)
            {
                // Something else may have been spawned in its place, leaving the count as it was.
                if (item.Source == null) seenRescans = -1;
                if (!item.Refresh() || !(item.IsProxy || layers.Has(item.Layer)) || IsHidden?.Invoke(item.Source.gameObject) == true) continue;
                if (item.Tracked != null && item.Tracked.Root == null) item.Tracked = null;
                if (item.Tracked == null && Application.isPlaying) TrackIfMoved(item, origin != lastOrigin);
                item.Tracked?.AddItem(item);
                DrawList.Add(item);
                foreach (DrawItem tree in item.Trees) DrawList.Add(tree);
            }
            lastOrigin = origin;
        }

        public void ListEntities(Capture capture, Notices notices)
        {
            foreach (TrackedEntity tracked in DrawListBuilder.TrackedEntities)
            {
                if (!tracked.EndTick(capture.TimeS, lastOrigin)) continue;
                if (capture.Entities.Count < Protocol.MaxEntities)
                {
                    capture.Entities.Add(tracked.Record);
                    continue;
                }
                tracked.Unlist();
                notices.Add(TooMany);
            }
        }

        public void Dispose()
        {
            foreach (var entry in known.Values) entry.Item?.Dispose();
            DrawListBuilder.Dispose();
        }

        /// <summary>A door or a lift has no component that says it moves, so it gets its id when it first does.</summary>
        void TrackIfMoved(DrawItem item, bool originShifted)
        {
            if (item.LastMatrix is Matrix4x4 lastMatrix && lastMatrix != item.Matrix && !originShifted && !(item.Source is Terrain))
            {
                item.Tracked = DrawListBuilder.Track(item.Transform, Label.Prop);
                if (item.Tracked.ItemCount == 0) item.Tracked.BeginTick();
            }
            item.LastMatrix = item.Matrix;
        }

        void Scan()
        {
            (known, previous, brightest) = (previous, known, null);
            all.Clear();
            Unpainted.Clear();
            foreach (GameObject root in Hierarchy.Roots)
            {
                root.GetComponentsInChildren(true, components);
                // An entity component that was added later takes over the items below it.
                bool reclassify = relabels != seenRelabels;
                foreach (Component source in components)
                    if (source is PaintoverEntity && !previous.ContainsKey(source) && previous.ContainsKey(source.transform)) reclassify = true;
                foreach (Component source in components) Visit(source, reclassify);
            }
            foreach (var gone in previous.Values) gone.Item?.Dispose();
            previous.Clear();
        }

        void Visit(Component source, bool reclassify)
        {
            if (source is Light light && light.type == LightType.Directional && light.isActiveAndEnabled &&
                (brightest == null || light.intensity > brightest.intensity)) brightest = light;
            if (source is Transform) known[source] = default;
            if (!DrawListBuilder.MayBeDrawn(source)) return;
            var classifiedBy = (source.transform.parent, source.gameObject.layer, source is Renderer renderer ? renderer.sharedMaterial : null);
            if (!reclassify && previous.TryGetValue(source, out var entry) && entry.ClassifiedBy == classifiedBy) previous.Remove(source);
            else entry = new Entry { Item = DrawListBuilder.BuildItem(source), ClassifiedBy = classifiedBy };
            known[source] = entry;
            if (entry.Item != null) (entry.Item.Unpainted ? Unpainted : all).Add(entry.Item);
        }
    }
}
