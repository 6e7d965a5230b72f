using System.Collections.Generic;

namespace Paintover.Core
{
    /// <summary>The start of a clip.</summary>
    internal sealed class Roll
    {
        public readonly long Clip, Frames;
        public readonly int Width, Height;
        public readonly double Fps;
        public readonly bool FreePlay, Materials;
        public readonly string Look;

        public Roll(JsonValue json)
        {
            (Clip, Frames, Fps) = (json["clip"].Integer, json["frames"].Integer, json["fps"].Number ?? 0);
            (FreePlay, Materials, Look) = (json["free_play"].Flag, json["materials"].Flag, json["look"].Text);
            long width = json["width"].Integer, height = json["height"].Integer;
            if (Fps <= 0 || width < 1 || height < 1 || width > Protocol.MaxSide || height > Protocol.MaxSide)
                throw new PaintoverException($"A clip of {width}x{height} at {Fps} fps cannot be captured. Correct the scenario.");
            (Width, Height) = ((int)width, (int)height);
        }
    }

    internal struct Actor
    {
        public EntityRecord Record;
        public Shape Shape;
        public string Asset, Animation;
        public double AgeS;
    }

    /// <summary>The whole state of one frame.</summary>
    internal sealed class Tick
    {
        public readonly List<Actor> Cast = new List<Actor>();
        public long Clip, Index;
        public double TimeS;
        public CameraRecord? Camera;
        public float? Hour;
        public Vec3? SunDirection;
        public string Weather;

        public void Read(JsonValue json)
        {
            (Clip, Index, TimeS) = (json["clip"].Integer, json["index"].Integer, json["time_s"].Number ?? 0);
            (Hour, Weather) = ((float?)json["hour"].Number, json["weather"].Text);
            Camera = json["camera"].Exists ? CameraRecord.Read(json["camera"]) : (CameraRecord?)null;
            SunDirection = json["sun_direction"].Exists ? json["sun_direction"].Vector : (Vec3?)null;
            Cast.Clear();
            foreach (JsonValue actor in json["cast"])
            {
                Cast.Add(new Actor
                {
                    Record = EntityRecord.Read(actor), Shape = Shapes.Parse(actor["shape"].Text), Asset = actor["asset"].Text,
                    Animation = actor["animation"].Text, AgeS = actor["age_s"].Number ?? 0,
                });
            }
        }
    }
}
