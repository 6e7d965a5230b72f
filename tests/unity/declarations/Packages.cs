// Only what the package calls, so that it compiles without Unity. Nothing here can be run.
using System;

namespace UnityEngine.InputSystem
{
    public class InputControl<T> where T : struct { public extern T ReadValue(); }

    public class Keyboard
    {
        public static extern Keyboard current { get; }
        public extern InputControl<float> wKey { get; }
        public extern InputControl<float> aKey { get; }
        public extern InputControl<float> sKey { get; }
        public extern InputControl<float> dKey { get; }
        public extern InputControl<float> spaceKey { get; }
    }

    public class Mouse
    {
        public static extern Mouse current { get; }
        public extern InputControl<Vector2> delta { get; }
        public extern InputControl<float> leftButton { get; }
    }

    public class Gamepad
    {
        public static extern Gamepad current { get; }
        public extern InputControl<Vector2> leftStick { get; }
        public extern InputControl<Vector2> rightStick { get; }
        public extern InputControl<float> buttonSouth { get; }
        public extern InputControl<float> rightTrigger { get; }
    }
}

namespace UnityEngine.Rendering
{
    public struct BitArray128 { public extern bool this[uint index] { get; set; } }
}

namespace UnityEngine.Rendering.Universal
{
    public class UniversalAdditionalCameraData : MonoBehaviour { public extern bool renderPostProcessing { get; set; } }
}

namespace UnityEngine.Rendering.HighDefinition
{
    public enum FrameSettingsField { Postprocess, Antialiasing }

    public struct FrameSettings { public extern void SetEnabled(FrameSettingsField field, bool value); }

    public struct FrameSettingsOverrideMask { public BitArray128 mask; }

    public class HDAdditionalCameraData : MonoBehaviour
    {
        public bool customRenderingSettings;
        public FrameSettingsOverrideMask renderingPathCustomFrameSettingsOverrideMask;
        public extern ref FrameSettings renderingPathCustomFrameSettings { get; }
    }
}

namespace Unity.MLAgents
{
    public class Academy { public static extern Academy Instance { get; } }
}

namespace Unity.MLAgents.SideChannels
{
    public class IncomingMessage { public extern byte[] GetRawBytes(); }

    public class OutgoingMessage : IDisposable
    {
        public extern void SetRawBytes(byte[] data);
        public extern void Dispose();
    }

    public abstract class SideChannel
    {
        public extern Guid ChannelId { get; protected set; }
        protected abstract void OnMessageReceived(IncomingMessage msg);
        protected extern void QueueMessageToSend(OutgoingMessage msg);
    }

    public static class SideChannelManager
    {
        public static extern void RegisterSideChannel(SideChannel sideChannel);
        public static extern void UnregisterSideChannel(SideChannel sideChannel);
    }
}
