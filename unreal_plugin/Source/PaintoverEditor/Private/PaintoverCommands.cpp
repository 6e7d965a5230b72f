#include "PaintoverCommands.h"

#include "Editor.h"
#include "Editor/EditorPerformanceSettings.h"
#include "HAL/PlatformMisc.h"
#include "Internal/PaintoverRecording.h"
#include "Internal/PaintoverView.h"
#include "Misc/App.h"
#include "Misc/MessageDialog.h"
#include "PlayInEditorDataTypes.h"

FPaintoverCommands::FPaintoverCommands()
{
    TickHandle = FTSTicker::GetCoreTicker().AddTicker(FTickerDelegate::CreateLambda([this](float)
    {
        Advance();
        return true;
    }));
}

FPaintoverCommands::~FPaintoverCommands()
{
    FTSTicker::GetCoreTicker().RemoveTicker(TickHandle);
    FPaintoverRecording::Disarm();
}

void FPaintoverCommands::Calibrate()
{
    Calibration = MakeUnique<FPaintoverCalibration>();
}

void FPaintoverCommands::Record(const FString& Address)
{
    if (bRecording || GEditor->IsPlaySessionInProgress())
    {
        ReportResult(false, TEXT("A recording starts a play session of its own. Stop the one that is running."));
        return;
    }
    bRecording = true;
    // The recorder's terminal takes the focus, and the editor would then draw three frames a second.
    UEditorPerformanceSettings* Performance = GetMutableDefault<UEditorPerformanceSettings>();
    bWasThrottled = Performance->bThrottleCPUWhenNotForeground != 0;
    Performance->bThrottleCPUWhenNotForeground = false;
    FPaintoverRecording::Arm(Address, [this](const FString& Fault) { RecordingOutcome = Fault; });
    GEditor->RequestPlaySession(FRequestPlaySessionParams());
}

void FPaintoverCommands::Advance()
{
    bool bPassed = false;
    FString Report;
    if (Calibration.IsValid() && Calibration->Tick(bPassed, Report))
    {
        Calibration.Reset();
        ReportResult(bPassed, FString(bPassed ? TEXT("Calibration passed.\n\n") : TEXT("Calibration failed.\n\n")) + Report);
    }
    if (bRecording && !GEditor->IsPlaySessionInProgress())
    {
        EndRecording(RecordingOutcome.Get(FString(TEXT("Play did not start. The output log says why."))));
    }
    else if (RecordingOutcome.IsSet())
    {
        GEditor->RequestEndPlayMap();
    }
}

void FPaintoverCommands::EndRecording(const FString& Fault)
{
    const FString Text = Fault.IsEmpty() ? FString(TEXT("The recording is done.")) : Fault;
    const bool bSucceeded = Fault.IsEmpty();
    bRecording = false;
    RecordingOutcome.Reset();
    FPaintoverRecording::Disarm();
    GetMutableDefault<UEditorPerformanceSettings>()->bThrottleCPUWhenNotForeground = bWasThrottled;
    ReportResult(bSucceeded, Text);
}

void FPaintoverCommands::ReportResult(bool bSucceeded, const FString& Text)
{
    UE_LOG(LogPaintover, Display, TEXT("%s"), *Text);
    if (FApp::IsUnattended())
    {
        FPlatformMisc::RequestExitWithStatus(!bSucceeded, bSucceeded ? 0 : 1);  // Only a forced exit is sure to keep its status.
    }
    else
    {
        FMessageDialog::Open(EAppMsgType::Ok, FText::FromString(Text));
    }
}
