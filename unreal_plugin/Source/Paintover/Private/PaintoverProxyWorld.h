#pragma once

#include "CoreMinimal.h"
#include "PaintoverCapturer.h"
#include "PaintoverCore/labels.h"
#include "PreviewScene.h"

class UDirectionalLightComponent;
class UProceduralMeshComponent;

/**
 * A world of our own, of plain shapes in plain colours. A blockout that is built here takes no light or shadow from
 * the finished level, and gives it none.
 */
class FPaintoverProxyWorld
{
public:
    /** Without a sun, shapes show their exact colours. */
    explicit FPaintoverProxyWorld(bool bInSunlit);

    /** Flat-shaded triangles with no collision, not yet in any world. Null if the material is missing. */
    static UProceduralMeshComponent* MakeMesh(
        UObject& Outer, const paintover::Triangles& Corners, const paintover::Srgb& Color, float Lit, float Glow);

    /** The world keeps it alive until it is removed. */
    UProceduralMeshComponent* Add(const paintover::Triangles& Corners, const paintover::Srgb& Color, const FTransform& At);
    void Remove(UProceduralMeshComponent* Mesh);
    void SetSun(const paintover::Vec3& TowardsSun);

    /** The blockout's passes, as yet with no stencil values. */
    FPaintoverPassSet MakePassSet() const;

private:
    const bool bSunlit;
    FPreviewScene Scene;
    UDirectionalLightComponent* Sun = nullptr;
};
