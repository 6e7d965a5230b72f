using System;
using System.Collections.Generic;
using System.Text.RegularExpressions;

namespace Paintover.Core
{
    /// <summary>
    /// What a name means, by the rule in docs/reference/names.md. Each edit classifies the whole level again, so answers are cached.
    /// </summary>
    internal static class NameHints
    {
        const int MaxRemembered = 1 << 16;
        static readonly Dictionary<string, (Label, bool)> guessed = new Dictionary<string, (Label, bool)>();
        static readonly Regex Word = new Regex("[A-Z]?[a-z]+|[A-Z]+(?![a-z])");

        /// <summary>The last word that means anything decides. A weak one, such as "brick", counts only where no other does.</summary>
        public static (Label Label, bool Weak) Guess(string name)
        {
            if (guessed.Count == MaxRemembered) guessed.Clear();
            return guessed.TryGetValue(name, out var meaning) ? meaning : guessed[name] = Read(name);
        }

        static (Label, bool) Read(string name)
        {
            (Label Label, bool Weak) first = default;
            foreach (string piece in name.Split('/'))
            {
                foreach (var meaning in Meanings(piece))
                {
                    if (!meaning.Weak) return meaning;
                    if (!first.Weak) first = meaning;
                }
            }
            return first;
        }

        static IEnumerable<(Label Label, bool Weak)> Meanings(string name)
        {
            var words = new Stack<string>();
            foreach (Match match in Word.Matches(name)) words.Push(match.Value.ToLowerInvariant());
            while (words.Count > 0 && (words.Peek().Length == 1 || Array.IndexOf(NameTable.Suffixes, words.Peek()) >= 0)) words.Pop();
            for (bool isLast = true; words.Count > 0; isLast = false)
            {
                string word = words.Pop(), entry = words.Count > 0 ? Entry(words.Peek() + word) : null;
                if (entry != null) words.Pop();
                entry ??= Entry(word) ?? Array.Find(NameTable.Endings, ending => Without(word, "s").EndsWith(ending, StringComparison.Ordinal));
                if (entry == null) continue;
                var meaning = NameTable.Entries[entry];
                // "Player Spawn" is a place, and must not become an entity.
                if (meaning.Label != Label.Unlabelled && (isLast || Array.IndexOf(NameTable.Figures, meaning.Label) < 0)) yield return meaning;
            }
        }

        static string Entry(string word) =>
            Array.Find(new[] { word, Without(word, "s"), Without(word, "es") }, NameTable.Entries.ContainsKey);

        static string Without(string word, string ending) =>
            word.EndsWith(ending, StringComparison.Ordinal) ? word.Substring(0, word.Length - ending.Length) : word;
    }
}
