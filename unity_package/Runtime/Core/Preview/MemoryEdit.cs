using System;

namespace Paintover.Core
{
    /// <summary>A request to pin, unpin, reroll or clear the paint that a live backend remembers, or to save it.</summary>
    internal static class MemoryEdit
    {
        /// <summary>The region is in shares of the last frame's size, from its top left. It is widened to whole pixels.</summary>
        public static Outgoing Request(string action, (float Left, float Top, float Right, float Bottom)? region, int width, int height)
        {
            var message = new Outgoing();
            JsonWriter json = message.Header.Begin("edit_memory").Text("action", action);
            if (region is var (left, top, right, bottom))
            {
                float Pixels(float share, int side) => Math.Clamp(share, 0, 1) * side;
                json.Array("region").Integer(null, (long)Pixels(left, width)).Integer(null, (long)Pixels(top, height));
                json.Integer(null, (long)MathF.Ceiling(Pixels(right, width)))
                    .Integer(null, (long)MathF.Ceiling(Pixels(bottom, height))).EndArray();
            }
            json.EndObject();
            return message;
        }

        public static string Describe(JsonValue answer) => FormattableString.Invariant(
            $"After {answer["action"].Text}, memory holds {answer["keyframes"].Integer} views and {answer["pins"].Integer} pins in {answer["bytes"].Integer / 1e6:0.0} MB.");
    }
}
