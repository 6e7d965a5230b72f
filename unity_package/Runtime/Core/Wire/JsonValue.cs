using System;
using System.Globalization;

namespace Paintover.Core
{
    /// <summary>A place in a document. A field that is absent, null or of another kind reads as its default.</summary>
    internal readonly struct JsonValue
    {
        readonly JsonDocument document;
        readonly int token;

        public JsonValue(JsonDocument document, int token) => (this.document, this.token) = (document, token);

        byte Kind => document == null ? (byte)'n' : document.Tokens[token].Kind;
        public bool Exists => Kind != 'n';
        public bool Flag => Kind == 't';
        public string Text => Kind == '"' ? document.TextOf(token) : null;
        public long Integer => (long)(Number ?? 0);
        public float Single => (float)(Number ?? 0);
        public Vec3 Vector => new Vec3(At(0).Single, At(1).Single, At(2).Single);

        public double? Number
        {
            get
            {
                if (Kind != '-' && (Kind < '0' || Kind > '9')) return null;
                ReadOnlySpan<byte> utf8 = document.SpanOf(token);
                if (utf8.Length > 64) return null;
                Span<char> digits = stackalloc char[utf8.Length];
                for (int i = 0; i < utf8.Length; i++) digits[i] = (char)utf8[i];
                bool read = double.TryParse(digits, NumberStyles.Float, CultureInfo.InvariantCulture, out double value);
                return read && double.IsFinite(value) ? value : (double?)null;
            }
        }

        public JsonValue this[string key]
        {
            get
            {
                if (Kind != '{') return default;
                for (int name = token + 1; name < document.Tokens[token].Next; name = document.Tokens[name + 1].Next)
                {
                    ReadOnlySpan<byte> utf8 = document.SpanOf(name);
                    bool same = utf8.Length == key.Length;
                    for (int i = 0; same && i < key.Length; i++) same = utf8[i] == key[i];
                    if (same) return new JsonValue(document, name + 1);
                }
                return default;
            }
        }

        public JsonValue At(int index)
        {
            foreach (JsonValue element in this)
                if (index-- == 0) return element;
            return default;
        }

        public Elements GetEnumerator() =>
            Kind == '[' ? new Elements(document, token + 1, document.Tokens[token].Next) : default;

        internal struct Elements
        {
            readonly JsonDocument document;
            readonly int end;
            int next;

            public Elements(JsonDocument document, int first, int end) : this() =>
                (this.document, next, this.end) = (document, first, end);

            public JsonValue Current { get; private set; }

            public bool MoveNext()
            {
                if (next >= end) return false;
                Current = new JsonValue(document, next);
                next = document.Tokens[next].Next;
                return true;
            }
        }
    }
}
