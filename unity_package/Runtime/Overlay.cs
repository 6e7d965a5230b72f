using System;
using UnityEngine;
using UnityEngine.Rendering;

namespace Paintover
{
    /// <summary>
    /// Draws the paint as the camera's first translucent object. Every pipeline then draws translucency and UI over it
    /// by itself, hidden by the real scene's depth, and none needs a pass of its own.
    /// </summary>
    internal sealed class Overlay : IDisposable
    {
        // HDRP gives the queues below its translucent range other meanings.
        const int FirstTranslucentQueue = 2501, FirstHdrpTranslucentQueue = 2900;
        static readonly int PaintId = Shader.PropertyToID("_PaintoverPaint"), UnpaintedId = Shader.PropertyToID("_PaintoverUnpainted");
        readonly Material material = Objects.MaterialOf("PaintoverReply");
        readonly Mesh screen = Meshes.NewFullScreenQuad();
        RenderPipelineAsset pipeline;

        public Overlay() => material.renderQueue = FirstTranslucentQueue;

        public void Draw(Camera camera, Texture paint, Capturer capturer)
        {
            if (pipeline != GraphicsSettings.currentRenderPipeline)
            {
                pipeline = GraphicsSettings.currentRenderPipeline;
                material.renderQueue = Objects.IsHdrp ? FirstHdrpTranslucentQueue : FirstTranslucentQueue;
            }
            material.SetTexture(PaintId, paint);
            material.SetTexture(UnpaintedId, capturer.DrawUnpainted(camera));
            int layer = 0;
            while (layer < 31 && (camera.cullingMask & (1 << layer)) == 0) layer++;
            Graphics.DrawMesh(screen, Matrix4x4.Translate(camera.transform.position), material, layer, camera, 0, null, false, false, false);
        }

        public void Dispose()
        {
            Objects.Destroy(material);
            Objects.Destroy(screen);
        }
    }
}
