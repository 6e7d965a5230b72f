using System;

namespace Paintover.Core
{
    /// <summary>Right, up and forward, in metres.</summary>
    internal readonly struct Vec3
    {
        public readonly float X, Y, Z;

        public Vec3(float x, float y, float z) => (X, Y, Z) = (x, y, z);

        public float Length => MathF.Sqrt(Dot(this));
        public Vec3 Unit => this * (1 / Length);
        public float Dot(Vec3 other) => X * other.X + Y * other.Y + Z * other.Z;
        public static Vec3 operator +(Vec3 a, Vec3 b) => new Vec3(a.X + b.X, a.Y + b.Y, a.Z + b.Z);
        public static Vec3 operator -(Vec3 a, Vec3 b) => new Vec3(a.X - b.X, a.Y - b.Y, a.Z - b.Z);
        public static Vec3 operator *(Vec3 a, float scale) => new Vec3(a.X * scale, a.Y * scale, a.Z * scale);
    }

    /// <summary>A rotation, as where the local axes point, and a position.</summary>
    internal readonly struct Placement
    {
        public readonly Vec3 Right, Up, Forward, Position;

        public Placement(Vec3 right, Vec3 up, Vec3 forward, Vec3 position) =>
            (Right, Up, Forward, Position) = (right, up, forward, position);

        public static Placement At(Vec3 position) =>
            new Placement(new Vec3(1, 0, 0), new Vec3(0, 1, 0), new Vec3(0, 0, 1), position);

        public static Placement Read(JsonValue rows)
        {
            Vec3 Column(int column) => new Vec3(rows.At(column).Single, rows.At(4 + column).Single, rows.At(8 + column).Single);
            return new Placement(Column(0), Column(1), Column(2), Column(3));
        }

        public Vec3 Rotate(Vec3 local) => Right * local.X + Up * local.Y + Forward * local.Z;
        public Placement Moved(Vec3 local) => new Placement(Right, Up, Forward, Position + Rotate(local));

        public void Write(JsonWriter json, string key)
        {
            json.Array(key);
            Row(json, Right.X, Up.X, Forward.X, Position.X);
            Row(json, Right.Y, Up.Y, Forward.Y, Position.Y);
            Row(json, Right.Z, Up.Z, Forward.Z, Position.Z);
            Row(json, 0, 0, 0, 1);
            json.EndArray();
        }

        static void Row(JsonWriter json, float a, float b, float c, float d) =>
            json.Number(null, a).Number(null, b).Number(null, c).Number(null, d);
    }
}
