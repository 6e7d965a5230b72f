using System;
using System.Collections.Generic;
using System.Text;
using System.Text.RegularExpressions;

namespace Paintover.Core
{
    /// <summary>Indexes JSON in place. Reading the same kind of message again allocates nothing.</summary>
    internal sealed class JsonDocument
    {
        internal struct Token
        {
            public byte Kind;
            public int Start, End, Next;
        }

        const int MaxDepth = 32, MaxCachedTexts = 1024;
        static readonly MatchEvaluator Unescape = Unescaped;
        readonly Dictionary<int, (byte[] Utf8, string Text)> texts = new Dictionary<int, (byte[], string)>();
        internal readonly List<Token> Tokens = new List<Token>();
        byte[] data;
        int at, length;

        public JsonValue Parse(Bytes bytes)
        {
            (data, length, at) = (bytes.Data, bytes.Length, 0);
            Tokens.Clear();
            if (Peek() != '{') throw Malformed();
            ReadValue(0);
            if (Peek() != 0) throw Malformed();
            return new JsonValue(this, 0);
        }

        internal ReadOnlySpan<byte> SpanOf(int token) =>
            new ReadOnlySpan<byte>(data, Tokens[token].Start, Tokens[token].End - Tokens[token].Start);

        internal string TextOf(int token)
        {
            ReadOnlySpan<byte> utf8 = SpanOf(token);
            int hash = utf8.Length;
            foreach (byte value in utf8) hash = unchecked(hash * 31 + value);
            if (texts.TryGetValue(hash, out var kept) && utf8.SequenceEqual(new ReadOnlySpan<byte>(kept.Utf8))) return kept.Text;
            string text = utf8.IsEmpty ? "" : Encoding.UTF8.GetString(utf8);
            if (text.IndexOf('\\') >= 0) text = Regex.Replace(text, @"\\(u[0-9a-fA-F]{4}|.)", Unescape);
            if (texts.Count == MaxCachedTexts) texts.Clear();
            if (utf8.Length <= 1024) texts[hash] = (utf8.ToArray(), text);
            return text;
        }

        static string Unescaped(Match escape)
        {
            string code = escape.Groups[1].Value;
            if (code.Length > 1) return ((char)Convert.ToInt32(code.Substring(1), 16)).ToString();
            int control = "bfnrt".IndexOf(code[0]);
            return control < 0 ? code : "\b\f\n\r\t".Substring(control, 1);
        }

        void ReadValue(int depth)
        {
            if (depth > MaxDepth) throw Malformed();
            int index = Tokens.Count;
            var token = new Token { Kind = Peek(), Start = at };
            Tokens.Add(token);
            if (token.Kind == '{' || token.Kind == '[')
            {
                char closer = token.Kind == '{' ? '}' : ']';
                for (at++; Peek() != closer;)
                {
                    if (Tokens.Count > index + 1) Expect(',');
                    if (token.Kind == '{')
                    {
                        if (Peek() != '"') throw Malformed();
                        ReadValue(depth + 1);
                        Expect(':');
                    }
                    ReadValue(depth + 1);
                }
                token.End = ++at;
            }
            else if (token.Kind == '"')
            {
                for (token.Start = ++at; at < length && data[at] != '"'; at++)
                    if (data[at] == '\\') at++;
                token.End = at;
                Expect('"');
            }
            else
            {
                while (at < length && (char.IsLetterOrDigit((char)data[at]) || "+-.".IndexOf((char)data[at]) >= 0)) at++;
                if ((token.End = at) == token.Start) throw Malformed();
            }
            token.Next = Tokens.Count;
            Tokens[index] = token;
        }

        byte Peek()
        {
            while (at < length && data[at] <= ' ') at++;
            return at < length ? data[at] : (byte)0;
        }

        void Expect(char mark)
        {
            if (Peek() != mark) throw Malformed();
            at++;
        }

        PaintoverException Malformed() =>
            new PaintoverException($"An answer is not Paintover's JSON (byte {at} of {length}). Check the address.");
    }
}
