#include "PaintoverRecordingScene.h"

#include "AssetCompilingManager.h"
#include "Components/PrimitiveComponent.h"
#include "Engine/GameInstance.h"
#include "Engine/World.h"
#include "EngineUtils.h"
#include "GameFramework/Actor.h"
#include "HAL/PlatformProcess.h"
#include "Misc/App.h"
#include "PaintoverCamera.h"
#include "PaintoverComponentInfo.h"
#include "PaintoverConvert.h"
#include "PaintoverMaterials.h"

#include <algorithm>
#include <utility>

FPaintoverRecordingScene::FPaintoverRecordingScene(UGameInstance& InGame)
    : Game(InGame), Capturer([this](paintover::Capture Done) { Drawn = std::move(Done); })
{
}

paintover::Fault FPaintoverRecordingScene::survey(const std::string& Level, std::optional<paintover::Site>& Site)
{
    return Survey.Run(*Game.GetWorld(), Level, Site);
}

paintover::Fault FPaintoverRecordingScene::begin_clip(const paintover::Roll& NewRoll)
{
    Roll = NewRoll;
    bFirstFrame = true;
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

void FPaintoverRecordingScene::SetHidden(AActor& Actor, bool bHidden)
{
    WereHidden.emplace_back(&Actor, Actor.IsHidden());
    Actor.SetActorHiddenInGame(bHidden);
}

paintover::Fault FPaintoverRecordingScene::ChooseLook()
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

paintover::Fault FPaintoverRecordingScene::spawn(const paintover::Actor& Actor)
{
    if (!Blockout.AddActor(Actor))
    {
        return PaintoverMaterials::Missing;
    }
    return SpawnedActors[Actor.entity.id].Spawn(*Game.GetWorld(), Actor, Notices);
}

void FPaintoverRecordingScene::remove(uint32_t Id)
{
    Blockout.RemoveActor(Id);
    SpawnedActors.erase(Id);
}

paintover::Fault FPaintoverRecordingScene::show(const paintover::TickState& Tick)
{
    for (const paintover::Actor& Actor : Tick.cast)
    {
        Blockout.Pose(Actor.entity);
        SpawnedActors[Actor.entity.id].Pose(Actor, Notices);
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

FPaintoverPassSet FPaintoverRecordingScene::FinishedPassSet(
    const std::vector<FPaintoverScannedComponent>& Scanned, const AActor* Viewer) const
{
    static const FName ProxyTag(TEXT("Paintover.Proxy"));
    FPaintoverPassSet PassSet;
    PassSet.World = Game.GetWorld();
    PassSet.Viewer = Viewer;
    PassSet.Passes = {EPaintoverPass::Target};
    if (Roll.materials)
    {
        PassSet.Passes.insert(PassSet.Passes.end(),
            {EPaintoverPass::TargetDepth, EPaintoverPass::Normals, EPaintoverPass::Albedo, EPaintoverPass::Surface});
    }
    for (const FPaintoverScannedComponent& Item : Scanned)
    {
        if (PaintoverHasTag(*Item.Component, ProxyTag))
        {
            PassSet.Hidden.Add(Item.Component);
        }
    }
    return PassSet;
}

paintover::Fault FPaintoverRecordingScene::capture(const paintover::TickState& Tick, paintover::Capture& Take)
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
    View.bCut = std::exchange(bFirstFrame, false) || View.bCut;
    PaintoverApplyView(View, Capture);

    const std::vector<FPaintoverScannedComponent> Scanned = SceneScan.Scan(World, Capture);
    const std::vector<FPaintoverPassSet> PassSets = {Blockout.Mirror(World, Scanned, Capture), FinishedPassSet(Scanned, View.Viewer)};
    if (paintover::Fault Fault = Capturer.Draw(std::move(Capture), PassSets); !Fault.empty())
    {
        return Fault;
    }
    Capturer.Readback.Finish();
    Take = std::move(Drawn);
    std::sort(Notices.begin(), Notices.end());
    Take.notices.insert(Take.notices.end(), Notices.begin(), std::unique(Notices.begin(), Notices.end()));
    Notices.clear();
    return {};
}

void FPaintoverRecordingScene::end_clip()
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
