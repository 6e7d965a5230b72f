using System;
using Paintover.Core;
using UnityEngine;
using UnityEngine.Rendering;

namespace Paintover
{
    /// <summary>The recording's camera, and the fully lit picture and material buffers that it takes.</summary>
    internal sealed class FinishedView : IDisposable
    {
        /// <summary>What a copy must not take from the main camera, under the names that the pipelines serialise.</summary>
        [Serializable]
        sealed class OwnSettings
        {
            public Transform volumeTrigger, m_VolumeTrigger, volumeAnchorOverride;

            // URP's overlay cameras would draw from where they stand, and are not in the blockout.
            public Camera[] m_Cameras = Array.Empty<Camera>();

            // HDRP otherwise drops a disabled camera's exposure and anti-aliasing history after every frame.
            public bool hasPersistentHistory = true;

            public OwnSettings(Transform place) => volumeTrigger = m_VolumeTrigger = volumeAnchorOverride = place;
        }

        const string PlainMaterials =
            "Material buffers hold each material's base map, colour, metallic and smoothness values, and its mesh's normals; " +
            "other maps, terrain layers and shader graphs are not read.";

        // URP lights in the format of the camera's target, so eight bits would clip before bloom and tone mapping.
        readonly Target radiance = new Target("rgba16f", 24);
        readonly Target lit = new Target("rgba8", srgb: true), albedo = new Target("rgba8", 24);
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
            if (main != null) CopySettings(main);
            (Camera.enabled, Camera.usePhysicalProperties, Camera.rect) = (false, false, new Rect(0, 0, 1, 1));
            Camera.cullingMask &= ~PaintoverSettings.Current.proxyLayers.value;
            Camera.ResetWorldToCameraMatrix();
            Camera.ResetProjectionMatrix();
            holder.SetActive(true);
        }

        /// <summary>Takes the tick's lens, or in free play the main camera's.</summary>
        public void Aim(CameraRecord? lens, int width, int height)
        {
            (Camera.targetTexture, Camera.aspect) = (radiance.Sized(width, height), width / (float)height);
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
            Encode(lit.Sized(take.Width, take.Height));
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
            foreach (IDisposable part in new IDisposable[] { radiance, lit, albedo, depth, normals, roughness, brush, scenery }) part.Dispose();
        }

        void CopySettings(Camera main)
        {
            if (main.TryGetComponent(out PaintoverCamera painter)) painter.RestorePostProcessing();
            Camera.CopyFrom(main);
            // Command buffers are built for one camera's view, and the copied layer adds its own.
            if (GraphicsSettings.currentRenderPipeline == null) Camera.RemoveAllCommandBuffers();
            string own = JsonUtility.ToJson(new OwnSettings(Camera.transform));
            // As JSON, which carries every setting of every version of a pipeline.
            foreach (MonoBehaviour extra in main.GetComponents<MonoBehaviour>())
            {
                if (extra == null || !(extra.GetType().Name is "UniversalAdditionalCameraData" or "HDAdditionalCameraData" or "PostProcessLayer")) continue;
                var copy = (MonoBehaviour)Camera.gameObject.AddComponent(extra.GetType());
                JsonUtility.FromJsonOverwrite(JsonUtility.ToJson(extra), copy);
                JsonUtility.FromJsonOverwrite(own, copy);
                copy.enabled = extra.enabled;
            }
        }

        void Encode(RenderTexture picture)
        {
            // A blit encodes or not as whatever drew last left it.
            (bool wasEncoding, RenderTexture before) = (GL.sRGBWrite, RenderTexture.active);
            GL.sRGBWrite = QualitySettings.activeColorSpace == ColorSpace.Linear;
            Graphics.Blit(radiance.Texture, picture);
            (GL.sRGBWrite, RenderTexture.active) = (wasEncoding, before);
        }

        void Render()
        {
#if UNITY_EDITOR
            // Otherwise a material that is still compiling is recorded as plain cyan.
            bool wasAsynchronous = UnityEditor.ShaderUtil.allowAsyncCompilation;
            UnityEditor.ShaderUtil.allowAsyncCompilation = false;
#endif
            request.destination = radiance.Texture;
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
