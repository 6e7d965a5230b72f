using System;

namespace Paintover.Core
{
    internal static class Arguments
    {
        /// <summary>The word after a flag on this program's command line, or null.</summary>
        public static string After(string flag)
        {
            string[] words = Environment.GetCommandLineArgs();
            int at = Array.IndexOf(words, flag);
            return at >= 0 && at + 1 < words.Length ? words[at + 1] : null;
        }
    }
}
