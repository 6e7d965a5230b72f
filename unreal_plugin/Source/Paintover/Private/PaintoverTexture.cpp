#include "PaintoverTexture.h"

#include "ImageCore.h"
#include "ImageUtils.h"
#include "RHITypes.h"

void FPaintoverTexture::Show(const paintover::Image& Image, paintover::PixelSize Size)
{
    bShown = false;
    if (!Image.holds(Size))
    {
        return;
    }
    if (!Texture.IsValid() || !(TextureSize == Size))
    {
        Texture.Reset(UTexture2D::CreateTransient(Size.width, Size.height, PF_B8G8R8A8));
        TextureSize = Size;
        Brush.SetResourceObject(Texture.Get());
        if (!Texture.IsValid())
        {
            return;
        }
        // Stretched and wrapping, each edge would blend with the opposite one.
        Texture->AddressX = TA_Clamp;
        Texture->AddressY = TA_Clamp;
        Texture->UpdateResource();
    }
    // The render thread reads the region and the pixels later, so the clean-up function owns both.
    const auto Region = std::make_shared<FUpdateTextureRegion2D>(
        0u, 0u, 0, 0, static_cast<uint32>(Size.width), static_cast<uint32>(Size.height));
    Texture->UpdateTextureRegions(0, 1, Region.get(), static_cast<uint32>(Image.row_pitch), 4,
        const_cast<uint8*>(Image.row(0)), [Region, Pixels = Image.bytes](uint8*, const FUpdateTextureRegion2D*) {});
    bShown = true;
}

bool FPaintoverTexture::SavePng(const paintover::Image& Image, paintover::PixelSize Size, const FString& Path)
{
    std::vector<FColor> Pixels;
    Pixels.reserve(Size.count());
    for (int32 Row = 0; Row < Size.height; ++Row)
    {
        for (const uint8 *Pixel = Image.row(Row), *End = Pixel + 4 * Size.width; Pixel < End; Pixel += 4)
        {
            Pixels.push_back(FColor(Pixel[paintover::kBgraRed], Pixel[paintover::kBgraGreen], Pixel[paintover::kBgraBlue]));
        }
    }
    return FImageUtils::SaveImageByExtension(*Path, FImageView(Pixels.data(), Size.width, Size.height));
}
