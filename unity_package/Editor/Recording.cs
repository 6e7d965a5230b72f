using Paintover.Core;
using UnityEditor;

namespace Paintover.Editor
{
    /// <summary>Enters Play mode for a recorder to direct, and leaves it afterwards.</summary>
    [InitializeOnLoad]
    public static class Recording
    {
        // Entering Play reloads the domain, which only the session's state survives.
        const string AddressKey = "Paintover.RecordAt", UnattendedKey = "Paintover.Unattended";

        static Recording() => EditorApplication.playModeStateChanged += OnPlayModeChanged;

        /// <summary>For -executeMethod. It records from the address after -paintover-record, and quits with 0 or 1.</summary>
        public static void Run()
        {
            // Batch mode opens an empty scene, where a build would open its first.
            EditorBuildSettingsScene first = System.Array.Find(EditorBuildSettings.scenes, scene => scene.enabled);
            if (first != null && string.IsNullOrEmpty(UnityEngine.SceneManagement.SceneManager.GetActiveScene().path))
                UnityEditor.SceneManagement.EditorSceneManager.OpenScene(first.path);
            Ask(Arguments.After(Recorder.Flag) ?? PaintoverSettings.Current.recorderAddress, unattended: true);
        }

        [MenuItem("Window/Paintover/Record")]
        static void Record() => Ask(PaintoverSettings.Current.recorderAddress, unattended: false);

        static void Ask(string address, bool unattended)
        {
            SessionState.SetString(AddressKey, address);
            SessionState.SetBool(UnattendedKey, unattended);
            if (EditorApplication.isPlaying) Begin();
            else EditorApplication.EnterPlaymode();
        }

        static void OnPlayModeChanged(PlayModeStateChange change)
        {
            if (change == PlayModeStateChange.EnteredPlayMode) Begin();
            if (change == PlayModeStateChange.EnteredEditMode) SessionState.EraseString(AddressKey);
        }

        static void Begin()
        {
            string address = SessionState.GetString(AddressKey, "");
            bool unattended = SessionState.GetBool(UnattendedKey, false);
            if (address == "") return;
            SessionState.EraseString(AddressKey);
            Recorder.Begin(address, !unattended, fault =>
            {
                if (unattended) EditorApplication.Exit(fault == null ? 0 : 1);
                else EditorApplication.ExitPlaymode();
            });
        }
    }
}
