using System;
using System.Collections.Generic;

namespace Paintover.Core
{
    /// <summary>What a recorder directs. A <see cref="PaintoverException"/> from any call ends the run with its message.</summary>
    internal interface IStage
    {
        /// <summary>Opens and describes a level, or the open one for null. Returns null, and is asked again, while loading.</summary>
        Site Survey(string level);
        void Roll(Roll roll);
        void Pose(Tick tick);

        /// <summary>Fills the take, and hands it to <see cref="Director.Submit"/> now or later, in order.</summary>
        void Shoot(Capture take);

        /// <summary>Submits every take that is still being read back.</summary>
        void Drain();

        /// <summary>Restores the scene. It may be called at any time.</summary>
        void Wrap();
    }

    /// <summary>Plays a recorder's ticks, one to each frame of the game.</summary>
    internal sealed class Director : IDisposable
    {
        const int PatienceMs = 10_000, MostNotices = 16;
        readonly CapturePool pool = new CapturePool();
        readonly Queue<string> unsentNotices = new Queue<string>();
        readonly Tick tick = new Tick();
        readonly IStage stage;
        readonly Link link;
        int connection;
        Roll roll;
        bool surveying, posed;
        string level;

        /// <summary>What the stage could do only in part. Each goes to the recorder with the next take.</summary>
        public readonly Notices Notices;

        public Director(string address, Hello hello, Func<Director, IStage> makeStage)
        {
            var place = new Address(address);
            Notices = new Notices(unsentNotices.Enqueue);
            Status = $"Connecting to {address}.";
            (hello.Mode, stage) = ("record", makeStage(this));
            link = new Link(place, hello);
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
                if (take == null) stage.Drain();
                take ??= pool.Take(6 * PatienceMs) ?? throw new PaintoverException("The recorder has stopped reading. Restart it.");
                take.Reset("take", roll.Width, roll.Height);
                (take.Clip, take.Index, take.TimeS, take.Connection) = (tick.Clip, tick.Index, tick.TimeS, connection);
                stage.Shoot(take);
            }
            catch (PaintoverException error)
            {
                Fail(error.Message);
            }
        }

        public void Submit(Capture take)
        {
            while (unsentNotices.Count > 0 && take.Notices.Count < MostNotices)
                take.Notices.Add(Protocol.Cut(unsentNotices.Dequeue(), 1024));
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
                Wrap();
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
                if (!(stage.Survey(level) is Site site)) return false;
                site.Check();
                surveying = false;
                link.Send(site, connection);
            }
            Incoming message = link.Receive();
            if (message == null && (roll != null || HoldsUntilRoll))
            {
                // The next tick may be waiting for the takes that are still on the GPU.
                stage.Drain();
                message = link.Receive(PatienceMs);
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
                    Wrap();
                    break;
                case "survey":
                    (surveying, level) = (true, header["level"].Text);
                    break;
                case "roll":
                    Wrap();
                    roll = new Roll(header);
                    (Status, HoldsUntilRoll) = ($"Recording clip {roll.Clip}.", false);
                    stage.Roll(roll);
                    break;
                case "tick" when roll != null && header["clip"].Whole == roll.Clip:
                    tick.Read(header);
                    stage.Pose(tick);
                    posed = true;
                    break;
                case "wrap":
                    Wrap();
                    break;
                case "finish":
                    (Finished, Fault) = (true, header["fault"].Text);
                    break;
                case "error":
                    (Finished, Fault) = (true, header["message"].Text ?? "The recorder refused a message. See its output.");
                    break;
            }
        }

        void Wrap()
        {
            if (roll == null) return;
            roll = null;
            try
            {
                stage.Drain();
            }
            finally
            {
                stage.Wrap();
                Notices.Forget();
            }
        }
    }
}
