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
        sealed class Readback
        {
            // A finished request's data lasts one frame, so it is copied in the callback, which is made once to avoid garbage.
            public readonly Action<AsyncGPUReadbackRequest> OnDone;
            public Capture Capture;
            public Bytes Into;
            public bool Done, Failed;

            public Readback() => OnDone = request =>
            {
                if (Into == null) return;
                Failed = request.hasError || request.layerDataSize != Into.Length;
                if (!Failed) NativeArray<byte>.Copy(request.GetData<byte>(), Into.Data, Into.Length);
                Done = true;
            };
        }

        // An idle editor may not run the loop that completes requests.
        const double OverdueS = 0.5;
        readonly List<Readback> pending = new List<Readback>();
        readonly Stack<Readback> spare = new Stack<Readback>();
        readonly Action<Capture> deliver;
        bool asynchronous = SystemInfo.supportsAsyncGPUReadback;

        public Readbacks(Action<Capture> deliver) => this.deliver = deliver;

        /// <summary>Ask for all of a capture's images before the next call of Poll or Drain.</summary>
        public void Request(Capture capture, ImageKind kind, RenderTarget target)
        {
            Readback readback = spare.Count > 0 ? spare.Pop() : new Readback();
            readback.Into = capture.Add(kind, target.WireFormat, capture.Width * capture.Height * target.PixelBytes);
            (readback.Capture, readback.Done, readback.Failed) = (capture, !asynchronous, false);
            pending.Add(readback);
            if (asynchronous) AsyncGPUReadback.Request(target.Texture, 0, readback.OnDone);
            else target.ReadNow(readback.Into);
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
            foreach (Readback readback in pending) readback.Into = null;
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
