using System.Runtime.CompilerServices;

[assembly: InternalsVisibleTo("Paintover.Editor")]
[assembly: InternalsVisibleTo("Paintover.MLAgents")]
// A build that is only recorded from names none of these types in its scenes.
[assembly: UnityEngine.Scripting.AlwaysLinkAssembly]
