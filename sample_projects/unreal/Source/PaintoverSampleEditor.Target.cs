using UnrealBuildTool;

public class PaintoverSampleEditorTarget : TargetRules
{
    public PaintoverSampleEditorTarget(TargetInfo Target) : base(Target)
    {
        Type = TargetType.Editor;
        DefaultBuildSettings = BuildSettingsVersion.Latest;
        IncludeOrderVersion = EngineIncludeOrderVersion.Latest;
        ExtraModuleNames.Add("PaintoverSample");
    }
}
