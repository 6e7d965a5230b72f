using System;
using System.Collections.Generic;
using System.IO;
using System.Net;
using System.Net.Sockets;
using System.Threading;

namespace Paintover.Core
{
    /// <summary>Keeps a session open from threads of its own: it connects, greets, pings and reconnects.</summary>
    internal sealed class Link : IDisposable
    {
        const int MaxUnread = 256, HandshakeTimeoutMs = 5000, RetryMs = 250, RetryRefusedMs = 2000, CloseTimeoutMs = 300;
        readonly object gate = new object();
        readonly Queue<Outgoing> outbox = new Queue<Outgoing>(16);
        readonly Queue<Incoming> inbox = new Queue<Incoming>(16);
        readonly Stack<Incoming> spare = new Stack<Incoming>(16);
        readonly CancellationTokenSource stopping = new CancellationTokenSource();
        readonly Outgoing ping = Outgoing.Bare("ping");
        readonly Address address;
        readonly Hello hello;
        readonly Thread reader;
        Socket socket;
        int connection, heartbeatMs = 1000;
        bool open, welcomed;

        public Link(Address address, Hello hello)
        {
            (this.address, this.hello) = (address, hello);
            reader = Start("Paintover reader", Run);
        }

        bool IsRecording => hello.Mode == "record";

        /// <summary>Queues a message, unless the connection whose welcome gave that number has ended.</summary>
        public void Send(Outgoing message, int welcomedOn)
        {
            lock (gate)
            {
                if (open && welcomedOn == connection) outbox.Enqueue(message);
                else message.Release();
                Monitor.PulseAll(gate);
            }
        }

        /// <summary>The next message, or null. Hand it to <see cref="Recycle"/> once it has been read.</summary>
        public Incoming Receive(int waitMs = 0)
        {
            lock (gate)
            {
                for (double end = Protocol.Now + waitMs / 1000.0; inbox.Count == 0;)
                    if (!WaitUntil(end)) return null;
                if (inbox.Count >= MaxUnread) Monitor.PulseAll(gate);
                return inbox.Dequeue();
            }
        }

        public void Recycle(Incoming message)
        {
            lock (gate) spare.Push(message);
        }

        /// <summary>Gives what is queued, and a bye, a moment to leave; then ends both threads.</summary>
        public void Dispose()
        {
            lock (gate)
            {
                if (stopping.IsCancellationRequested) return;
                stopping.Cancel();
                if (open) outbox.Enqueue(Outgoing.Bare("bye"));
                Monitor.PulseAll(gate);
                for (double end = Protocol.Now + CloseTimeoutMs / 1000.0; open && WaitUntil(end);) { }
            }
            Disconnect();
            reader.Join(CloseTimeoutMs);
        }

        void Run()
        {
            while (!stopping.IsCancellationRequested)
            {
                Thread writer = null;
                string fault;
                bool refused = false;
                try
                {
                    (Socket tcp, Zmtp zmtp) = Connect();
                    writer = Start("Paintover writer", () => Write(tcp, zmtp));
                    while (true) Read(tcp, zmtp);
                }
                catch (PaintoverException error)
                {
                    (fault, refused) = (error.Message, writer == null || !welcomed);
                }
                catch (Exception error) when (IsConnectionError(error))
                {
                    string start = IsRecording ? "`paintover record SCENARIO -o CLIP --engine unity`" : "`paintover serve`";
                    fault = writer == null
                        ? $"Nothing answers at {address}. Start {start}."
                        : $"{address} stopped answering. If it does not come back, restart {start}.";
                }
                Disconnect();
                writer?.Join();
                Incoming lost = RentMessage();
                (lost.Type, lost.Fault, lost.Header) = (Incoming.Lost, fault, default);
                Post(lost);
                stopping.Token.WaitHandle.WaitOne(refused ? RetryRefusedMs : RetryMs);
            }
        }

