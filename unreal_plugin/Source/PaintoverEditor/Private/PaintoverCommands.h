#pragma once

#include "CoreMinimal.h"
#include "Containers/Ticker.h"
#include "Internal/PaintoverCalibration.h"

/** What the menu and the console can start. In an unattended editor, each ends by quitting with its result. */
class FPaintoverCommands
{
public:
    FPaintoverCommands();
    ~FPaintoverCommands();

    void Calibrate();
    /** Plays the open level for a recorder. An empty address is the default one. */
    void Record(const FString& Address);

private:
    void Advance();
    void EndRecording(const FString& Fault);
    void ReportResult(bool bSucceeded, const FString& Text);

    TUniquePtr<FPaintoverCalibration> Calibration;
    FTSTicker::FDelegateHandle TickHandle;
    bool bRecording = false;
    bool bWasThrottled = false;
    TOptional<FString> RecordingOutcome;
};
