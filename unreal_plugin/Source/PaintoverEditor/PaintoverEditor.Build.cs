using UnrealBuildTool;

public class PaintoverEditor : ModuleRules
{
    public PaintoverEditor(ReadOnlyTargetRules Target) : base(Target)
    {
        PCHUsage = PCHUsageMode.UseExplicitOrSharedPCHs;
        PrivateDependencyModuleNames.AddRange(new[]
        {
            "Core", "CoreUObject", "DeveloperSettings", "Engine", "InputCore", "Paintover", "Slate", "SlateCore", "ToolMenus",
            "UnrealEd",
        });
    }
}
