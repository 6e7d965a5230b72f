using System;

namespace Paintover.Core
{
    /// <summary>What `paintover agent` tells a build on its ML-Agents side channel, and what the build answers.</summary>
    internal sealed class AgentHandshake
    {
        public static readonly Guid Channel = new Guid("6f1c7a52-93d4-4b0e-a7c8-51e2b9d0f3a6");
        public readonly string Address, Scenario;
        public readonly long Seed;

        public AgentHandshake(byte[] utf8)
        {
            var bytes = new Bytes();
            bytes.Append(utf8);
            JsonValue json = new JsonDocument().Parse(bytes);
            (Address, Scenario, Seed) = (json["address"].Text, json["scenario"].Text, json["seed"].Integer);
        }

        /// <summary>Without this answer, the driver knows that the build lacks the package.</summary>
        public static byte[] Accepted() => Outgoing.Bare("accepted").Header.Bytes.Span.ToArray();

        public static byte[] Finished(string fault) =>
            new JsonWriter().Begin("finish").Text("fault", fault).EndObject().Bytes.Span.ToArray();
    }
}
