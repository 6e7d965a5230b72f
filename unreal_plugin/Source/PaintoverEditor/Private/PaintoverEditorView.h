#pragma once

#include "CoreMinimal.h"
#include "Internal/PaintoverView.h"

/** The perspective viewport that the designer last used. It has no world if there is none. */
FPaintoverView PaintoverEditorView();
