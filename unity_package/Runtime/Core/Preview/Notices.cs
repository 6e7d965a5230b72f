using System;
using System.Collections.Generic;

namespace Paintover.Core
{
    /// <summary>Says each thing once, so that a fault in every frame does not flood the console.</summary>
    internal sealed class Notices
    {
        const int MostRemembered = 256;
        readonly HashSet<string> said = new HashSet<string>();
        readonly Action<string> say;

        public Notices(Action<string> say) => this.say = say;

        public void Add(string notice)
        {
            if (said.Count == MostRemembered) Forget();
            if (notice != null && said.Add(notice)) say(notice);
        }

        public void Forget() => said.Clear();
    }
}
