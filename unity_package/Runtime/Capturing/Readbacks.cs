using System;
using System.Collections.Generic;
using Paintover.Core;
using Unity.Collections;
using UnityEngine;
using UnityEngine.Rendering;

namespace Paintover
{
    /// <summary>Fetches images from the GPU without waiting, and delivers each capture whole and in order.</summary>
    internal sealed class Readbacks : IDisposable
    {
        sealed class Fetch
        {
            // A finished request's data lasts one frame, so it is copied in the callback, made once to spare the collector.
            public readonly Action<AsyncGPUReadbackRequest> OnDone;
            public Capture Capture;
            public Bytes Into;
            public bool Done, Failed;

            public Fetch() => OnDone = request =>
            {
                if (Into == null) return;
                Failed = request.hasError || request.layerDataSize != Into.Length;
                if (!Failed) NativeArray<byte>.Copy(request.GetData<byte>(), Into.Data, Into.Length);
                Done = true;
            };
        }

        // An idle editor may not run the loop that completes requests.
        const double OverdueS = 0.5;
        readonly List<Fetch> pending = new List<Fetch>();
        readonly Stack<Fetch> spare = new Stack<Fetch>();
        readonly Action<Capture> deliver;
        bool asynchronous = SystemInfo.supportsAsyncGPUReadback;

        public Readbacks(Action<Capture> deliver) => this.deliver = deliver;

        /// <summary>Ask for all of a capture's images before the next call of Poll or Drain.</summary>
        public void Request(Capture capture, Picture picture, Target target)
        {
            Fetch fetch = spare.Count > 0 ? spare.Pop() : new Fetch();
            fetch.Into = capture.Add(picture, target.WireFormat, capture.Width * capture.Height * target.PixelBytes);
            (fetch.Capture, fetch.Done, fetch.Failed) = (capture, !asynchronous, false);
            pending.Add(fetch);
            if (asynchronous) AsyncGPUReadback.Request(target.Texture, 0, fetch.OnDone);
            else target.ReadNow(fetch.Into);
        }

        public void Poll()
        {
            Deliver(giveUp: false);
            if (pending.Count > 0 && Protocol.Now - pending[0].Capture.BegunAt > OverdueS) Drain();
        }

        public void Drain()
        {
            Wait();
            Deliver(giveUp: true);
        }

        /// <summary>After this, the textures may be destroyed.</summary>
        public void Wait()
        {
            if (pending.Count > 0) AsyncGPUReadback.WaitAllRequests();
        }

        public void Dispose()
        {
            Wait();
            foreach (Fetch fetch in pending) fetch.Into = null;
            pending.Clear();
        }

        void Deliver(bool giveUp)
        {
            while (pending.Count > 0)
            {
                Capture capture = pending[0].Capture;
                int count = 0;
                bool whole = true;
                for (; count < pending.Count && pending[count].Capture == capture; count++)
                {
                    if (!pending[count].Done && !giveUp) return;
                    whole &= pending[count].Done && !pending[count].Failed;
                }
                for (int i = 0; i < count; i++)
                {
                    pending[i].Into = null;
                    if (pending[i].Done) spare.Push(pending[i]);
                }
                pending.RemoveRange(0, count);
                if (!whole)
                {
                    asynchronous = false;
                    capture.Release();
                    throw new PaintoverException("The GPU could not read a frame back. Previews will use a slower way; " +
                        "to record, update the driver or choose another graphics API.");
                }
                deliver(capture);
            }
        }
    }
}
