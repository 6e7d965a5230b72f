using System;
using Paintover.Core;
using UnityEngine;
using UnityEngine.AI;

namespace Paintover
{
    /// <summary>Decides what an object is: by the settings' rules, else by its names, else by its components.</summary>
    internal static class Labeller
    {
        internal struct Classification
        {
            public Label Label;
            public ProxyColor Color;
            public bool ByRule;

            /// <summary>The object, or the parent of it, that the label describes.</summary>
            public Transform Subject;
        }

        public static Classification Classify(Transform transform, Material material)
        {
            foreach (PaintoverSettings.Rule rule in PaintoverSettings.Current.rules)
                if (Matches(rule, transform, material, out Transform subject))
                    return new Classification { Label = rule.paintAs, Color = rule.color, ByRule = true, Subject = subject };
            Classification weak = default;
            for (Transform at = transform, below = transform; at != null; below = at, at = at.parent)
            {
                // A plural name such as "Enemies" groups entities, so the entity is its child.
                Transform subject = at.name.EndsWith("s", StringComparison.OrdinalIgnoreCase) ? below : at;
                var fromMaterial = at == transform && material != null ? NameHints.Guess(material.name) : default;
                // A material says what a surface is, but never that it is a character, a vehicle or a pickup.
                if (fromMaterial.Label.IsActor()) fromMaterial = default;
                foreach (var (label, isWeak) in new[] { NameHints.Guess(at.tag), NameHints.Guess(at.name), fromMaterial })
                {
                    if (label == Label.Unlabelled) continue;
                    var found = new Classification { Label = label, Subject = subject };
                    // A tag is the user's own choice, however weak its word.
                    if (!isWeak || label == NameHints.Guess(at.tag).Label) return found;
                    if (weak.Label == Label.Unlabelled) weak = found;
                }
            }
            return weak;
        }

        /// <summary>The root of the movable thing that a component belongs to, or null, and what its components suggest.</summary>
        public static (Transform Root, Label Label) EntityRootOf(Component source, Classification classification)
        {
            Component character = InParents<CharacterController>(source) ?? InParents<NavMeshAgent>(source);
            if (character == null && source is SkinnedMeshRenderer) character = InParents<Animator>(source);
            Component root = InParents<PaintoverEntity>(source) ?? character ?? InParents<Rigidbody>(source);
            Transform transform = root != null ? root.transform : classification.Label.IsActor() ? classification.Subject : null;
            return (transform, character != null ? Label.Character : Label.Prop);
        }

        // Returns a true null, which the editor's own look-ups may not.
        static Component InParents<T>(Component source) where T : Component
        {
            T found = source.GetComponentInParent<T>(true);
            return found != null ? found : null;
        }

        static bool Matches(PaintoverSettings.Rule rule, Transform transform, Material material, out Transform subject)
        {
            bool byTag = !string.IsNullOrEmpty(rule.tag), byName = !string.IsNullOrEmpty(rule.nameContains);
            bool byLayer = rule.layers.value != 0, byMaterial = rule.material != null;
            // CompareTag would log an error for a tag that the project lacks.
            for (subject = transform; byTag && subject != null && subject.tag != rule.tag;) subject = subject.parent;
            return (byTag || byName || byLayer || byMaterial) && subject != null &&
                (!byName || transform.name.IndexOf(rule.nameContains, StringComparison.OrdinalIgnoreCase) >= 0) &&
                (!byLayer || rule.layers.Has(transform.gameObject.layer)) &&
                (!byMaterial || (material != null && (material == rule.material || material.name == rule.material.name + " (Instance)")));
        }
    }
}
