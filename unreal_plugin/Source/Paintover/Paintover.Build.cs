using UnrealBuildTool;

public class Paintover : ModuleRules
{
    public Paintover(ReadOnlyTargetRules Target) : base(Target)
    {
        PCHUsage = PCHUsageMode.UseExplicitOrSharedPCHs;
        PublicDependencyModuleNames.AddRange(new[] { "Core", "CoreUObject", "DeveloperSettings", "Engine", "SlateCore" });
        PrivateDependencyModuleNames.AddRange(new[]
        {
            "ImageCore", "InputCore", "Landscape", "PhysicsCore", "ProceduralMeshComponent", "RenderCore", "RHI", "Slate",
            "Sockets",
        });
    }
}
