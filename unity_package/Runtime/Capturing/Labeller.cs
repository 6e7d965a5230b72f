using System;
using Paintover.Core;
using UnityEngine;
using UnityEngine.AI;

namespace Paintover
{
    /// <summary>Decides what an object is: by the settings' rules, else by its names, else by its components.</summary>
    internal static class Labeller
    {
        internal struct Verdict
        {
            public Label Label;
            public ProxyColor Color;
            public bool ByRule;

            /// <summary>The object, or the parent of it, that the label describes.</summary>
            public Transform Subject;
        }

        public static Verdict Judge(Transform place, Material material)
        {
            foreach (PaintoverSettings.Rule rule in PaintoverSettings.Current.rules)
                if (Fits(rule, place, material, out Transform subject))
                    return new Verdict { Label = rule.paintAs, Color = rule.color, ByRule = true, Subject = subject };
            for (Transform at = place, below = place; at != null; below = at, at = at.parent)
            {
                Label label = Names.Guess(at.tag);
                if (label == Label.Unlabelled) label = Names.Guess(at.name);
                // A material says what a surface is, but never that it is somebody.
                if (label == Label.Unlabelled && at == place && material != null && Names.Guess(material.name) is Label said && !said.IsActor())
                    label = said;
                // "Enemies" is a folder of them, and "Enemy" is one.
                bool isFolder = at.name.EndsWith("s", StringComparison.OrdinalIgnoreCase);
                if (label != Label.Unlabelled) return new Verdict { Label = label, Subject = isFolder ? below : at };
            }
            return default;
        }

        /// <summary>The root of the movable thing that a component belongs to, or null, and what its components suggest.</summary>
        public static (Transform Root, Label Label) MoverOf(Component source, Verdict verdict)
        {
            Component walker = Above<CharacterController>(source) ?? Above<NavMeshAgent>(source);
            if (walker == null && source is SkinnedMeshRenderer) walker = Above<Animator>(source);
            Component root = Above<PaintoverEntity>(source) ?? walker ?? Above<Rigidbody>(source);
            Transform place = root != null ? root.transform : verdict.Label.IsActor() ? verdict.Subject : null;
            return (place, walker != null ? Label.Character : Label.Prop);
        }

        // Returns a true null, which the editor's own look-ups may not.
        static Component Above<T>(Component source) where T : Component
        {
            T found = source.GetComponentInParent<T>(true);
            return found != null ? found : null;
        }

        static bool Fits(PaintoverSettings.Rule rule, Transform place, Material material, out Transform subject)
        {
            bool byTag = !string.IsNullOrEmpty(rule.tag), byName = !string.IsNullOrEmpty(rule.nameContains);
            bool byLayer = rule.layers.value != 0, byMaterial = rule.material != null;
            // CompareTag would log an error for a tag that the project lacks.
            for (subject = place; byTag && subject != null && subject.tag != rule.tag;) subject = subject.parent;
            return (byTag || byName || byLayer || byMaterial) && subject != null &&
                (!byName || place.name.IndexOf(rule.nameContains, StringComparison.OrdinalIgnoreCase) >= 0) &&
                (!byLayer || rule.layers.Has(place.gameObject.layer)) &&
                (!byMaterial || (material != null && (material == rule.material || material.name == rule.material.name + " (Instance)")));
        }
    }
}
