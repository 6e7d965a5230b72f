namespace Paintover
{
    /// <summary>The time of day that is painted. Day is the style's own light.</summary>
    public enum PaintoverTime { Day, Dawn, Dusk, Night }

    /// <summary>The weather that is painted. Clear is the style's own.</summary>
    public enum PaintoverWeather { Clear, Overcast, Fog, Rain, Snow }
}
