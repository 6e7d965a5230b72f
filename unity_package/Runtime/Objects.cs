using Paintover.Core;
using UnityEngine;
using UnityEngine.Rendering;

namespace Paintover
{
    /// <summary>Makes and frees engine objects such that no scene is ever dirtied, and converts to and from the core's.</summary>
    internal static class Objects
    {
        public static bool IsHdrp =>
            GraphicsSettings.currentRenderPipeline != null && GraphicsSettings.currentRenderPipeline.GetType().Name.StartsWith("HD");

        public static void Destroy(Object thing)
        {
            if (thing == null) return;
            // A deferred Destroy never runs in edit mode, nor if Play ends or the domain reloads first.
            if (Application.isPlaying && (thing is GameObject || thing is Component)) Object.Destroy(thing);
            else Object.DestroyImmediate(thing);
        }

        public static Material MaterialOf(string shaderName)
        {
            var shader = Resources.Load<Shader>(shaderName);
            if (shader == null || !shader.isSupported)
                throw new PaintoverException($"The shader {shaderName} cannot run here. Use a GPU with shader model 3.5, and no -nographics.");
            return new Material(shader) { hideFlags = HideFlags.HideAndDontSave };
        }

        public static void EnsureTexture(ref Texture2D texture, int width, int height, TextureFormat format, bool linear)
        {
            if (texture != null && texture.width == width && texture.height == height) return;
            Destroy(texture);
            texture = new Texture2D(width, height, format, false, linear)
            {
                hideFlags = HideFlags.HideAndDontSave, wrapMode = TextureWrapMode.Clamp,
            };
        }

        public static bool Has(this LayerMask layers, int layer) => (layers.value & (1 << layer)) != 0;
        public static Vec3 ToCore(this Vector3 v) => new Vec3(v.x, v.y, v.z);
        public static Vector3 ToUnity(this Vec3 v) => new Vector3(v.X, v.Y, v.Z);
        public static Vector3 Abs(this Vector3 v) => new Vector3(Mathf.Abs(v.x), Mathf.Abs(v.y), Mathf.Abs(v.z));
        public static Quaternion Rotation(this Placement pose) => Quaternion.LookRotation(pose.Forward.ToUnity(), pose.Up.ToUnity());
        public static Matrix4x4 Unscaled(this Transform transform) => Matrix4x4.TRS(transform.position, transform.rotation, Vector3.one);

        public static Placement ToPlacement(this Transform transform) =>
            new Placement(transform.right.ToCore(), transform.up.ToCore(), transform.forward.ToCore(), transform.position.ToCore());

        /// <summary>The axis-aligned box around a transformed one.</summary>
        public static Bounds TransformBounds(this Matrix4x4 matrix, Bounds box) => new Bounds(
            matrix.MultiplyPoint3x4(box.center),
            ((Vector3)matrix.GetColumn(0)).Abs() * box.size.x + ((Vector3)matrix.GetColumn(1)).Abs() * box.size.y +
            ((Vector3)matrix.GetColumn(2)).Abs() * box.size.z);
    }
}
