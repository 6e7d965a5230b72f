#pragma once

#include "CoreMinimal.h"
#include "HAL/CriticalSection.h"

class FMonitoredProcess;

/** A `paintover serve` that the editor started, and ends when it quits. */
class FPaintoverBackend
{
public:
    ~FPaintoverBackend();

    void Start();
    void Stop();
    bool IsRunning() const;
    /** The last line that it printed, which is the cause if it failed. */
    FString GetLastOutputLine() const;

private:
    void HandleOutput(const FString& Line);

    TSharedPtr<FMonitoredProcess> Process;
    mutable FCriticalSection Lock;
    FString LastOutputLine;
};
