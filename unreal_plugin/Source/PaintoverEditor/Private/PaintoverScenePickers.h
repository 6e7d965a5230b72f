#pragma once

#include "CoreMinimal.h"
#include "Widgets/SCompoundWidget.h"

class FPaintoverPreview;

/** The time and weather menus of whichever preview `Shown` gives, which may be none. */
TSharedRef<SWidget> MakePaintoverScenePickers(const TFunction<TSharedPtr<FPaintoverPreview>()>& Shown);
