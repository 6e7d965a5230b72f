using UnrealBuildTool;

public class PaintoverSampleTarget : TargetRules
{
    public PaintoverSampleTarget(TargetInfo Target) : base(Target)
    {
        Type = TargetType.Game;
        DefaultBuildSettings = BuildSettingsVersion.Latest;
        IncludeOrderVersion = EngineIncludeOrderVersion.Latest;
        ExtraModuleNames.Add("PaintoverSample");
    }
}
