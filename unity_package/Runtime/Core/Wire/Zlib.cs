using System;
using System.IO;
using System.IO.Compression;

namespace Paintover.Core
{
    /// <summary>For remote links. .NET Standard has raw deflate only, so the wrapper is written here.</summary>
    internal static class Zlib
    {
        public static void Pack(Bytes plain, Bytes packed)
        {
            using var stream = new MemoryStream();
            stream.WriteByte(0x78);
            stream.WriteByte(0x01);
            using (var deflate = new DeflateStream(stream, CompressionLevel.Fastest, leaveOpen: true))
                deflate.Write(plain.Data, 0, plain.Length);
            uint low = 1, high = 0;
            foreach (byte value in plain.Span)
            {
                if ((low += value) >= 65521) low -= 65521;
                if ((high += low) >= 65521) high -= 65521;
            }
            for (int shift = 24; shift >= 0; shift -= 8) stream.WriteByte((byte)((high << 16 | low) >> shift));
            packed.Resize(0);
            packed.Append(new ReadOnlySpan<byte>(stream.GetBuffer(), 0, (int)stream.Length));
        }

        /// <summary>Unpacks at most <paramref name="most"/> bytes. A broken stream gives those before the break.</summary>
        public static void Unpack(Bytes packed, Bytes plain, int most)
        {
            int filled = 0;
            plain.Resize(most);
            try
            {
                using var stream = new MemoryStream(packed.Data, 0, packed.Length) { Position = 2 };
                using var inflate = new DeflateStream(stream, CompressionMode.Decompress);
                for (int read; filled < most && (read = inflate.Read(plain.Data, filled, most - filled)) > 0;) filled += read;
            }
            catch (Exception error) when (error is InvalidDataException || error is IOException)
            {
                // The caller reports the length that came out.
            }
            plain.Resize(filled);
        }
    }
}
