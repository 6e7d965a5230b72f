using System.Collections.Generic;
using UnityEngine;
using UnityEngine.SceneManagement;

namespace Paintover
{
    /// <summary>The root objects of every open scene. Unity's own searches are obsolete in one version or another.</summary>
    internal sealed class Hierarchy
    {
        readonly List<GameObject> inScene = new List<GameObject>();
        Scene dontDestroyScene;

        public readonly List<GameObject> Roots = new List<GameObject>();

        /// <summary>If valid, the only scene to look at: a prefab that is open by itself.</summary>
        public Scene Only { get; set; }

        /// <summary>Returns the number of objects, whose change is the cheap sign of a spawn.</summary>
        public int Refresh()
        {
            Roots.Clear();
            if (Only.IsValid()) return Add(Only);
            int objects = 0;
            for (int i = 0; i < SceneManager.sceneCount; i++)
                if (SceneManager.GetSceneAt(i).isLoaded) objects += Add(SceneManager.GetSceneAt(i));
            if (!Application.isPlaying) return objects;
            if (!dontDestroyScene.IsValid())
            {
                // The scene of objects that outlive a load is listed nowhere.
                var probe = new GameObject("Paintover");
                Object.DontDestroyOnLoad(probe);
                dontDestroyScene = probe.scene;
                Objects.Destroy(probe);
            }
            return objects + Add(dontDestroyScene);
        }

        int Add(Scene scene)
        {
            if (!scene.IsValid()) return 0;
            int objects = 0;
            scene.GetRootGameObjects(inScene);
            foreach (GameObject root in inScene)
            {
                Roots.Add(root);
                objects += root.transform.hierarchyCount;
            }
            return objects;
        }
    }
}
