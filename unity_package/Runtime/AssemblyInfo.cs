using System.Runtime.CompilerServices;

[assembly: InternalsVisibleTo("Paintover.Editor")]
[assembly: InternalsVisibleTo("Paintover.MLAgents")]
// A build made only for recording has none of these types in its scenes, so the linker would strip them.
[assembly: UnityEngine.Scripting.AlwaysLinkAssembly]
