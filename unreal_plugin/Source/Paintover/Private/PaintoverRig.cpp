#include "PaintoverRig.h"

#include "Components/PrimitiveComponent.h"
#include "Engine/TextureRenderTarget2D.h"
#include "Engine/World.h"
#include "GameFramework/Actor.h"
#include "Misc/App.h"
#include "PaintoverMaterials.h"

#include <algorithm>

FPaintoverRig::FPaintoverRig(FPaintoverReadback::FSink Sink) : Readback(std::move(Sink))
{
    CleanupHandle = FWorldDelegates::OnWorldCleanup.AddLambda([this](UWorld* World, bool, bool) { Leave(World); });
}

FPaintoverRig::~FPaintoverRig()
{
    FWorldDelegates::OnWorldCleanup.Remove(CleanupHandle);
    Leave(nullptr);
}

void FPaintoverRig::Leave(const UWorld* World)
{
    for (auto At = Cameras.begin(); At != Cameras.end();)
    {
        const bool bGoes = !World || At->second->GetWorld() == World;
        if (bGoes)
        {
            At->second->DestroyComponent();
        }
        At = bGoes ? Cameras.erase(At) : std::next(At);
    }
}

bool FPaintoverRig::Prepare(const FPaintoverShot& Shot)
{
    for (const EPaintoverPass Pass : Shot.Passes)
    {
        const auto Found = Cameras.find(Pass);
        if (Found != Cameras.end() && Found->second->GetWorld() != Shot.World)
        {
            Found->second->DestroyComponent();
            Cameras.erase(Found);
        }
        if (Cameras.count(Pass) == 0)
        {
            UPaintoverPassComponent* Made = UPaintoverPassComponent::Create(Pass, *Shot.World, Shot.bFixedExposure);
            if (!Made)
            {
                return false;
            }
            Cameras[Pass].Reset(Made);
        }
    }
    return true;
}

std::string FPaintoverRig::Draw(paintover::Capture Capture, const std::vector<FPaintoverShot>& Shots)
{
    if (!FApp::CanEverRender())
    {
        return "This process cannot draw. Start it with -RenderOffscreen in place of -nullrhi.";
    }
    std::vector<FPaintoverReadback::FSource> Sources;
    for (const FPaintoverShot& Shot : Shots)
    {
        if (!Prepare(Shot))
        {
            return PaintoverMaterials::Missing;
        }
        const auto Has = [&Shot](EPaintoverPass Pass) { return std::count(Shot.Passes.begin(), Shot.Passes.end(), Pass) > 0; };
        // Proxies that are due to be rebuilt must be, or they would lose their stamps during the capture.
        Shot.World->SendAllEndOfFrameUpdates();
        if (Has(EPaintoverPass::Stencil))
        {
            Stencil.Apply(Shot.Marks);
        }
        for (const EPaintoverPass Pass : Shot.Passes)
        {
            UPaintoverPassComponent& Camera = *Cameras[Pass].Get();
            Camera.HiddenComponents = Shot.Hidden;
            if (Pass == EPaintoverPass::Color || Pass == EPaintoverPass::Depth)
            {
                Camera.HiddenComponents.Append(Shot.Unpainted);
            }
            Camera.Viewer = Shot.Viewer;
            Camera.bCuesApart = Has(EPaintoverPass::Cues);
            Camera.bCameraCutThisFrame = Capture.cut;
            Camera.Draw(Capture.camera, Capture.size);
            Sources.push_back({Camera.GetField(), Camera.GetFormat(), Camera.TextureTarget->GameThread_GetRenderTargetResource()});
        }
        Stencil.Restore();
    }
    Readback.Start(std::move(Capture), std::move(Sources));
    return {};
}
