using Paintover.Core;
using UnityEngine;

namespace Paintover
{
    /// <summary>A point of view. Drawing is relative to <see cref="Eye"/>, which keeps precision far from the origin.</summary>
    internal readonly struct View
    {
        public const int ShadowSide = 2048;
        const float ShadowReachM = 64, ShadowDepthM = 400;
        static readonly Matrix4x4 LookDownZ = Matrix4x4.Scale(new Vector3(1, 1, -1));

        public readonly Vector3 Eye;
        public readonly Matrix4x4 ViewFromWorld, Projection;
        public readonly bool Orthographic;

        View(Vector3 eye, Quaternion rotation, Vector3 offset, Matrix4x4 projection, bool orthographic)
        {
            (Eye, Projection, Orthographic) = (eye, projection, orthographic);
            ViewFromWorld = LookDownZ * Matrix4x4.Translate(offset) * Matrix4x4.Rotate(Quaternion.Inverse(rotation));
        }

        public static View Of(Camera camera) =>
            new View(camera.transform.position, camera.transform.rotation, Vector3.zero, camera.projectionMatrix, camera.orthographic);

        /// <summary>The sun's view of what lies before a camera. It moves by whole texels, so that shadows hold still.</summary>
        public static View OfSun(Vector3 towardsSun, Camera camera)
        {
            const float texel = 2 * ShadowReachM / ShadowSide;
            Transform transform = camera.transform;
            Quaternion rotation = Quaternion.LookRotation(-towardsSun), back = Quaternion.Inverse(rotation);
            Vector3 eye = back * transform.position, centre = back * (transform.position + transform.forward * (0.7f * ShadowReachM));
            var sun = new Vector3(Mathf.Round(centre.x / texel) * texel, Mathf.Round(centre.y / texel) * texel, centre.z - ShadowDepthM / 2);
            Matrix4x4 projection = Matrix4x4.Ortho(-ShadowReachM, ShadowReachM, -ShadowReachM, ShadowReachM, 1, ShadowDepthM);
            return new View(transform.position, rotation, eye - sun, projection, true);
        }

        public CameraRecord Record(Transform transform, int width, int height) => CameraRecord.FromProjection(
            Projection.m00, Projection.m11, Orthographic ? Projection.m03 : Projection.m02,
            Orthographic ? Projection.m13 : Projection.m12, Orthographic, width, height, transform.ToPlacement());
    }
}
