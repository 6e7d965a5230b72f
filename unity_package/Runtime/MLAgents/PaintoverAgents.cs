using Paintover.Core;
using Unity.MLAgents;
using Unity.MLAgents.SideChannels;
using UnityEngine;

[assembly: UnityEngine.Scripting.AlwaysLinkAssembly]

namespace Paintover
{
    /// <summary>Starts a recording when `paintover agent` sends its scenario to this build over an ML-Agents side channel.</summary>
    public static class PaintoverAgents
    {
        sealed class Channel : SideChannel
        {
            public Channel() => ChannelId = AgentHandshake.Channel;

            protected override void OnMessageReceived(IncomingMessage message)
            {
                var handshake = new AgentHandshake(message.GetRawBytes());
                (Scenario, Seed) = (handshake.Scenario, handshake.Seed);
                Random.InitState(unchecked((int)handshake.Seed));
                Send(AgentHandshake.Accepted());
                Recorder.Begin(handshake.Address, attended: false, fault => Send(AgentHandshake.Finished(fault)));
            }

            void Send(byte[] json)
            {
                using var message = new OutgoingMessage();
                message.SetRawBytes(json);
                QueueMessageToSend(message);
            }
        }

        static Channel channel;

        /// <summary>The scenario as JSON, with its defaults filled in. It is null until it arrives, before the first episode.</summary>
        public static string Scenario { get; private set; }

        /// <summary>The scenario's seed. UnityEngine.Random has been seeded with it.</summary>
        public static long Seed { get; private set; }

        [RuntimeInitializeOnLoadMethod(RuntimeInitializeLoadType.AfterSceneLoad)]
        static void Listen()
        {
            if (channel != null) SideChannelManager.UnregisterSideChannel(channel);
            (channel, Scenario, Seed) = (null, null, 0);
            // Only when launched by the driver, so that ordinary training is left alone.
            if (Arguments.After("-paintover-agent") == null) return;
            SideChannelManager.RegisterSideChannel(channel = new Channel());
            // The academy connects when it is first asked for, and the first scene may have no agent to do that.
            _ = Academy.Instance;
        }
    }
}
