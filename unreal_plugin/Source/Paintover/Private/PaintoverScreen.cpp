#include "PaintoverScreen.h"

#include "Engine/Scene.h"
#include "Engine/Texture2D.h"
#include "Internal/PaintoverPreview.h"
#include "Materials/MaterialInstanceDynamic.h"
#include "PaintoverConvert.h"
#include "PaintoverMaterials.h"
#include "SceneView.h"
#include "SceneViewExtension.h"
#include "UObject/Package.h"
#include "UObject/WeakObjectPtr.h"
#include "UnrealClient.h"

class FPaintoverScreenHook final : public FSceneViewExtensionBase
{
public:
    explicit FPaintoverScreenHook(const FAutoRegister& AutoRegister) : FSceneViewExtensionBase(AutoRegister) {}

    virtual void SetupViewFamily(FSceneViewFamily&) override {}
    virtual void BeginRenderViewFamily(FSceneViewFamily&) override {}

    // Every view comes by here: captures and editor viewports have other targets, and later players are later views.
    virtual void SetupView(FSceneViewFamily& InViewFamily, FSceneView& InView) override
    {
        if (Target && InViewFamily.RenderTarget == Target && InViewFamily.Views.Num() <= 1 && Effect.IsValid())
        {
            FPostProcessSettings PostProcess;
            PostProcess.AddBlendable(Effect.Get(), 1.0f);
            InView.OverridePostProcessSettings(PostProcess, 1.0f);
        }
    }

    const FRenderTarget* Target = nullptr;
    TWeakObjectPtr<UMaterialInstanceDynamic> Effect;
};

FPaintoverScreen::FPaintoverScreen() : Hook(FSceneViewExtensions::NewExtension<FPaintoverScreenHook>())
{
    if (UMaterialInterface* Parent = PaintoverMaterials::Screen())
    {
        Material.Reset(UMaterialInstanceDynamic::Create(Parent, GetTransientPackage()));
        Hook->Effect = Material.Get();
    }
    else
    {
        UE_LOG(LogPaintover, Warning, TEXT("%s"), *PaintoverConvert::ToEngine(PaintoverMaterials::Missing));
    }
}

FPaintoverScreen::~FPaintoverScreen()
{
    Hook->Target = nullptr;
}

void FPaintoverScreen::Show(FPaintoverPreview& Preview, const FViewport* Viewport)
{
    UTexture2D* Paint = Material.IsValid() ? Preview.GetFreshPaint() : nullptr;
    Hook->Target = Paint ? Viewport : nullptr;
    if (Hook->Target)
    {
        Material->SetTextureParameterValue(FName(TEXT("Paint")), Paint);
        Preview.NoteDrawn();
    }
}
