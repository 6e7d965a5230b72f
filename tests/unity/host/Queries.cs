using System;
using System.Collections.Generic;
using System.Linq;
using System.Text;
using System.Text.Json;
using Paintover.Core;

namespace Paintover.Host
{
    /// <summary>The requests that need no session.</summary>
    static class Queries
    {
        public static object Answer(JsonElement request) => request.Text("do") switch
        {
            "guess" => NameHints.Guess(request.Text("name")).Label.Kind(),
            "kind" => (int)Labels.ParseKind(request.Text("name")),
            "rgb" => Numbers(Labels.Rgb(request.Text("name"))),
            "mesh" => Shapes.Unit(Shapes.Parse(request.Text("name"))).Select(corner => new[] { Numbers(corner.Point), Numbers(corner.Normal) }),
            "fit" => Protocol.Fit((int)request.Number("width"), (int)request.Number("height"), (int)request.Number("longest")),
            "daylight" => Light(new Daylight(request.Number("hour"), request.Text("weather"))),
            "walk" => Walk(request),
            "type" => Type(request.Text("prompt")),
            "start" => LocalBackend.Start(request.Text("python"), request.Text("address"), request.Text("renderer"), null, request.Text("log")),
            "backend" => new { running = LocalBackend.IsRunning(request.Text("key")), last_line = LocalBackend.LastLogLine(request.Text("log")) },
            "stop" => Stop(request.Text("key")),
            _ => null,
        };

        static float[] Numbers(Vec3 v) => new[] { v.X, v.Y, v.Z };

        static object Light(Daylight day) => new { sun = day.Sun, fog = day.FogPerM, tint = Numbers(day.Tint) };

        static object Stop(string processKey)
        {
            LocalBackend.Stop(processKey);
            return true;
        }

        /// <summary>Follows an object through positions a tenth of a second apart; null is a frame without it.</summary>
        static object Walk(JsonElement request)
        {
            var (identity, states) = (new EntityIdentity(EntityIdentity.NewId()), new List<object>());
            foreach (JsonElement x in request.GetProperty("path").EnumerateArray())
            {
                if (x.ValueKind == JsonValueKind.Null) identity.MarkAbsent();
                else identity.Observe(new Vec3(x.GetSingle(), 0, 0), states.Count / 10.0);
                states.Add(new object[] { identity.Id, identity.Generation, identity.Travelled });
            }
            return states;
        }

        /// <summary>What is sent for a prompt typed at ten letters a second, with a frame every 20 ms.</summary>
        static object Type(string prompt)
        {
            var (choice, sent) = (new StyleChoice(), new List<string>());
            for (int frame = 0; frame < 5 * prompt.Length + 100; frame++)
            {
                choice.Set("", null, prompt[..Math.Min(prompt.Length, frame / 5)], frame / 50.0);
                if (choice.TakeDue("village", frame / 50.0) is Outgoing message) sent.Add(Encoding.UTF8.GetString(message.Header.Bytes.Span));
            }
            return sent;
        }
    }
}
