using System;
using System.Collections.Generic;

namespace Paintover.Core
{
    /// <summary>Reports each notice once, so that a fault in every frame does not flood the console.</summary>
    internal sealed class Notices
    {
        const int MaxRemembered = 256;
        readonly HashSet<string> reported = new HashSet<string>();
        readonly Action<string> report;

        public Notices(Action<string> report) => this.report = report;

        public void Add(string notice)
        {
            if (reported.Count == MaxRemembered) Forget();
            if (notice != null && reported.Add(notice)) report(notice);
        }

        public void Forget() => reported.Clear();
    }
}
