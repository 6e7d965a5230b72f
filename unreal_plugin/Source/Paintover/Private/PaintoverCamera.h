#pragma once

#include "CoreMinimal.h"
#include "Internal/PaintoverView.h"
#include "PaintoverCore/capture.h"

/** What the first local player sees and presses. It has no size while there is no such player. */
FPaintoverView PaintoverPlayerView(UWorld& World);

/** Gives a capture the view's camera, cut and input. The capture's size must be set. */
void PaintoverApplyView(const FPaintoverView& View, paintover::Capture& Capture);
