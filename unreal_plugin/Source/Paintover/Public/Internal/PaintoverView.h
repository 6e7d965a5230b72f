// What is under Internal/ is shared with the editor module alone, and may change in any release.
#pragma once

#include "CoreMinimal.h"

class AActor;
class UWorld;

PAINTOVER_API DECLARE_LOG_CATEGORY_EXTERN(LogPaintover, Log, All);

/** A view to capture. Its pointers are valid only during the call that takes it. */
struct FPaintoverView
{
    UWorld* World = nullptr;
    FVector Location = FVector::ZeroVector;
    FRotator Rotation = FRotator::ZeroRotator;
    FIntPoint Size = FIntPoint(0, 0);
    double HorizontalDegrees = 90.0;
    /** Above zero for an orthographic camera. */
    double OrthoWidth = 0.0;
    bool bCut = false;
    /** Decides which owner-only meshes show, such as first-person arms. */
    const AActor* Viewer = nullptr;
    TMap<FName, float> Inputs;
};
