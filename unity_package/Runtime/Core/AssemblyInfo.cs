using System.Runtime.CompilerServices;

[assembly: InternalsVisibleTo("Paintover.Runtime")]
[assembly: InternalsVisibleTo("Paintover.Editor")]
[assembly: InternalsVisibleTo("Paintover.MLAgents")]
[assembly: InternalsVisibleTo("Paintover.Host")]
