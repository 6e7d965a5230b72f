#pragma once

#include "CoreMinimal.h"
#include "Engine/Texture2D.h"
#include "PaintoverCore/capture.h"
#include "Styling/SlateBrush.h"
#include "UObject/StrongObjectPtr.h"

/** A picture that Slate or a material can draw. */
class FPaintoverTexture
{
public:
    /** An image without bytes leaves no picture. */
    void Show(const paintover::Image& Image, paintover::PixelSize Size);
    const FSlateBrush* GetBrush() const { return bShown ? &Brush : nullptr; }
    UTexture2D* GetTexture() const { return bShown ? Texture.Get() : nullptr; }

    static bool SavePng(const paintover::Image& Image, paintover::PixelSize Size, const FString& Path);

private:
    TStrongObjectPtr<UTexture2D> Texture;
    paintover::PixelSize TextureSize;
    FSlateBrush Brush;
    bool bShown = false;
};
