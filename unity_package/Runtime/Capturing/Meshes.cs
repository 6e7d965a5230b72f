using System;
using System.Collections.Generic;
using Paintover.Core;
using UnityEngine;
using UnityEngine.Rendering;

namespace Paintover
{
    /// <summary>The meshes that Paintover makes: unit shapes, and terrains, which have none of their own.</summary>
    internal sealed class Meshes : IDisposable
    {
        const int MaxTerrainCells = 256;
        readonly Mesh[] units = new Mesh[(int)Shape.Cylinder + 1];
        readonly Dictionary<TerrainData, Mesh> terrains = new Dictionary<TerrainData, Mesh>();
        readonly HashSet<TerrainData> current = new HashSet<TerrainData>();

        public Meshes() => TerrainCallbacks.heightmapChanged += OnHeightmapChanged;

        public static Mesh NewEmpty() => new Mesh { hideFlags = HideFlags.HideAndDontSave, indexFormat = IndexFormat.UInt32 };

        /// <summary>A quad in clip space, which no camera culls.</summary>
        public static Mesh NewFullScreenQuad()
        {
            Mesh mesh = NewEmpty();
            mesh.vertices = new[] { new Vector3(-1, -1, 0), new Vector3(-1, 1, 0), new Vector3(1, 1, 0), new Vector3(1, -1, 0) };
            mesh.triangles = new[] { 0, 1, 2, 0, 2, 3 };
            mesh.bounds = new Bounds(Vector3.zero, Vector3.one * 2e4f);
            return mesh;
        }

        public Mesh Unit(Shape shape)
        {
            if (units[(int)shape] != null) return units[(int)shape];
            List<(Vec3 Point, Vec3 Normal)> corners = Shapes.Unit(shape);
            var order = new int[corners.Count];
            for (int i = 0; i < order.Length; i++) order[i] = i;
            Mesh mesh = units[(int)shape] = NewEmpty();
            mesh.vertices = corners.ConvertAll(corner => corner.Point.ToUnity()).ToArray();
            mesh.normals = corners.ConvertAll(corner => corner.Normal.ToUnity()).ToArray();
            mesh.triangles = order;
            return mesh;
        }

        public Mesh Of(TerrainData terrain)
        {
            if (!terrains.TryGetValue(terrain, out Mesh mesh)) mesh = terrains[terrain] = NewEmpty();
            if (current.Add(terrain)) Build(mesh, terrain);
            return mesh;
        }

        public void Dispose()
        {
            TerrainCallbacks.heightmapChanged -= OnHeightmapChanged;
            foreach (Mesh mesh in units) Objects.Destroy(mesh);
            foreach (Mesh mesh in terrains.Values) Objects.Destroy(mesh);
        }

        void OnHeightmapChanged(Terrain terrain, RectInt region, bool synched)
        {
            if (synched && terrain != null) current.Remove(terrain.terrainData);
        }

        static void Build(Mesh mesh, TerrainData terrain)
        {
            int side = terrain.heightmapResolution, step = Math.Max(1, (side - 1) / MaxTerrainCells), cells = (side - 1) / step;
            float[,] heights = terrain.GetHeights(0, 0, side, side);
            bool[,] solid = terrain.GetHoles(0, 0, terrain.holesResolution, terrain.holesResolution);
            Vector3 size = terrain.size;
            var points = new List<Vector3>();
            var corners = new List<int>();
            for (int z = 0; z <= cells; z++)
            {
                for (int x = 0; x <= cells; x++)
                {
                    int here = points.Count, ahead = here + cells + 1;
                    points.Add(Vector3.Scale(size, new Vector3(x / (float)cells, heights[z * step, x * step], z / (float)cells)));
                    if (x == cells || z == cells || !solid[z * step, x * step]) continue;
                    corners.AddRange(new[] { here, ahead, ahead + 1, here, ahead + 1, here + 1 });
                }
            }
            mesh.Clear();
            mesh.SetVertices(points);
            mesh.SetTriangles(corners, 0);
            mesh.RecalculateNormals();
        }
    }
}