        (Socket, Zmtp) Connect()
        {
            IPEndPoint endPoint = address.Resolve(stopping.Token);
            var tcp = new Socket(endPoint.AddressFamily, SocketType.Stream, ProtocolType.Tcp);
            lock (gate) socket = tcp;
            stopping.Token.ThrowIfCancellationRequested();
            (tcp.NoDelay, tcp.ReceiveTimeout) = (true, HandshakeTimeoutMs);
            tcp.Connect(endPoint);
            var zmtp = new Zmtp(tcp);
            zmtp.Handshake();
            tcp.ReceiveTimeout = IsRecording ? 0 : 4 * HandshakeTimeoutMs;
            lock (gate)
            {
                stopping.Token.ThrowIfCancellationRequested();
                (open, welcomed) = (true, false);
                connection++;
                outbox.Enqueue(hello.ToMessage());
            }
            return (tcp, zmtp);
        }

        void Read(Socket tcp, Zmtp zmtp)
        {
            Incoming message = RentMessage();
            message.PartCount = zmtp.Read(message.Parts);
            JsonValue header = message.Header = message.Document.Parse(message.Parts[0]);
            (message.Type, message.Connection) = (header["type"].Text, connection);
            if (message.Type == "welcome")
            {
                if (header["protocol"].Integer != Protocol.Version)
                    throw new PaintoverException($"The backend speaks protocol {header["protocol"].Integer} and this " +
                        $"package {Protocol.Version}: update the older of package and backend.");
                // A recorder may be busy for long between clips, and closes the connection when it ends.
                if (!IsRecording) tcp.ReceiveTimeout = Milliseconds(header["timeout_s"]);
                (welcomed, heartbeatMs) = (true, Milliseconds(header["heartbeat_s"]));
            }
            else if (message.Type == "error" && (!welcomed || header["code"].Text is "no_session" or "overflow"))
            {
                throw new PaintoverException(header["message"].Text ?? "The session was refused. See the backend's log.");
            }
            if (message.Type == "pong") Recycle(message);
            else Post(message);
        }

        void Write(Socket tcp, Zmtp zmtp)
        {
            try
            {
                for (Outgoing message; (message = NextToSend()) != null;)
                {
                    try
                    {
                        message.Encode(hello.Compress);
                        zmtp.Write(message.Header.Bytes, message.Parts);
                    }
                    finally
                    {
                        message.Release();
                    }
                }
                // Closing outright could reset the connection before the other end has read the bye.
                tcp.Shutdown(SocketShutdown.Send);
            }
            catch (Exception error) when (IsConnectionError(error))
            {
                // The reader gets the same error and reports it, after reading the last messages.
            }
        }

        Outgoing NextToSend()
        {
            lock (gate)
            {
                for (double due = Protocol.Now + heartbeatMs / 1000.0; open && outbox.Count == 0;)
                {
                    if (stopping.IsCancellationRequested) return null;
                    if (!WaitUntil(due)) return ping;
                }
                return open ? outbox.Dequeue() : null;
            }
        }

        void Post(Incoming message)
        {
            lock (gate)
            {
                while (inbox.Count >= MaxUnread && !stopping.IsCancellationRequested) Monitor.Wait(gate);
                inbox.Enqueue(message);
                Monitor.PulseAll(gate);
            }
        }

        void Disconnect()
        {
            Socket tcp;
            lock (gate)
            {
                (tcp, socket, open) = (socket, null, false);
                while (outbox.Count > 0) outbox.Dequeue().Release();
                Monitor.PulseAll(gate);
            }
            try
            {
                tcp?.Shutdown(SocketShutdown.Both);
            }
            catch (SocketException)
            {
                // It never connected, or has already been reset.
            }
            tcp?.Close();
        }

        Incoming RentMessage()
        {
            lock (gate) return spare.Count > 0 ? spare.Pop() : new Incoming();
        }

        bool WaitUntil(double end)
        {
            double left = end - Protocol.Now;
            if (left > 0) Monitor.Wait(gate, (int)Math.Ceiling(left * 1000));
            return left > 0;
        }

        static int Milliseconds(JsonValue seconds) => (int)Math.Clamp((seconds.Number ?? 1) * 1000, 10, 600_000);

        static bool IsConnectionError(Exception error) =>
            error is SocketException or IOException or ObjectDisposedException or OperationCanceledException or AggregateException;

        static Thread Start(string name, ThreadStart work)
        {
            var thread = new Thread(work) { Name = name, IsBackground = true };
            thread.Start();
            return thread;
        }
    }
}
