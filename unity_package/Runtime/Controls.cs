using System;
using System.Collections.Generic;
using Paintover.Core;
using UnityEngine;
#if ENABLE_INPUT_SYSTEM && PAINTOVER_INPUT_SYSTEM
using UnityEngine.InputSystem;
#endif

namespace Paintover
{
    /// <summary>The player's input that travels with a frame: the usual controls, and whatever the game sets.</summary>
    internal static class Controls
    {
        static readonly string[] Usual = { "move_x", "move_y", "look_x", "look_y", "jump", "fire" };
        static readonly Dictionary<string, float> given = new Dictionary<string, float>();

        public static void Set(string name, float value)
        {
            if (string.IsNullOrEmpty(name) || name.Length > Protocol.MaxName || !float.IsFinite(value))
                throw new ArgumentException($"'{name}' = {value} is no input. Give a name of 1 to 256 letters and a finite value.");
            if (!given.ContainsKey(name) && given.Count + Usual.Length >= Protocol.MaxInputs)
                throw new ArgumentException($"'{name}' is one input too many: a frame holds {Protocol.MaxInputs}. Reuse a name.");
            given[name] = value;
        }

        public static void Clear() => given.Clear();

        public static void Read(List<KeyValuePair<string, float>> into)
        {
            foreach (var control in given) into.Add(control);
            Span<float> values = stackalloc float[Usual.Length];
            if (!ReadDevices(values)) return;
            for (int i = 0; i < Usual.Length; i++)
                if (!given.ContainsKey(Usual[i])) into.Add(new KeyValuePair<string, float>(Usual[i], values[i]));
        }

#if ENABLE_INPUT_SYSTEM && PAINTOVER_INPUT_SYSTEM
        static bool ReadDevices(Span<float> values)
        {
            Vector2 move = Vector2.zero, look = Vector2.zero;
            float jump = 0, fire = 0;
            if (Keyboard.current is Keyboard keys)
            {
                move = new Vector2(keys.dKey.ReadValue() - keys.aKey.ReadValue(), keys.wKey.ReadValue() - keys.sKey.ReadValue());
                jump = keys.spaceKey.ReadValue();
            }
            // A tenth of a pixel is the unit of the old input manager's mouse axes.
            if (Mouse.current is Mouse mouse) (look, fire) = (mouse.delta.ReadValue() * 0.1f, mouse.leftButton.ReadValue());
            if (Gamepad.current is Gamepad pad)
            {
                (move, look) = (move + pad.leftStick.ReadValue(), look + pad.rightStick.ReadValue());
                (jump, fire) = (Mathf.Max(jump, pad.buttonSouth.ReadValue()), Mathf.Max(fire, pad.rightTrigger.ReadValue()));
            }
            (values[0], values[1], values[2], values[3], values[4], values[5]) = (move.x, move.y, look.x, look.y, jump, fire);
            return true;
        }
#elif ENABLE_LEGACY_INPUT_MANAGER
        static readonly string[] Axes = { "Horizontal", "Vertical", "Mouse X", "Mouse Y", "Jump", "Fire1" };

        static bool ReadDevices(Span<float> values)
        {
            for (int i = 0; i < Axes.Length; i++)
            {
                try
                {
                    values[i] = Axes[i] == null ? 0 : Input.GetAxisRaw(Axes[i]);
                }
                catch (ArgumentException)
                {
                    Debug.LogWarning($"Paintover: there is no input axis '{Axes[i]}'. Send {Usual[i]} with PaintoverCamera.SetInput.");
                    (Axes[i], values[i]) = (null, 0);
                }
            }
            return true;
        }
#else
        static bool ReadDevices(Span<float> values) => false;
#endif
    }
}
