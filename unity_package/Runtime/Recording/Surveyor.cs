using Paintover.Core;
using UnityEngine;
using UnityEngine.AI;
using UnityEngine.SceneManagement;

namespace Paintover
{
    /// <summary>Opens a level, and describes its floors, solids and named places.</summary>
    internal sealed class Surveyor
    {
        readonly SceneScan sceneScan;
        readonly Notices notices;
        AsyncOperation loading;

        public Surveyor(SceneScan sceneScan, Notices notices) => (this.sceneScan, this.notices) = (sceneScan, notices);

        /// <summary>Null while the level loads.</summary>
        public Site Survey(string level)
        {
            Scene scene = SceneManager.GetActiveScene();
            if (loading == null && level != null && level != scene.name && level != scene.path) loading = Load(level);
            if (loading != null && !loading.isDone) return null;
            loading = null;
            var site = new Site { Level = string.IsNullOrEmpty(scene.name) ? "Untitled" : scene.name };
            NavMeshTriangulation floors = NavMesh.CalculateTriangulation();
            foreach (int corner in floors.indices) site.Walkable.Add(floors.vertices[corner].ToCore());
            sceneScan.Refresh(~0, 0, PaintoverCamera.Origin);
            foreach (DrawItem item in sceneScan.DrawList)
                if (item.Tracked == null) AddSolid(site, item);
            foreach (GameObject root in sceneScan.Hierarchy.Roots)
                foreach (PaintoverPlace place in root.GetComponentsInChildren<PaintoverPlace>()) AddPlace(site, place);
            return site;
        }

        static AsyncOperation Load(string level)
        {
            if (Application.CanStreamedLevelBeLoaded(level)) return SceneManager.LoadSceneAsync(level);
#if UNITY_EDITOR
            foreach (string guid in UnityEditor.AssetDatabase.FindAssets("t:Scene"))
            {
                string path = UnityEditor.AssetDatabase.GUIDToAssetPath(guid);
                if (path == level || System.IO.Path.GetFileNameWithoutExtension(path) == level)
                    return UnityEditor.SceneManagement.EditorSceneManager.LoadSceneAsyncInPlayMode(path, new LoadSceneParameters(LoadSceneMode.Single));
            }
#endif
            throw new PaintoverException($"There is no scene '{level}'. Check its name, and that the build includes it.");
        }

        void AddSolid(Site site, DrawItem item)
        {
            for (int part = 0; part < item.PartCount; part++)
            {
                MaterialInfo surface = item.Part(part, out Mesh mesh, out int submesh, out Matrix4x4 matrix);
                if (surface.Translucent || mesh.GetTopology(submesh) > MeshTopology.Quads) continue;
                if (!mesh.isReadable)
                {
                    notices.Add($"The mesh '{mesh.name}' is not readable, so walkers and cameras avoid its whole box. Tick Read/Write on it.");
                    Bounds box = mesh.GetSubMesh(submesh).bounds;
                    (mesh, submesh) = (sceneScan.DrawListBuilder.Meshes.Unit(Shape.Box), 0);
                    matrix *= Matrix4x4.TRS(box.center, Quaternion.identity, box.size);
                }
                Vector3[] points = mesh.vertices;
                foreach (int corner in mesh.GetTriangles(submesh)) site.Solids.Add(matrix.MultiplyPoint3x4(points[corner]).ToCore());
            }
        }

        static void AddPlace(Site site, PaintoverPlace place)
        {
            if (!place.IsRoute)
            {
                site.Markers.Add((place.name, place.transform.position.ToCore()));
                return;
            }
            var points = new Vec3[place.transform.childCount];
            for (int i = 0; i < points.Length; i++) points[i] = place.transform.GetChild(i).position.ToCore();
            site.Splines.Add((place.name, points, place.loop));
        }
    }
}
