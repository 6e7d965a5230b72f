#include "PaintoverSubsystem.h"

#include "Engine/GameInstance.h"
#include "Engine/GameViewportClient.h"
#include "Engine/LocalPlayer.h"
#include "Engine/World.h"
#include "Internal/PaintoverPreview.h"
#include "Internal/PaintoverRecording.h"
#include "Internal/SPaintoverPicture.h"
#include "Misc/App.h"
#include "PaintoverCamera.h"
#include "PaintoverSettings.h"

void UPaintoverSubsystem::Initialize(FSubsystemCollectionBase& Collection)
{
    Super::Initialize(Collection);
    Style = GetDefault<UPaintoverSettings>()->Style;
    if (GetDefault<UPaintoverSettings>()->bPaintInPlay)
    {
        StartPainting();
    }
}

void UPaintoverSubsystem::Deinitialize()
{
    StopPainting();
    Super::Deinitialize();
}

void UPaintoverSubsystem::StartPainting()
{
    if (IsPainting() || FPaintoverRecording::IsArmed() || !FApp::CanEverRender() || GetGameInstance()->IsDedicatedServerInstance())
    {
        return;
    }
    Preview = MakeShared<FPaintoverPreview>(false);
    Preview->SetStyle(Style);
    FPaintoverPreview::InPlay() = Preview;
    TickHandle = FWorldDelegates::OnWorldTickEnd.AddUObject(this, &UPaintoverSubsystem::OnWorldTickEnd);
}

void UPaintoverSubsystem::StopPainting()
{
    FWorldDelegates::OnWorldTickEnd.Remove(TickHandle);
    ULocalPlayer* Player = GetGameInstance()->GetFirstGamePlayer();
    if (Screen.IsValid() && Player && Player->ViewportClient)
    {
        Player->ViewportClient->RemoveViewportWidgetForPlayer(Player, Screen.ToSharedRef());
    }
    Screen.Reset();
    Preview.Reset();
}

void UPaintoverSubsystem::SetStyle(const FPaintoverStyle& NewStyle)
{
    Style = NewStyle;
    if (Preview.IsValid())
    {
        Preview->SetStyle(Style);
    }
}

void UPaintoverSubsystem::SetInput(FName Control, float Value)
{
    Inputs.Remove(Control);
    if (Value != 0.0f)
    {
        Inputs.Add(Control, Value);
    }
}

FPaintoverStatus UPaintoverSubsystem::GetStatus() const
{
    return Preview.IsValid() ? Preview->GetStatus() : FPaintoverStatus();
}

void UPaintoverSubsystem::OnWorldTickEnd(UWorld* World, ELevelTick, float)
{
    if (!World || World != GetGameInstance()->GetWorld())
    {
        return;
    }
    // Loading a level empties the viewport. A player's own layer lies under all that is added to the viewport.
    ULocalPlayer* Player = GetGameInstance()->GetFirstGamePlayer();
    if (Player && Player->ViewportClient && !(Screen.IsValid() && Screen->GetParentWidget().IsValid()))
    {
        constexpr int32 UnderEverything = -100000;
        const TSharedRef<SPaintoverPicture> Picture = SNew(SPaintoverPicture, true);
        Picture->SetPreview(Preview);
        Player->ViewportClient->AddViewportWidgetForPlayer(Player, Picture, UnderEverything);
        Screen = Picture;
    }
    FPaintoverView View = PaintoverPlayerView(*World);
    View.Inputs.Append(Inputs);
    Preview->Tick(View);
}
