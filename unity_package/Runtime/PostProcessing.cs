using System;
using UnityEngine;
#if PAINTOVER_HDRP
using UnityEngine.Rendering.HighDefinition;
#endif
#if PAINTOVER_URP
using UnityEngine.Rendering.Universal;
#endif

namespace Paintover
{
    /// <summary>Switches a camera's post-processing off, and back to what it was. The paint is already a finished picture.</summary>
    internal sealed class PostProcessing
    {
        readonly Camera camera;
        Action restore;
        bool suspended;

        public PostProcessing(Camera camera) => this.camera = camera;

        public void Suspend()
        {
            if (suspended) return;
            suspended = true;
            SuspendBuiltIn();
#if PAINTOVER_URP
            SuspendUrp();
#endif
#if PAINTOVER_HDRP
            SuspendHdrp();
#endif
        }

        public void Restore()
        {
            restore?.Invoke();
            (restore, suspended) = (null, false);
        }

        void SuspendBuiltIn()
        {
            foreach (MonoBehaviour layer in camera.GetComponents<MonoBehaviour>())
            {
                if (layer == null || !layer.enabled || layer.GetType().Name != "PostProcessLayer") continue;
                layer.enabled = false;
                restore += () =>
                {
                    if (layer != null) layer.enabled = true;
                };
            }
        }

#if PAINTOVER_URP
        void SuspendUrp()
        {
            if (!camera.TryGetComponent(out UniversalAdditionalCameraData data) || !data.renderPostProcessing) return;
            data.renderPostProcessing = false;
            restore += () => data.renderPostProcessing = true;
        }
#endif

#if PAINTOVER_HDRP
        void SuspendHdrp()
        {
            if (!camera.TryGetComponent(out HDAdditionalCameraData data)) return;
            bool custom = data.customRenderingSettings;
            FrameSettings settings = data.renderingPathCustomFrameSettings;
            FrameSettingsOverrideMask overrides = data.renderingPathCustomFrameSettingsOverrideMask;
            restore += () =>
            {
                data.customRenderingSettings = custom;
                data.renderingPathCustomFrameSettings = settings;
                data.renderingPathCustomFrameSettingsOverrideMask = overrides;
            };
            // Overrides that were ticked once but are not in use must not come into force.
            if (!custom) data.renderingPathCustomFrameSettingsOverrideMask = default;
            data.customRenderingSettings = true;
            // While either is on, automatic exposure meters the paint, which exposure does not change, and so runs to its limit.
            foreach (FrameSettingsField step in new[] { FrameSettingsField.Postprocess, FrameSettingsField.Antialiasing })
            {
                data.renderingPathCustomFrameSettings.SetEnabled(step, false);
                data.renderingPathCustomFrameSettingsOverrideMask.mask[(uint)step] = true;
            }
        }
#endif
    }
}
