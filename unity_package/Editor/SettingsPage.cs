using System.IO;
using UnityEditor;
using UnityEngine;

namespace Paintover.Editor
{
    /// <summary>Project Settings > Paintover.</summary>
    internal static class SettingsPage
    {
        public const string Path = "Project/Paintover";
        const string Folder = "Assets/Resources";
        static UnityEditor.Editor inspector;

        [SettingsProvider]
        static SettingsProvider Create() => new SettingsProvider(Path, SettingsScope.Project)
        {
            guiHandler = search => Draw(),
            deactivateHandler = () => Object.DestroyImmediate(inspector),
        };

        static void Draw()
        {
            EditorGUILayout.LabelField("Local backend (this user only)", EditorStyles.boldLabel);
            EditorGUI.BeginChangeCheck();
            string python = EditorGUILayout.DelayedTextField("Python", Backend.Python);
            string renderer = EditorGUILayout.DelayedTextField("Renderer", Backend.Renderer);
            string styles = EditorGUILayout.DelayedTextField("Styles folder", Backend.StylesFolder);
            if (EditorGUI.EndChangeCheck()) (Backend.Python, Backend.Renderer, Backend.StylesFolder) = (python, renderer, styles);

            if (AssetDatabase.Contains(PaintoverSettings.Current))
            {
                UnityEditor.Editor.CreateCachedEditor(PaintoverSettings.Current, null, ref inspector);
                inspector.OnInspectorGUI();
                return;
            }
            EditorGUILayout.HelpBox("The project uses the defaults, which label objects by their names and components.", MessageType.Info);
            if (GUILayout.Button("Create settings asset")) EditorApplication.delayCall += CreateAsset;
        }

        static void CreateAsset()
        {
            // One may have arrived from version control since the defaults were taken.
            var settings = Resources.Load<PaintoverSettings>(PaintoverSettings.ResourceName);
            if (settings == null)
            {
                Directory.CreateDirectory(Folder);
                AssetDatabase.Refresh();
                settings = ScriptableObject.CreateInstance<PaintoverSettings>();
                AssetDatabase.CreateAsset(settings, AssetDatabase.GenerateUniqueAssetPath($"{Folder}/{PaintoverSettings.ResourceName}.asset"));
            }
            PaintoverSettings.Current = settings;
        }
    }
}
