#include "PaintoverProxyWorld.h"

#include "Components/DirectionalLightComponent.h"
#include "Engine/World.h"
#include "Materials/MaterialInstanceDynamic.h"
#include "PaintoverConvert.h"
#include "PaintoverCore/shapes.h"
#include "PaintoverMaterials.h"
#include "ProceduralMeshComponent.h"
#include "UObject/Package.h"

FPaintoverProxyWorld::FPaintoverProxyWorld(bool bInSunlit)
    : bSunlit(bInSunlit)
    , Scene(FPreviewScene::ConstructionValues().SetCreateDefaultLighting(false).SetTransactional(false).SetEditor(GIsEditor))
{
    if (bSunlit)
    {
        Sun = NewObject<UDirectionalLightComponent>(GetTransientPackage(), NAME_None, RF_Transient);
        Sun->SetMobility(EComponentMobility::Movable);
        Sun->SetIntensity(static_cast<float>(paintover::kPi));  // At an exposure of 1, white that faces it is white.
        Scene.AddComponent(Sun, FTransform::Identity);
    }
}

UProceduralMeshComponent* FPaintoverProxyWorld::MakeMesh(
    UObject& Outer, const paintover::Triangles& Corners, const paintover::Srgb& Color, float Lit, float Glow)
{
    UMaterialInterface* Parent = PaintoverMaterials::Proxy();
    if (!Parent)
    {
        return nullptr;
    }
    TArray<FVector> Positions;
    TArray<FVector> Normals;
    TArray<int32> Indices;
    for (size_t At = 0; At < Corners.size(); ++At)
    {
        const size_t First = At - At % 3;
        Indices.Add(Positions.Add(PaintoverConvert::ToEngine(Corners[At])));
        Normals.Add(PaintoverConvert::ToEngine(paintover::front_of(Corners[First], Corners[First + 1], Corners[First + 2])));
    }
    UProceduralMeshComponent* Mesh = NewObject<UProceduralMeshComponent>(&Outer, NAME_None, RF_Transient);
    Mesh->SetMobility(EComponentMobility::Movable);
    Mesh->SetCollisionEnabled(ECollisionEnabled::NoCollision);
    Mesh->CreateMeshSection(0, Positions, Indices, Normals, TArray<FVector2D>(), TArray<FColor>(), TArray<FProcMeshTangent>(), false);
    UMaterialInstanceDynamic* Material = UMaterialInstanceDynamic::Create(Parent, Mesh);
    const FLinearColor Linear = FLinearColor::FromSRGBColor(FColor(Color[0], Color[1], Color[2]));
    Material->SetVectorParameterValue(FName(TEXT("Lit")), Linear * Lit);
    Material->SetVectorParameterValue(FName(TEXT("Glow")), Linear * Glow);
    Mesh->SetMaterial(0, Material);
    return Mesh;
}

UProceduralMeshComponent* FPaintoverProxyWorld::Add(const paintover::Triangles& Corners, const paintover::Srgb& Color, const FTransform& At)
{
    // The glow stands in for the sky's light.
    UProceduralMeshComponent* Mesh = MakeMesh(*GetTransientPackage(), Corners, Color, bSunlit ? 0.7f : 0.0f, bSunlit ? 0.4f : 1.0f);
    if (Mesh)
    {
        Scene.AddComponent(Mesh, At);
    }
    return Mesh;
}

void FPaintoverProxyWorld::Remove(UProceduralMeshComponent* Mesh)
{
    if (Mesh)
    {
        Scene.RemoveComponent(Mesh);
    }
}

void FPaintoverProxyWorld::SetSun(const paintover::Vec3& TowardsSun)
{
    Sun->SetWorldRotation((-PaintoverConvert::ToEngine(TowardsSun)).Rotation());
}

FPaintoverPassSet FPaintoverProxyWorld::MakePassSet() const
{
    FPaintoverPassSet PassSet;
    PassSet.World = Scene.GetWorld();
    PassSet.Passes = {EPaintoverPass::Color, EPaintoverPass::Depth, EPaintoverPass::Stencil};
    PassSet.bFixedExposure = true;
    return PassSet;
}
