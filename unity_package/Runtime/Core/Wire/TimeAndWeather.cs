using System;

namespace Paintover.Core
{
    /// <summary>The time and the weather that the paint is asked for. The first of each needs no instruction.</summary>
    internal readonly struct TimeAndWeather
    {
        static readonly string[] Times = { null, "dawn", "dusk", "night" }, Weathers = { null, "overcast", "fog", "rain", "snow" };
        readonly string time, weather;

        public TimeAndWeather(int time, int weather) =>
            (this.time, this.weather) = (Name(Times, time, "time"), Name(Weathers, weather, "weather"));

        public void Write(JsonWriter json)
        {
            if (time != null || weather != null) json.Object("instructions").Text("time", time).Text("weather", weather).EndObject();
        }

        static string Name(string[] names, int index, string what) => index >= 0 && index < names.Length ? names[index]
            : throw new ArgumentException($"{index} is no {what}. Give one from 0 to {names.Length - 1}.");
    }
}
