#pragma once

#include "CoreMinimal.h"
#include "UObject/StrongObjectPtr.h"

class FPaintoverPreview;
class FPaintoverScreenHook;
class FViewport;
class UMaterialInstanceDynamic;

/**
 * Puts the paint in the first player's view as its last post-process effect. The canvas HUD and all widgets are drawn
 * after that, whereas even the lowest widget would cover the canvas.
 */
class FPaintoverScreen
{
public:
    FPaintoverScreen();
    ~FPaintoverScreen();

    /** Call it once a frame, before the viewport draws. Without fresh paint, the game shows. */
    void Show(FPaintoverPreview& Preview, const FViewport* Viewport);

private:
    // Not in the hook, which the render thread may be the last to let go of.
    TStrongObjectPtr<UMaterialInstanceDynamic> Material;
    TSharedPtr<FPaintoverScreenHook> Hook;
};
