using System;
using System.Globalization;

namespace Paintover.Core
{
    /// <summary>The protocol's classes. Settings store these numbers.</summary>
    internal enum Label { Unlabelled, Sky, Ground, Road, Wall, Roof, Prop, Vegetation, Water, Character, Vehicle, Pickup, Effect }

    /// <summary>Settings store these numbers.</summary>
    internal enum ProxyColor { Automatic, Red, Orange, Yellow, YellowGreen, Green, Cyan, Blue, Purple, Magenta }

    internal static class Labels
    {
        static readonly string[] Kinds = Array.ConvertAll(Enum.GetNames(typeof(Label)), name => name.ToLowerInvariant());
        static readonly float[] Greys = { 0.72f, 0, 0.56f, 0.64f, 0.8f, 0.7f, 0.62f, 0.66f, 0.52f, 0.7f, 0.7f, 0.7f, 0.9f };
        static readonly string[] ColorNames =
            { null, "red", "orange", "yellow", "yellow-green", "green", "cyan", "blue", "purple", "magenta" };
        static readonly Vec3[] Colors =
        {
            default, new Vec3(0.88f, 0.16f, 0.14f), new Vec3(0.96f, 0.52f, 0.10f), new Vec3(0.96f, 0.86f, 0.14f),
            new Vec3(0.60f, 0.84f, 0.14f), new Vec3(0.14f, 0.68f, 0.26f), new Vec3(0.12f, 0.80f, 0.86f),
            new Vec3(0.16f, 0.34f, 0.92f), new Vec3(0.52f, 0.22f, 0.84f), new Vec3(0.92f, 0.20f, 0.72f),
        };

        public static string Kind(this Label label) => Kinds[(int)label];
        public static Vec3 Grey(this Label label) => new Vec3(1, 1, 1) * Greys[(int)label];
        public static bool IsActor(this Label label) => label is Label.Character or Label.Vehicle or Label.Pickup;
        public static string Name(this ProxyColor color) => ColorNames[(int)color];

        /// <summary>A kind that is no class, which a scenario may invent, is drawn as a prop.</summary>
        public static Label OfKind(string kind) => Array.IndexOf(Kinds, kind) is int found && found >= 0 ? (Label)found : Label.Prop;

        public static Label ParseKind(string kind) => Array.IndexOf(Kinds, kind) > (int)Label.Sky
            ? OfKind(kind)
            : throw new ArgumentException($"'{kind}' is not a kind. Use one of: {string.Join(", ", Kinds, 2, Kinds.Length - 2)}.");

        public static ProxyColor ParseColor(string name) => Array.IndexOf(ColorNames, name) is int found && found >= 0
            ? (ProxyColor)found
            : throw new ArgumentException($"'{name}' is not a proxy colour. Use one of: {string.Join(", ", ColorNames, 1, 9)}.");

        /// <summary>The sRGB value, from 0 to 1, of a proxy colour's name or of #rrggbb.</summary>
        public static Vec3 Rgb(string color)
        {
            if (Array.IndexOf(ColorNames, color) is int found && found > 0) return Colors[found];
            if (color == null || color.Length != 7 || color[0] != '#' ||
                !int.TryParse(color.AsSpan(1), NumberStyles.HexNumber, CultureInfo.InvariantCulture, out int rgb))
                throw new PaintoverException($"'{color}' is not a colour. Use a proxy colour's name, or #rrggbb.");
            return new Vec3(rgb >> 16, (rgb >> 8) & 255, rgb & 255) * (1f / 255);
        }

        /// <summary>The colour of an entity that was given none. Blue is the player's, and props stay grey.</summary>
        public static string ColorFor(Label label, bool isPlayer) => isPlayer ? "blue" : label switch
        {
            Label.Character => "red",
            Label.Vehicle => "orange",
            Label.Pickup => "yellow",
            _ => "#9e9e9e",
        };
    }
}
