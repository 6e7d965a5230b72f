using System;
using System.Buffers.Binary;
using System.Collections.Generic;
using System.IO;
using System.Net.Sockets;
using System.Text;

namespace Paintover.Core
{
    /// <summary>ZeroMQ's framing (ZMTP 3, NULL mechanism) for a DEALER. One thread may read while another writes.</summary>
    internal sealed class Zmtp
    {
        const byte More = 1, Long = 2, Command = 4;
        const int GreetingBytes = 64, SignatureEndAt = 9, VersionAt = 10, MechanismAt = 12;
        const int MaxParts = 64, MaxCommandBytes = 4096;
        static readonly byte[] Ready = Encoding.ASCII.GetBytes("\u0005READY\u000bSocket-Type\0\0\0\u0006DEALER");
        static readonly byte[] Ping = Encoding.ASCII.GetBytes("\u0004PING");
        readonly byte[] prefixIn = new byte[8], prefixOut = new byte[9];
        readonly Bytes command = new Bytes();
        readonly object writing = new object();
        readonly Socket socket;

        public Zmtp(Socket socket) => this.socket = socket;

        public void Handshake()
        {
            var greeting = new byte[GreetingBytes];
            (greeting[0], greeting[SignatureEndAt], greeting[VersionAt]) = (0xFF, 0x7F, 3);
            Encoding.ASCII.GetBytes("NULL").CopyTo(greeting, MechanismAt);
            Send(greeting, greeting.Length);
            Receive(greeting, 1);
            if (greeting[0] != 0xFF) throw NotPaintover();
            // The rest overwrites the first byte, so each field lies one before its offset.
            Receive(greeting, GreetingBytes - 1);
            if (greeting[VersionAt - 1] < 3 || Encoding.ASCII.GetString(greeting, MechanismAt - 1, 5) != "NULL\0") throw NotPaintover();
            WritePart(Command, Ready, Ready.Length);
            byte flags = ReadPrefix(out ulong size);
            if ((flags & Command) == 0) throw NotPaintover();
            ReadCommand(size);
            if (!command.Span.StartsWith(new ReadOnlySpan<byte>(Ready, 0, 6))) throw NotPaintover();
        }

        public void Write(Bytes header, List<Bytes> parts)
        {
            lock (writing)
            {
                WritePart(parts.Count > 0 ? More : (byte)0, header.Data, header.Length);
                for (int i = 0; i < parts.Count; i++)
                    WritePart(i + 1 < parts.Count ? More : (byte)0, parts[i].Data, parts[i].Length);
            }
        }

        /// <summary>Reads one message into <paramref name="parts"/>, which grows as needed, and counts its parts.</summary>
        public int Read(List<Bytes> parts)
        {
            for (int count = 0, total = 0; ;)
            {
                byte flags = ReadPrefix(out ulong size);
                if ((flags & Command) != 0)
                {
                    ReadCommand(size);
                    continue;
                }
                int room = count == 0 ? Protocol.MaxHeaderBytes : Protocol.MaxMessageBytes - total;
                if (size > (ulong)room || count == MaxParts)
                    throw new PaintoverException(
                        $"An answer is over the protocol's limits (part {count} has {size} bytes). Check the address.");
                if (count == parts.Count) parts.Add(new Bytes());
                Bytes part = parts[count++];
                part.Resize((int)size);
                Receive(part.Data, part.Length);
                total += part.Length;
                if ((flags & More) == 0) return count;
            }
        }

        void ReadCommand(ulong size)
        {
            if (size > MaxCommandBytes) throw NotPaintover();
            command.Resize((int)size);
            Receive(command.Data, command.Length);
            if (command.Length < 7 || !command.Span.StartsWith(new ReadOnlySpan<byte>(Ping))) return;
            // A PONG is the PING without its two bytes of lifetime.
            command.Data[2] = (byte)'O';
            Buffer.BlockCopy(command.Data, 7, command.Data, 5, command.Length - 7);
            lock (writing) WritePart(Command, command.Data, command.Length - 2);
        }

        byte ReadPrefix(out ulong size)
        {
            Receive(prefixIn, 1);
            byte flags = prefixIn[0];
            Receive(prefixIn, (flags & Long) != 0 ? 8 : 1);
            size = (flags & Long) != 0 ? BinaryPrimitives.ReadUInt64BigEndian(prefixIn) : prefixIn[0];
            return flags;
        }

        void WritePart(byte flags, byte[] data, int length)
        {
            bool isLong = length > byte.MaxValue;
            (prefixOut[0], prefixOut[1]) = ((byte)(isLong ? flags | Long : flags), (byte)length);
            if (isLong) BinaryPrimitives.WriteInt64BigEndian(prefixOut.AsSpan(1), length);
            Send(prefixOut, isLong ? 9 : 2);
            Send(data, length);
        }

        void Send(byte[] data, int length)
        {
            for (int sent = 0; sent < length;) sent += socket.Send(data, sent, length - sent, SocketFlags.None);
        }

        void Receive(byte[] data, int length)
        {
            for (int filled = 0, read; filled < length; filled += read)
                if ((read = socket.Receive(data, filled, length - filled, SocketFlags.None)) == 0)
                    throw new EndOfStreamException();
        }

        static PaintoverException NotPaintover() =>
            new PaintoverException("What listens at that address is not Paintover. Check the address.");
    }
}
