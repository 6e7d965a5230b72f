#pragma once

#include "CoreMinimal.h"
#include "PaintoverCore/director.h"
#include "UObject/WeakObjectPtr.h"

class UWorld;

/** Opens the level that a recorder asks for, and describes it. */
class FPaintoverSurvey
{
public:
    /** Leaves the site empty while the level loads. */
    paintover::Fault Run(UWorld& World, const std::string& Level, std::optional<paintover::Site>& Site);

private:
    bool bTravelling = false;
    TWeakObjectPtr<UWorld> PreviousWorld;
    double TravelStartedAt = 0.0;
};
