using System;

namespace Paintover.Core
{
    /// <summary>A buffer that only grows, so that reusing it allocates nothing.</summary>
    internal sealed class Bytes
    {
        public byte[] Data { get; private set; } = Array.Empty<byte>();
        public int Length { get; private set; }
        public Span<byte> Span => new Span<byte>(Data, 0, Length);

        /// <summary>Sets the length and keeps the contents.</summary>
        public Span<byte> Resize(int length)
        {
            if (length > Data.Length)
            {
                var larger = new byte[Math.Max(length, Math.Min(2 * Data.Length + 256, length + (1 << 20)))];
                Buffer.BlockCopy(Data, 0, larger, 0, Length);
                Data = larger;
            }
            Length = length;
            return Span;
        }

        public void Append(byte value) => Resize(Length + 1)[Length - 1] = value;

        public void Append(ReadOnlySpan<byte> values)
        {
            int start = Length;
            values.CopyTo(Resize(start + values.Length).Slice(start));
        }

        public void Swap(Bytes other)
        {
            (Data, other.Data) = (other.Data, Data);
            (Length, other.Length) = (other.Length, Length);
        }
    }
}
