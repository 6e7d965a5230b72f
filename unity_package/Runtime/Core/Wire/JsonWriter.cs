using System;
using System.Globalization;
using System.Text;

namespace Paintover.Core
{
    /// <summary>Writes UTF-8 JSON without allocating, whatever the culture. A null key is an array's element.</summary>
    internal sealed class JsonWriter
    {
        public readonly Bytes Bytes = new Bytes();
        bool needsComma;

        public JsonWriter Begin(string type)
        {
            Bytes.Resize(0);
            needsComma = false;
            return Object(null).Text("type", type);
        }

        public JsonWriter Object(string key) => Key(key).Raw("{", false);
        public JsonWriter Array(string key) => Key(key).Raw("[", false);
        public JsonWriter EndObject() => Raw("}", true);
        public JsonWriter EndArray() => Raw("]", true);
        public JsonWriter Flag(string key, bool value) => Key(key).Raw(value ? "true" : "false", true);

        /// <summary>Leaves the field out if there is no text.</summary>
        public JsonWriter Text(string key, string value) => string.IsNullOrEmpty(value) ? this : Key(key).Quoted(value);

        public JsonWriter Integer(string key, long value)
        {
            Span<char> digits = stackalloc char[24];
            value.TryFormat(digits, out int length, default, CultureInfo.InvariantCulture);
            return Key(key).Raw(digits.Slice(0, length), true);
        }

        public JsonWriter Number(string key, float value)
        {
            Span<char> digits = stackalloc char[32];
            value.TryFormat(digits, out int length, "R", CultureInfo.InvariantCulture);
            return Key(key).Digits(digits.Slice(0, length), float.IsFinite(value));
        }

        public JsonWriter Number(string key, double value)
        {
            Span<char> digits = stackalloc char[32];
            value.TryFormat(digits, out int length, "R", CultureInfo.InvariantCulture);
            return Key(key).Digits(digits.Slice(0, length), double.IsFinite(value));
        }

        public JsonWriter Vector(string key, Vec3 value) =>
            Array(key).Number(null, value.X).Number(null, value.Y).Number(null, value.Z).EndArray();

        // JSON has no NaN. A null in its place makes the other end name the field.
        JsonWriter Digits(ReadOnlySpan<char> digits, bool finite) => finite ? Raw(digits, true) : Raw("null", true);

        JsonWriter Key(string key)
        {
            if (needsComma) Bytes.Append((byte)',');
            return key == null ? this : Quoted(key).Raw(":", false);
        }

        JsonWriter Raw(ReadOnlySpan<char> text, bool endsValue)
        {
            int start = Bytes.Length;
            Span<byte> room = Bytes.Resize(start + 3 * text.Length).Slice(start);
            Bytes.Resize(start + (text.IsEmpty ? 0 : Encoding.UTF8.GetBytes(text, room)));
            needsComma = endsValue;
            return this;
        }

        JsonWriter Quoted(string text)
        {
            const string hex = "0123456789abcdef";
            Bytes.Append((byte)'"');
            int plain = 0;
            for (int i = 0; i < text.Length; i++)
            {
                char letter = text[i];
                if (letter >= ' ' && letter != '"' && letter != '\\') continue;
                Raw(text.AsSpan(plain, i - plain), false).Raw("\\u00", false);
                Bytes.Append((byte)hex[letter >> 4]);
                Bytes.Append((byte)hex[letter & 15]);
                plain = i + 1;
            }
            return Raw(text.AsSpan(plain), false).Raw("\"", true);
        }
    }
}
