using System;

namespace Paintover.Core
{
    /// <summary>A failure whose message names the cause and the remedy.</summary>
    internal sealed class PaintoverException : Exception
    {
        public PaintoverException(string message) : base(message) { }
    }
}
