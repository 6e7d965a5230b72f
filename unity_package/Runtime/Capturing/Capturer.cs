using System;
using System.Collections.Generic;
using Paintover.Core;
using UnityEngine;
using UnityEngine.Rendering;
using UnityEngine.SceneManagement;

namespace Paintover
{
    /// <summary>Draws the blockout's colour, depth, classes and ids, and lists its entities, all from one tick.</summary>
    internal sealed class Capturer : IDisposable
    {
        readonly Brush brush = new Brush();
        readonly Target color = new Target("rgba8", 24), depth = new Target("f32"), ids = new Target("u32");
        readonly Target shadow = new Target("f32", 24), unpainted = new Target("f32", 24);
        readonly RenderTargetIdentifier[] one = new RenderTargetIdentifier[1], three = new RenderTargetIdentifier[3];
        readonly List<Piece> shown = new List<Piece>();
        readonly Notices notices;
        Scene scene;
        string level;

        public readonly Scenery Scenery;
        public readonly Readbacks Readbacks;

        public Capturer(Purpose purpose, Notices notices, Action<Capture> deliver) =>
            (Scenery, Readbacks, this.notices) = (new Scenery(purpose), new Readbacks(deliver), notices);

        public void Shoot(Capture capture, Camera camera)
        {
            Vector3 origin = Application.isPlaying ? PaintoverCamera.Origin : Vector3.zero;
            Scenery.Refresh(camera.cullingMask, capture.TimeS, origin);
            Scenery.ListEntities(capture, notices);
            Light sun = Scenery.Sun;
            Vector3 towardsSun = sun != null ? -sun.transform.forward : new Vector3(0.36f, 0.8f, -0.48f);
            // Reading a scene's name allocates.
            Scene active = Scenery.Hierarchy.Only.IsValid() ? Scenery.Hierarchy.Only : SceneManager.GetActiveScene();
            if (active != scene) (scene, level) = (active, active.name);
            (capture.Level, capture.SunDirection) = (level, towardsSun.ToCore());
            if (origin != Vector3.zero) capture.Origin = origin.ToCore();

            View sunView = View.OfSun(towardsSun, camera);
            bool shadows = PaintoverSettings.Current.shadows;
            if (shadows)
            {
                one[0] = shadow.Sized(View.ShadowSide, View.ShadowSide);
                brush.Draw(Pass.Distance, Scenery.Drawn, sunView, one, bothSides: true);
            }
            brush.SetLight(towardsSun, shadows ? shadow.Texture : null, sunView);
            Draw(capture, camera, Scenery.Drawn);
        }

        /// <summary>The known boxes, through the same camera conversion, shader and readback as any frame.</summary>
        public void ShootCalibration(Capture capture)
        {
            var holder = new GameObject("Paintover calibration") { hideFlags = HideFlags.HideAndDontSave };
            var camera = holder.AddComponent<Camera>();
            (camera.enabled, camera.fieldOfView) = (false, CalibrationScene.VerticalDegrees);
            camera.aspect = capture.Width / (float)capture.Height;
            holder.transform.SetPositionAndRotation(new Vector3(12, 3, -7), Quaternion.Euler(0, 30, 0));
            var boxes = new List<Piece>();
            foreach (EntityRecord box in CalibrationScene.Boxes(holder.transform.ToPlacement()))
            {
                Matrix4x4 pose = Matrix4x4.TRS(box.Pose.Position.ToUnity(), box.Pose.Rotation(), Vector3.one);
                boxes.Add(new Piece(Scenery.Carver.Meshes, Shape.Box, pose, box.Size.ToUnity(), new Coat(Label.Prop)) { Mover = new Mover(box) });
                capture.Entities.Add(box);
            }
            brush.SetLight(null, null, default);
            Draw(capture, camera, boxes);
            Objects.Destroy(holder);
        }

        /// <summary>The distance of what shows unpainted, at the camera's own size; 0 elsewhere.</summary>
        public Texture DrawUnpainted(Camera camera)
        {
            shown.Clear();
            foreach (Piece piece in Scenery.Unpainted)
                if (piece.Refresh() && ((LayerMask)camera.cullingMask).Has(piece.Layer)) shown.Add(piece);
            if (shown.Count == 0 || camera.pixelWidth <= 0 || camera.pixelHeight <= 0) return Texture2D.blackTexture;
            one[0] = unpainted.Sized(camera.pixelWidth, camera.pixelHeight);
            brush.Draw(Pass.Distance, shown, View.Of(camera), one);
            brush.Execute();
            return unpainted.Texture;
        }

        public void Dispose()
        {
            Readbacks.Dispose();
            foreach (IDisposable part in new IDisposable[] { color, depth, ids, shadow, unpainted, brush, Scenery }) part.Dispose();
        }

        void Draw(Capture capture, Camera camera, List<Piece> pieces)
        {
            (int width, int height) = (capture.Width, capture.Height);
            if (!color.Fits(width, height)) Readbacks.Wait();
            View view = View.Of(camera);
            capture.Camera = view.Record(camera.transform, width, height);
            three[0] = color.Sized(width, height);
            three[1] = depth.Sized(width, height);
            three[2] = ids.Sized(width, height);
            brush.Draw(Pass.Blockout, pieces, view, three);
            brush.Execute();
            Readbacks.Request(capture, Picture.Color, color);
            Readbacks.Request(capture, Picture.Depth, depth);
            Readbacks.Request(capture, Picture.Instances, ids);
            capture.AddChannel(Picture.Classes, Picture.Color, 3);
        }
    }
}
