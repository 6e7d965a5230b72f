using System.Collections.Generic;
using System.Threading;

namespace Paintover.Core
{
    /// <summary>A fixed pool of captures. Their number limits both readbacks in flight and unsent frames.</summary>
    internal sealed class CapturePool
    {
        public const int Size = 4;
        readonly Queue<Capture> free = new Queue<Capture>(Size);

        public CapturePool()
        {
            for (int i = 0; i < Size; i++) free.Enqueue(new Capture(this));
        }

        /// <summary>A capture, or null if all are still in use after the wait.</summary>
        public Capture Take(int waitMs = 0)
        {
            lock (free)
            {
                if (free.Count == 0 && waitMs > 0) Monitor.Wait(free, waitMs);
                return free.Count > 0 ? free.Dequeue() : null;
            }
        }

        public void Return(Capture capture)
        {
            lock (free)
            {
                free.Enqueue(capture);
                Monitor.Pulse(free);
            }
        }
    }
}
