#include "PaintoverStudio.h"

#include "AssetCompilingManager.h"
#include "Components/PrimitiveComponent.h"
#include "Engine/GameInstance.h"
#include "Engine/World.h"
#include "EngineUtils.h"
#include "GameFramework/Actor.h"
#include "HAL/PlatformProcess.h"
#include "Misc/App.h"
#include "PaintoverCamera.h"
#include "PaintoverConvert.h"
#include "PaintoverFacts.h"
#include "PaintoverMaterials.h"

#include <algorithm>
#include <utility>

FPaintoverStudio::FPaintoverStudio(UGameInstance& InGame)
    : Game(InGame), Rig([this](paintover::Capture Done) { Drawn = std::move(Done); })
{
}

paintover::Fault FPaintoverStudio::survey(const std::string& Level, std::optional<paintover::Site>& Site)
{
    return Survey.Take(*Game.GetWorld(), Level, Site);
}

paintover::Fault FPaintoverStudio::begin_clip(const paintover::Roll& NewRoll)
{
    Roll = NewRoll;
    bOpening = true;
    bHadFixedStep = FApp::UseFixedTimeStep();
    HadStep = FApp::GetFixedDeltaTime();
    FApp::SetUseFixedTimeStep(true);
    FApp::SetFixedDeltaTime(1.0 / Roll.fps);
    Light.emplace(*Game.GetWorld());
    for (TActorIterator<AActor> It(Game.GetWorld()); It; ++It)
    {
        if (!Roll.free_play && PaintoverIsPlayer(**It))
        {
            SetHidden(**It, true);
        }
    }
    return PaintoverMaterials::Proxy() ? ChooseLook() : paintover::Fault(PaintoverMaterials::Missing);
}

void FPaintoverStudio::SetHidden(AActor& Actor, bool bHidden)
{
    WereHidden.emplace_back(&Actor, Actor.IsHidden());
    Actor.SetActorHiddenInGame(bHidden);
}

paintover::Fault FPaintoverStudio::ChooseLook()
{
    const FString Prefix = TEXT("Paintover.Look.");
    const FName Chosen(*(Prefix + PaintoverConvert::ToEngine(Roll.look)));
    bool bLevelHasLooks = false;
    bool bFound = false;
    for (TActorIterator<AActor> It(Game.GetWorld()); It && !Roll.look.empty(); ++It)
    {
        if (It->Tags.ContainsByPredicate([&Prefix](const FName& Tag) { return Tag.ToString().StartsWith(Prefix); }))
        {
            bLevelHasLooks = true;
            bFound = bFound || It->ActorHasTag(Chosen);
            SetHidden(**It, !It->ActorHasTag(Chosen));
        }
    }
    if (bFound || Roll.look.empty())
    {
        return {};
    }
    const std::string Text = "No actor has the tag Paintover.Look." + Roll.look;
    Notices.push_back(Text + ", so the level's one look is recorded.");
    return bLevelHasLooks ? Text + ". Correct the scenario's look." : std::string();
}

paintover::Fault FPaintoverStudio::spawn(const paintover::Actor& Actor)
{
    if (!Blockout.AddToCast(Actor))
    {
        return PaintoverMaterials::Missing;
    }
    return Twins[Actor.entity.id].Spawn(*Game.GetWorld(), Actor, Notices);
}

void FPaintoverStudio::remove(uint32_t Id)
{
    Blockout.RemoveFromCast(Id);
    Twins.erase(Id);
}

paintover::Fault FPaintoverStudio::show(const paintover::TickState& Tick)
{
    for (const paintover::Actor& Actor : Tick.cast)
    {
        Blockout.Pose(Actor.entity);
        Twins[Actor.entity.id].Pose(Actor, Notices);
    }
    Light->Show(*Game.GetWorld(), Tick, Notices);
    // A fixed step runs as fast as it can, which no person could play.
    if (Roll.free_play && !FApp::IsUnattended())
    {
        FPlatformProcess::Sleep(static_cast<float>(std::max(NextFrameAt - paintover::now_s(), 0.0)));
        NextFrameAt = paintover::now_s() + 1.0 / Roll.fps;
    }
    return {};
}

FPaintoverShot FPaintoverStudio::FinishedShot(const std::vector<FPaintoverSighting>& Sightings, const AActor* Viewer) const
{
    static const FName ProxyTag(TEXT("Paintover.Proxy"));
    FPaintoverShot Shot;
    Shot.World = Game.GetWorld();
    Shot.Viewer = Viewer;
    Shot.Passes = {EPaintoverPass::Target};
    if (Roll.materials)
    {
        Shot.Passes.insert(Shot.Passes.end(),
            {EPaintoverPass::TargetDepth, EPaintoverPass::Normals, EPaintoverPass::Albedo, EPaintoverPass::Surface});
    }
    for (const FPaintoverSighting& Seen : Sightings)
    {
        if (PaintoverHasTag(*Seen.Component, ProxyTag))
        {
            Shot.Hidden.Add(Seen.Component);
        }
    }
    return Shot;
}

paintover::Fault FPaintoverStudio::capture(const paintover::TickState& Tick, paintover::Capture& Take)
{
    UWorld& World = *Game.GetWorld();
    // In the editor, what is still compiling would be drawn as a grey stand-in.
    FAssetCompilingManager::Get().FinishAllCompilation();
    paintover::Capture Capture;
    Capture.size = Roll.size;
    Capture.fill_sky = true;
    FPaintoverView View;
    if (Tick.camera)
    {
        const FTransform Eye = PaintoverConvert::ToEngine(Tick.camera->pose);
        View.Location = Eye.GetLocation();
        View.Rotation = Eye.Rotator();
        View.HorizontalDegrees = Tick.camera->horizontal_deg();
        View.OrthoWidth = Tick.camera->orthographic ? Tick.camera->width_cm() : 0.0;
    }
    else if (View = PaintoverPlayerView(World); View.Size.X == 0)
    {
        return "Free play needs a player with a view. Record with Play or -game, and not with Simulate.";
    }
    View.bCut = std::exchange(bOpening, false) || View.bCut;
    PaintoverAim(View, Capture);

    const std::vector<FPaintoverSighting> Sightings = Census.Take(World, Capture);
    const std::vector<FPaintoverShot> Shots = {Blockout.Mirror(World, Sightings, Capture), FinishedShot(Sightings, View.Viewer)};
    if (paintover::Fault Fault = Rig.Draw(std::move(Capture), Shots); !Fault.empty())
    {
        return Fault;
    }
    Rig.Readback.Finish();
    Take = std::move(Drawn);
    std::sort(Notices.begin(), Notices.end());
    Take.notices.insert(Take.notices.end(), Notices.begin(), std::unique(Notices.begin(), Notices.end()));
    Notices.clear();
    return {};
}

void FPaintoverStudio::end_clip()
{
    for (auto At = WereHidden.rbegin(); At != WereHidden.rend(); ++At)
    {
        if (At->first.IsValid())
        {
            At->first->SetActorHiddenInGame(At->second);
        }
    }
    WereHidden.clear();
    Light.reset();
    FApp::SetUseFixedTimeStep(bHadFixedStep);
    FApp::SetFixedDeltaTime(HadStep);
}
