using System;
using Paintover.Core;
using UnityEngine;
using UnityEngine.Rendering;

namespace Paintover
{
    /// <summary>The recording's camera, and the fully lit picture and material buffers that it takes.</summary>
    internal sealed class FinishedView : IDisposable
    {
        const string PlainMaterials =
            "Material buffers hold each material's base map, colour, metallic and smoothness values, and its mesh's normals; " +
            "other maps, terrain layers and shader graphs are not read.";

        readonly Target lit = new Target("rgba8", 24, srgb: true), albedo = new Target("rgba8", 24);
        readonly Target depth = new Target("f32"), normals = new Target("rgba16f"), roughness = new Target("rgba8");
        readonly RenderTargetIdentifier[] four = new RenderTargetIdentifier[4];
        readonly RenderPipeline.StandardRequest request = new RenderPipeline.StandardRequest();
        readonly Brush brush = new Brush();
        readonly Scenery scenery = new Scenery(Purpose.Finished);
        readonly Notices notices;

        public FinishedView(Notices notices) => this.notices = notices;

        public Camera Camera { get; private set; }

        /// <summary>Makes a camera like the main one, with its pipeline's settings and its post-processing.</summary>
        public void Open()
        {
            var holder = new GameObject("Paintover camera");
            holder.SetActive(false);
            UnityEngine.Object.DontDestroyOnLoad(holder);
            Camera = holder.AddComponent<Camera>();
            Camera main = Camera.main;
            if (main != null)
            {
                Camera.CopyFrom(main);
                // By name, so that the package depends on no pipeline.
                foreach (MonoBehaviour extra in main.GetComponents<MonoBehaviour>())
                    if (extra != null && extra.GetType().Name is "UniversalAdditionalCameraData" or "HDAdditionalCameraData" or "PostProcessLayer")
                        JsonUtility.FromJsonOverwrite(JsonUtility.ToJson(extra), holder.AddComponent(extra.GetType()));
            }
            (Camera.enabled, Camera.usePhysicalProperties, Camera.rect) = (false, false, new Rect(0, 0, 1, 1));
            Camera.cullingMask &= ~PaintoverSettings.Current.proxyLayers.value;
            Camera.ResetWorldToCameraMatrix();
            Camera.ResetProjectionMatrix();
            holder.SetActive(true);
        }

        /// <summary>Takes the tick's lens, or in free play the main camera's.</summary>
        public void Aim(CameraRecord? lens, int width, int height)
        {
            (Camera.targetTexture, Camera.aspect) = (lit.Sized(width, height), width / (float)height);
            if (lens is CameraRecord given)
            {
                Camera.transform.SetPositionAndRotation(given.Pose.Position.ToUnity(), given.Pose.Rotation());
                Camera.orthographic = given.Orthographic;
                if (given.Orthographic) Camera.orthographicSize = given.HalfHeight(height);
                else Camera.fieldOfView = given.VerticalDegrees(height);
                return;
            }
            Camera main = Camera.main;
            if (main == null) throw new PaintoverException("Free play follows the main camera, and there is none. Tag one MainCamera.");
            Camera.transform.SetPositionAndRotation(main.transform.position, main.transform.rotation);
            (Camera.orthographic, Camera.orthographicSize, Camera.fieldOfView) = (main.orthographic, main.orthographicSize, main.fieldOfView);
        }

        public void Shoot(Capture take, Readbacks readbacks, bool withMaterials)
        {
            Render();
            readbacks.Request(take, Picture.Target, lit);
            if (!withMaterials) return;
            notices.Add(PlainMaterials);
            scenery.Refresh(Camera.cullingMask, take.TimeS, PaintoverCamera.Origin);
            four[0] = albedo.Sized(take.Width, take.Height);
            four[1] = depth.Sized(take.Width, take.Height);
            four[2] = normals.Sized(take.Width, take.Height);
            four[3] = roughness.Sized(take.Width, take.Height);
            brush.SetLight(null, null, default);
            brush.Draw(Pass.Materials, scenery.Drawn, View.Of(Camera), four);
            brush.Execute();
            readbacks.Request(take, Picture.Albedo, albedo);
            readbacks.Request(take, Picture.TargetDepth, depth);
            readbacks.Request(take, Picture.Normals, normals);
            readbacks.Request(take, Picture.Roughness, roughness);
            take.AddChannel(Picture.Metallic, Picture.Albedo, 3);
            take.AddChannel(Picture.Roughness, Picture.Roughness, 0);
        }

        public void Close()
        {
            if (Camera == null) return;
            Camera.targetTexture = null;
            Objects.Destroy(Camera.gameObject);
        }

        public void Dispose()
        {
            foreach (IDisposable part in new IDisposable[] { lit, albedo, depth, normals, roughness, brush, scenery }) part.Dispose();
        }

        void Render()
        {
#if UNITY_EDITOR
            // Otherwise a material that is still compiling is recorded as plain cyan.
            bool wasAsynchronous = UnityEditor.ShaderUtil.allowAsyncCompilation;
            UnityEditor.ShaderUtil.allowAsyncCompilation = false;
#endif
            request.destination = lit.Texture;
            if (GraphicsSettings.currentRenderPipeline != null && RenderPipeline.SupportsRenderRequest(Camera, request))
                RenderPipeline.SubmitRenderRequest(Camera, request);
            else
                Camera.Render();
#if UNITY_EDITOR
            UnityEditor.ShaderUtil.allowAsyncCompilation = wasAsynchronous;
#endif
        }
    }
}
