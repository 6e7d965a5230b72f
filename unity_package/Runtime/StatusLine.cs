using UnityEngine;

namespace Paintover
{
    /// <summary>A component of its own, since having an enabled OnGUI at all allocates every frame.</summary>
    [AddComponentMenu("")]
    internal sealed class StatusLine : MonoBehaviour
    {
        public string Text { get; set; }

        public static StatusLine On(GameObject owner)
        {
            var line = owner.AddComponent<StatusLine>();
            (line.hideFlags, line.useGUILayout) = (HideFlags.HideInInspector, false);
            return line;
        }

        void OnGUI() => GUI.Box(new Rect(0, Screen.height - 24, Screen.width, 24), Text);
    }
}
