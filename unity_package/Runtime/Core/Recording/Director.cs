using System;
using System.Collections.Generic;

namespace Paintover.Core
{
    /// <summary>The engine's side of a recording. A <see cref="PaintoverException"/> from any call ends the run with its message.</summary>
    internal interface IRecordingScene
    {
        /// <summary>Opens and describes a level, or the open one for null. Returns null, and is asked again, while loading.</summary>
        Site Survey(string level);
        void BeginClip(Roll roll);
        void Pose(Tick tick);

        /// <summary>Fills the take, and hands it to <see cref="Director.Submit"/> now or later, in order.</summary>
        void Render(Capture take);

        /// <summary>Submits every take that is still being read back.</summary>
        void Drain();

        /// <summary>Restores the scene. It may be called at any time.</summary>
        void EndClip();
    }

    /// <summary>Plays a recorder's ticks, one to each frame of the game.</summary>
    internal sealed class Director : IDisposable
    {
        const int TickTimeoutMs = 10_000, MaxNotices = 16;
        readonly CapturePool pool = new CapturePool();
        readonly Queue<string> unsentNotices = new Queue<string>();
        readonly Tick tick = new Tick();
        readonly IRecordingScene recordingScene;
        readonly Link link;
        int connection;
        Roll roll;
        bool surveying, posed;
        string level;

        /// <summary>What the scene could do only in part. Each goes to the recorder with the next take.</summary>
        public readonly Notices Notices;

        public Director(string address, Hello hello, Func<Director, IRecordingScene> makeScene)
        {
            var parsed = new Address(address);
            Notices = new Notices(unsentNotices.Enqueue);
            Status = $"Connecting to {address}.";
            (hello.Mode, recordingScene) = ("record", makeScene(this));
            link = new Link(parsed, hello);
        }

        /// <summary>Holds the game still until the first clip, so that a seed gives the same start at any machine speed.</summary>
        public bool HoldsUntilRoll { get; set; }

        public string Status { get; private set; }
        public bool Connected => connection != 0;
        public bool Finished { get; private set; }
        public string Fault { get; private set; }

        /// <summary>Call before the game's update. During a clip it waits for the next tick, so that the step stays fixed.</summary>
        public void BeforeFrame()
        {
            try
            {
                while (!Finished && !posed && Advance()) { }
            }
            catch (PaintoverException error)
            {
                Fail(error.Message);
            }
        }

        /// <summary>Call once everything has moved.</summary>
        public void AfterFrame()
        {
            if (!posed || Finished) return;
            posed = false;
            try
            {
                Capture take = pool.Take();
                if (take == null) recordingScene.Drain();
                take ??= pool.Take(6 * TickTimeoutMs) ?? throw new PaintoverException("The recorder has stopped reading. Restart it.");
                take.Reset("take", roll.Width, roll.Height);
                (take.Clip, take.Index, take.TimeS, take.Connection) = (tick.Clip, tick.Index, tick.TimeS, connection);
                recordingScene.Render(take);
            }
            catch (PaintoverException error)
            {
                Fail(error.Message);
            }
        }

        public void Submit(Capture take)
        {
            while (unsentNotices.Count > 0 && take.Notices.Count < MaxNotices)
                take.Notices.Add(Protocol.Truncate(unsentNotices.Dequeue(), 1024));
            link.Send(take, take.Connection);
        }

        public void Fail(string fault)
        {
            link.Send(Outgoing.Error(fault), connection);
            (Finished, Fault) = (true, Fault ?? fault);
        }

        /// <summary>The link's bye ends a free-play clip, which the recorder keeps.</summary>
        public void Dispose()
        {
            try
            {
                EndClip();
            }
            finally
            {
                link.Dispose();
            }
        }

        /// <summary>False when the game should have its frame.</summary>
        bool Advance()
        {
            if (surveying)
            {
                if (!(recordingScene.Survey(level) is Site site)) return false;
                site.Check();
                surveying = false;
                link.Send(site, connection);
            }
            Incoming message = link.Receive();
            if (message == null && (roll != null || HoldsUntilRoll))
            {
                // The next tick may be waiting for the takes that are still on the GPU.
                recordingScene.Drain();
                message = link.Receive(TickTimeoutMs);
                if (message == null && roll != null) Notices.Add("The recorder paused for over ten seconds, so the game ran a step without a tick.");
            }
            if (message == null) return false;
            Handle(message);
            // A new time step holds only from the next frame.
            bool carryOn = message.Type != "roll";
            link.Recycle(message);
            return carryOn;
        }

        void Handle(Incoming message)
        {
            JsonValue header = message.Header;
            switch (message.Type)
            {
                case "welcome":
                    (connection, Status) = (message.Connection, "Connected to the recorder.");
                    break;
                case Incoming.Lost:
                    (connection, Status, HoldsUntilRoll) = (0, message.Fault, false);
                    EndClip();
                    break;
                case "survey":
                    (surveying, level) = (true, header["level"].Text);
                    break;
                case "roll":
                    EndClip();
                    roll = new Roll(header);
                    (Status, HoldsUntilRoll) = ($"Recording clip {roll.Clip}.", false);
                    recordingScene.BeginClip(roll);
                    break;
                case "tick" when roll != null && header["clip"].Integer == roll.Clip:
                    tick.Read(header);
                    recordingScene.Pose(tick);
                    posed = true;
                    break;
                case "wrap":
                    EndClip();
                    break;
                case "finish":
                    (Finished, Fault) = (true, header["fault"].Text);
                    break;
                case "error":
                    (Finished, Fault) = (true, header["message"].Text ?? "The recorder refused a message. See its output.");
                    break;
            }
        }

        void EndClip()
        {
            if (roll == null) return;
            roll = null;
            try
            {
                recordingScene.Drain();
            }
            finally
            {
                recordingScene.EndClip();
                Notices.Forget();
            }
        }
    }
}
