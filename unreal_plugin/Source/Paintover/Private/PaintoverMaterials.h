// The materials that Content/Python/paintover_materials.py makes.
#pragma once

#include "CoreMinimal.h"
#include "Materials/MaterialInterface.h"

namespace PaintoverMaterials
{
inline constexpr const char* Missing =
    "Paintover's materials are missing. Open the project once in the editor, which makes them, and package again.";

inline UMaterialInterface* Load(const TCHAR* Name)
{
    const FString Path = FString::Printf(TEXT("/Paintover/Materials/%s.%s"), Name, Name);
    UMaterialInterface* Material = LoadObject<UMaterialInterface>(nullptr, *Path, nullptr, LOAD_NoWarn | LOAD_Quiet);
    if (Material)
    {
        // The editor compiles shaders on demand, and until then a stencil pass would hold colours, to be read as ids.
        Material->EnsureIsComplete();
    }
    return Material;
}

inline UMaterialInterface* Stencil() { return Load(TEXT("M_PaintoverStencil")); }
inline UMaterialInterface* Surface() { return Load(TEXT("M_PaintoverSurface")); }
inline UMaterialInterface* Proxy() { return Load(TEXT("M_PaintoverProxy")); }
inline UMaterialInterface* Screen() { return Load(TEXT("M_PaintoverScreen")); }
}
