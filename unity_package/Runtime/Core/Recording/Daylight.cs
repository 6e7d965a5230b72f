using System;

namespace Paintover.Core
{
    /// <summary>How an hour and a weather change a level's own light. The strengths multiply the level's.</summary>
    internal readonly struct Daylight
    {
        public readonly float Sun, Ambient, Shadow, FogPerM;
        public readonly Vec3 Tint;

        public Daylight(float? hour, string weather)
        {
            (Sun, Ambient, Shadow, FogPerM) = weather switch
            {
                "overcast" => (0.45f, 0.9f, 0.3f, 0.004f),
                "fog" => (0.4f, 0.9f, 0.2f, 0.04f),
                "rain" => (0.3f, 0.7f, 0.2f, 0.015f),
                "snow" => (0.55f, 1f, 0.3f, 0.02f),
                _ => (1f, 1f, 1f, 0f),
            };
            Tint = new Vec3(1, 1, 1);
            if (hour == null) return;
            float height = MathF.Sin((hour.Value - 6) * MathF.PI / 12), day = Math.Clamp(0.5f + 3 * height, 0, 1);
            float high = Math.Clamp(2 * height, 0, 1);
            Tint = new Vec3(1, 0.6f + 0.4f * high, 0.35f + 0.65f * high) * day + new Vec3(0.55f, 0.65f, 1) * (1 - day);
            Sun *= 0.12f + 0.88f * day;
            Ambient *= 0.2f + 0.8f * day;
        }
    }
}
