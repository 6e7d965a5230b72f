using System;
using Paintover.Core;
using UnityEditor;
using UnityEditor.SceneManagement;
using UnityEngine;

namespace Paintover.Editor
{
    /// <summary>Streams the last active Scene view, quickly while anything changes and slowly at rest.</summary>
    internal sealed class SceneFollower : IDisposable
    {
        const double RestAfterS = 3, RestingIntervalS = 0.5, RelabelIntervalS = 0.5;
        readonly Action<string> notify;
        (string, float, string, PaintoverTime, PaintoverWeather) lastLook;
        Matrix4x4 lastView;
        double activeAt = Protocol.Now, sentAt, relabelledAt;
        string triedAddress;
        bool edited;

        public SceneFollower(Action<string> notify)
        {
            this.notify = notify;
            ObjectChangeEvents.changesPublished += OnEdited;
            EditorApplication.playModeStateChanged += OnPlayModeChanged;
        }

        public Previewer Previewer { get; private set; }
        public string Fault { get; private set; }
        public bool IsResting => Protocol.Now - activeAt > RestAfterS;

        public void Update(string style, float strength, string prompt, PaintoverTime time, PaintoverWeather weather, bool visible)
        {
            if (triedAddress != PaintoverSettings.Current.address) Connect();
            if (Previewer == null) return;
            Previewer.SetStyle(style, strength, prompt);
            Previewer.SetTimeAndWeather(time, weather);
            Previewer.Pump();
            SceneView view = SceneView.lastActiveSceneView;
            Camera camera = view != null ? view.camera : null;
            Fault = camera == null ? "Open a Scene view, and this window will follow it." : null;
            if (camera == null || !visible) return;

            double now = Protocol.Now;
            Matrix4x4 seen = camera.projectionMatrix * camera.transform.worldToLocalMatrix;
            var look = (style, strength, prompt, time, weather);
            if (edited || Application.isPlaying || seen != lastView || look != lastLook) activeAt = now;
            (lastView, lastLook) = (seen, look);
            // Dragging a handle is an edit in every frame, and poses are read afresh anyway.
            if (edited && now - relabelledAt > RelabelIntervalS && GUIUtility.hotControl == 0)
            {
                (edited, relabelledAt) = (false, now);
                SceneScan.Relabel();
            }
            if (IsResting && now - sentAt < RestingIntervalS) return;
            PrefabStage prefab = PrefabStageUtility.GetCurrentPrefabStage();
            Previewer.Capturer.SceneScan.Hierarchy.Only = prefab != null ? prefab.scene : default;
            if (Previewer.Send(camera, cut: false, withInput: false)) sentAt = now;
        }

        public void MarkActive() => activeAt = Protocol.Now;

        public void Dispose()
        {
            ObjectChangeEvents.changesPublished -= OnEdited;
            EditorApplication.playModeStateChanged -= OnPlayModeChanged;
            Disconnect();
        }

        void Connect()
        {
            Disconnect();
            triedAddress = PaintoverSettings.Current.address;
            try
            {
                Previewer = new Previewer(notify, keepBlockout: true);
                Previewer.Capturer.SceneScan.IsHidden = thing => SceneVisibilityManager.instance.IsHidden(thing);
            }
            catch (PaintoverException error)
            {
                Fault = error.Message;
            }
        }

        void Disconnect()
        {
            Previewer?.Dispose();
            (Previewer, triedAddress) = (null, null);
        }

        void OnEdited(ref ObjectChangeEventStream changes) => edited = true;

        // Every object that the scene scan knows is replaced, with or without a domain reload.
        void OnPlayModeChanged(PlayModeStateChange change) => Disconnect();
    }
}
