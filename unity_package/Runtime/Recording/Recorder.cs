using System;
using Paintover.Core;
using UnityEngine;

namespace Paintover
{
    /// <summary>Lets `paintover record` direct the running game, in the editor's Play mode or in a build.</summary>
    [AddComponentMenu(""), DefaultExecutionOrder(31000)]
    internal sealed class Recorder : MonoBehaviour
    {
        public const string Flag = "-paintover-record";
        const double UnattendedTimeoutS = 120;
        static Recorder current;
        StatusLine statusLine;
        Director director;
        RecordingScene recordingScene;
        Action<string> finished;
        double giveUpAt;
        bool ranInBackground;

        /// <param name="address">Where the recorder listens.</param>
        /// <param name="attended">If so, it waits for a recorder for as long as it takes.</param>
        /// <param name="finished">Called once, with the fault or null.</param>
        public static void Begin(string address, bool attended, Action<string> finished)
        {
            if (current != null) return;
            var recorder = current = new GameObject("Paintover recorder").AddComponent<Recorder>();
            DontDestroyOnLoad(recorder.gameObject);
            (recorder.finished, recorder.ranInBackground) = (finished, Application.runInBackground);
            recorder.giveUpAt = attended ? double.PositiveInfinity : Protocol.Now + UnattendedTimeoutS;
            Application.runInBackground = true;
            recorder.statusLine = StatusLine.On(recorder.gameObject);
            try
            {
                var hello = new Hello { Token = Protocol.Token, Compress = !new Address(address).IsLoopback };
                recorder.director = new Director(address, hello,
                    director => recorder.recordingScene = new RecordingScene(director)) { HoldsUntilRoll = !attended };
            }
            catch (PaintoverException error)
            {
                recorder.End(error.Message);
            }
        }

        [RuntimeInitializeOnLoadMethod(RuntimeInitializeLoadType.AfterSceneLoad)]
        static void BeginIfAsked()
        {
            if (!Application.isEditor && Arguments.After(Flag) is string address)
                Begin(address, attended: false, fault => Application.Quit(fault == null ? 0 : 1));
        }

        void Update() => Run(before: true);

        void LateUpdate() => Run(before: false);

        // Leaving Play or reloading the domain says bye, which keeps a free-play clip.
        void OnDisable()
        {
            if (current == this) current = null;
            Application.runInBackground = ranInBackground;
            try
            {
                director?.Dispose();
            }
            finally
            {
                recordingScene?.Dispose();
                (director, recordingScene) = (null, null);
            }
        }

        void Run(bool before)
        {
            if (director == null)
            {
                End("The scripts were reloaded, which ended the recording. Start it again.");
                return;
            }
            try
            {
                if (before) director.BeforeFrame();
                else director.AfterFrame();
            }
            catch (Exception error)
            {
                // The recorder would otherwise wait for this take for ever.
                Debug.LogException(error);
                director.Fail($"Unity failed with {error.GetType().Name}: {error.Message} Its log has the details.");
            }
            statusLine.Text = director.Status;
            if (director.Connected) giveUpAt = Math.Max(giveUpAt, Protocol.Now + UnattendedTimeoutS);
            if (director.Finished) End(director.Fault);
            else if (Protocol.Now > giveUpAt) End(director.Status);
        }

        void End(string fault)
        {
            if (fault == null) Debug.Log("Paintover: the recording is finished.");
            else Debug.LogError($"Paintover: {fault}");
            enabled = false;
            Destroy(gameObject);
            finished?.Invoke(fault);
        }
    }
}
