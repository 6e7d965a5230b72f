using System.Collections.Generic;

namespace Paintover.Core
{
    /// <summary>A message to send. From <see cref="Link.Send"/> until <see cref="Release"/>, the link owns it.</summary>
    internal class Outgoing
    {
        public readonly JsonWriter Header = new JsonWriter();
        public readonly List<Bytes> Parts = new List<Bytes>();

        public static Outgoing Bare(string type)
        {
            var message = new Outgoing();
            message.Header.Begin(type).EndObject();
            return message;
        }

        public static Outgoing Error(string text)
        {
            var message = new Outgoing();
            message.Header.Begin("error").Text("code", "invalid").Text("message", text).EndObject();
            return message;
        }

        /// <summary>Runs on the sending thread, so that the game's thread pays for none of the encoding.</summary>
        public virtual void Encode(bool compress) { }

        public virtual void Release() { }
    }

    /// <summary>A message received, or a notice that the connection was <see cref="Lost"/>.</summary>
    internal sealed class Incoming
    {
        public const string Lost = "(lost)";
        public readonly JsonDocument Document = new JsonDocument();
        public readonly List<Bytes> Parts = new List<Bytes>();
        public int PartCount, Connection;
        public string Type, Fault;
        public JsonValue Header;
    }

    /// <summary>The defaults are what Unity sends.</summary>
    internal sealed class Hello
    {
        public string Client = "unity", Mode = "live", Token, Project;
        public string Right = "+x", Up = "+y", Forward = "+z";
        public string RowOrder = "bottom_first", ColorSpace = "srgb", ReplyFormat = "rgba8";
        public double UnitM = 1, SkyDepth;
        public long Seed;
        public bool Compress;

        public Outgoing ToMessage()
        {
            var message = new Outgoing();
            JsonWriter json = message.Header.Begin("hello").Integer("protocol", Protocol.Version);
            json.Text("client", Client).Text("mode", Mode).Text("token", Token).Text("project", Project).Integer("seed", Seed);
            json.Object("conventions").Number("unit_m", UnitM).Number("sky_depth", SkyDepth);
            foreach (string axes in new[] { "world_axes", "camera_axes", "entity_axes" })
                json.Object(axes).Text("right", Right).Text("up", Up).Text("forward", Forward).EndObject();
            json.Text("row_order", RowOrder).Text("color_space", ColorSpace).EndObject();
            json.Text("reply_format", ReplyFormat).Text("reply_compression", Compress ? "zlib" : "none").EndObject();
            return message;
        }
    }
}
