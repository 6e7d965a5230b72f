using UnrealBuildTool;

public class PaintoverSample : ModuleRules
{
    public PaintoverSample(ReadOnlyTargetRules Target) : base(Target)
    {
        PCHUsage = PCHUsageMode.UseExplicitOrSharedPCHs;
        PrivateDependencyModuleNames.Add("Core");
    }
}
