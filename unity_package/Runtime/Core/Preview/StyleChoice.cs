namespace Paintover.Core
{
    /// <summary>The style that the user wants, sent once they pause, since each change resets the renderer's history.</summary>
    internal sealed class StyleChoice
    {
        const double DebounceS = 0.35;
        (string Name, float? Strength, string Prompt) wanted = ("", null, "");
        double dueAt = double.PositiveInfinity;

        /// <summary>An empty name is the backend's default; no strength or prompt leaves the style's own.</summary>
        public void Set(string name, float? strength, string prompt, double now)
        {
            (name, prompt) = (name ?? "", prompt ?? "");
            if (wanted.Name == name && wanted.Strength == strength && wanted.Prompt == prompt) return;
            dueAt = wanted.Name == name ? now + DebounceS : now;
            wanted = (name, strength, prompt);
        }

        /// <summary>Sends the choice again, since a new session does not have it.</summary>
        public void Repeat() => dueAt = wanted == ("", null, "") ? double.PositiveInfinity : double.NegativeInfinity;

        /// <summary>The message to send now, or null. It always names a style, which resets what it leaves out.</summary>
        public Outgoing TakeDue(string defaultStyle, double now)
        {
            if (now < dueAt) return null;
            dueAt = double.PositiveInfinity;
            var message = new Outgoing();
            message.Header.Begin("set_style").Text("name", wanted.Name == "" ? defaultStyle : wanted.Name);
            if (wanted.Strength.HasValue) message.Header.Number("strength", wanted.Strength.Value);
            message.Header.Text("prompt", wanted.Prompt).EndObject();
            return message;
        }
    }
}
