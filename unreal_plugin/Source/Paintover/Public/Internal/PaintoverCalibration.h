#pragma once

#include "CoreMinimal.h"

/** Draws the calibration scene in a world of its own, and has the backend judge it. */
class PAINTOVER_API FPaintoverCalibration
{
public:
    FPaintoverCalibration();
    ~FPaintoverCalibration();
    FPaintoverCalibration(const FPaintoverCalibration&) = delete;
    FPaintoverCalibration& operator=(const FPaintoverCalibration&) = delete;

    /** Call it once a frame, until it is true and has filled in the result. */
    bool Tick(bool& bOutPassed, FString& OutReport);

private:
    struct FState;
    TUniquePtr<FState> State;
};
