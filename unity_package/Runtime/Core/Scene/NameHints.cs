using System;
using System.Collections.Generic;
using System.Text.RegularExpressions;

namespace Paintover.Core
{
    /// <summary>Labels for objects that no rule fits. Each edit classifies the whole level again, so answers are cached.</summary>
    internal static class NameHints
    {
        const int MaxRemembered = 1 << 16;
        static readonly Dictionary<string, Label> guessed = new Dictionary<string, Label>();
        static readonly Regex Word = new Regex("[A-Z]?[a-z]+|[A-Z]+(?![a-z])");
        static readonly (Label Label, string Words)[] Hints =
        {
            (Label.Ground, " ground floor terrain grass sand dirt lawn "), (Label.Road, " road street path pavement sidewalk "),
            (Label.Wall, " wall fence pillar column "), (Label.Roof, " roof ceiling "), (Label.Water, " water river lake pond "),
            (Label.Prop, " prop crate barrel door gate table chair bench "), (Label.Vegetation, " tree bush hedge foliage plant "),
            (Label.Character, " player enemy enemies npc character "), (Label.Vehicle, " vehicle car truck "),
            (Label.Pickup, " pickup coin collectible loot "),
        };

        /// <summary>What a name suggests. The last word that means anything decides, as in "CarParkFloor (2)".</summary>
        public static Label Guess(string name)
        {
            if (guessed.Count == MaxRemembered) guessed.Clear();
            return guessed.TryGetValue(name, out Label label) ? label : guessed[name] = Read(name);
        }

        static Label Read(string name)
        {
            MatchCollection words = Word.Matches(name);
            for (int i = words.Count - 1; i >= 0; i--)
            {
                string word = words[i].Value.ToLowerInvariant(), singular = word.EndsWith("s", StringComparison.Ordinal) ? word[..^1] : word;
                foreach (var (label, known) in Hints)
                {
                    // "Player Spawn" and "Car Park" are places, and must not become entities.
                    if (label.IsActor() && i < words.Count - 1 && words[i + 1].Value != "Clone") continue;
                    if (known.Contains($" {word} ") || known.Contains($" {singular} ")) return label;
                }
            }
            return Label.Unlabelled;
        }
    }
}
