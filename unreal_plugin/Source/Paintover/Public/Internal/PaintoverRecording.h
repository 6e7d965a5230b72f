#pragma once

#include "CoreMinimal.h"

struct PAINTOVER_API FPaintoverRecording
{
    /** Has the next play session record. `OnDone` is called once, with the fault or an empty string. */
    static void Arm(const FString& Address, TFunction<void(const FString&)> OnDone);
    static void Disarm();
    /** True from `Arm`, or a command line with -PaintoverRecord, until the recording ends. */
    static bool IsArmed();
};
