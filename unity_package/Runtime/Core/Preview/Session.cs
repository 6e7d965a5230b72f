using System;
using System.Collections.Generic;

namespace Paintover.Core
{
    /// <summary>A preview, as the game's thread sees it. Only Dispose ever waits.</summary>
    internal sealed class Session : IDisposable
    {
        const int MaxUnanswered = 3;
        const double StaleS = 2;
        const float CutDistanceM = 10;
        readonly List<(long Index, double BegunAt)> unanswered = new List<(long, double)>(2 * CapturePool.Size);
        readonly CapturePool pool = new CapturePool();
        readonly Notices notices;
        readonly Hello hello;
        readonly Link link;
        int connection;
        long nextIndex;
        string defaultStyle;
        double pictureAt = double.NegativeInfinity, pictureBegunAt;
        Placement? lastView;
        (int Width, int Height) lastSize;

        public readonly StyleChoice Style = new StyleChoice();
        public readonly Reply Reply = new Reply();

        public Session(string address, Hello hello, Notices notices)
        {
            (this.hello, this.notices) = (hello, notices);
            Status = $"Connecting to {address}.";
            link = new Link(new Address(address), hello);
        }

        /// <summary>How long an unanswered frame holds back the next.</summary>
        public double GiveUpS { get; set; } = 5;

        /// <summary>It travels with every frame from the next one submitted.</summary>
        public TimeAndWeather TimeAndWeather { get; set; }

        public bool Connected => connection != 0;

        /// <summary>One sentence: what it is connected to, or what is wrong and what to do.</summary>
        public string Status { get; private set; }
        public string[] Styles { get; private set; } = Array.Empty<string>();
        public CalibrationReport Calibration { get; private set; }

        /// <summary>What the last edit of memory left there; null until it is answered.</summary>
        public string MemoryReport { get; private set; }
        public int Unanswered => unanswered.Count;

        /// <summary>False when the blockout should show, because the picture has stopped following the game.</summary>
        public bool HasPicture => Connected && Protocol.Now - pictureAt < StaleS;

        /// <summary>From the capture of the newest picture's frame until now. Read it once that picture is on show.</summary>
        public double PictureLatencyS => Protocol.Now - pictureBegunAt;

        /// <summary>A capture to fill and submit, or null if this frame should be passed over.</summary>
        public Capture Begin(int width, int height, double timeS, string type = "frame")
        {
            if (width <= 0 || height <= 0 || unanswered.Count >= MaxUnanswered) return null;
            Capture capture = pool.Take()?.Reset(type, width, height);
            if (capture != null) (capture.Index, capture.TimeS, capture.Connection) = (nextIndex++, timeS, connection);
            return capture;
        }

        public void Submit(Capture capture)
        {
            if (capture.Type == "frame" && Connected && capture.Connection == connection)
            {
                unanswered.Add((capture.Index, capture.BegunAt));
                (lastSize, capture.TimeAndWeather) = ((capture.Width, capture.Height), TimeAndWeather);
                if (capture.Camera is CameraRecord camera) capture.Cut |= Jumps(camera.Pose, capture.Origin ?? default);
            }
            link.Send(capture, capture.Connection);
        }

        public void EditMemory(string action, (float, float, float, float)? region)
        {
            if (!Connected) throw new PaintoverException(Status);
            MemoryReport = null;
            // A repeated edit should show its warning again.
            notices.Forget();
            link.Send(MemoryEdit.Request(action, region, lastSize.Width, lastSize.Height), connection);
        }

        /// <summary>Reads what has come. True if <see cref="Reply"/> has a new picture.</summary>
        public bool Pump()
        {
            bool fresh = false;
            for (Incoming message; (message = link.Receive()) != null; link.Recycle(message))
            {
                try
                {
                    fresh |= Handle(message);
                }
                catch (PaintoverException error)
                {
                    notices.Add(error.Message);
                }
            }
            if (unanswered.Count > 0 && Protocol.Now - unanswered[0].BegunAt > GiveUpS)
            {
                unanswered.RemoveAt(0);
                notices.Add("The backend is slow to answer frames. See its log, or lower the resolution.");
            }
            if (Connected && Style.TakeDue(defaultStyle, Protocol.Now) is Outgoing change) link.Send(change, connection);
            return fresh && Connected;
        }

        public void Dispose() => link.Dispose();

        bool Handle(Incoming message)
        {
            JsonValue header = message.Header;
            foreach (JsonValue notice in header["notices"]) notices.Add(notice.Text);
            switch (message.Type)
            {
                case "welcome":
                    Welcome(message);
                    break;
                case Incoming.Lost:
                    (connection, Status, pictureAt) = (0, message.Fault, double.NegativeInfinity);
                    unanswered.Clear();
                    break;
                case "calibration":
                    Calibration = new CalibrationReport(header);
                    break;
                case "memory_edited":
                    MemoryReport = MemoryEdit.Describe(header);
                    break;
                case "error":
                    if (header["index"].Exists) MarkAnswered(header["index"].Integer);
                    notices.Add(header["message"].Text);
                    break;
                case "reply":
                    double begunAt = MarkAnswered(header["index"].Integer);
                    if (header["status"].Text == "failed") notices.Add(header["reason"].Text);
                    if (!Reply.Read(message, hello.ReplyFormat)) break;
                    (pictureAt, pictureBegunAt) = (Protocol.Now, begunAt);
                    return true;
            }
            return false;
        }

        void Welcome(Incoming message)
        {
            var styles = new List<string>();
            foreach (JsonValue style in message.Header["styles"]) styles.Add(style.Text ?? "");
            (connection, Styles, defaultStyle) = (message.Connection, styles.ToArray(), message.Header["style"].Text);
            (Status, lastView) = ($"Connected to {message.Header["renderer"].Text}.", null);
            Style.Repeat();
        }

        /// <summary>Removes a frame from the unanswered list, and gives the time at which it was captured.</summary>
        double MarkAnswered(long index)
        {
            for (int i = 0; i < unanswered.Count; i++)
            {
                if (unanswered[i].Index != index) continue;
                double begunAt = unanswered[i].BegunAt;
                unanswered.RemoveAt(i);
                return begunAt;
            }
            return Protocol.Now - GiveUpS;
        }

        bool Jumps(Placement pose, Vec3 origin)
        {
            var view = new Placement(pose.Right, pose.Up, pose.Forward, pose.Position + origin);
            bool jumps = lastView is Placement last &&
                ((view.Position - last.Position).Length > CutDistanceM || view.Forward.Dot(last.Forward) < 0);
            lastView = view;
            return jumps;
        }
    }
}
