#include "PaintoverRecorder.h"

#include "Engine/GameInstance.h"
#include "Engine/World.h"
#include "HAL/PlatformMisc.h"
#include "Internal/PaintoverRecording.h"
#include "Internal/PaintoverView.h"
#include "Misc/CommandLine.h"
#include "Misc/CoreDelegates.h"
#include "Misc/Parse.h"
#include "PaintoverConvert.h"
#include "PaintoverSettings.h"
#include "PaintoverSocket.h"

namespace
{
struct FPaintoverRecordRequest
{
    FString Address;
    TFunction<void(const FString&)> OnDone;
    /** A session with several players has several game instances, and only the first records. */
    bool bTaken = false;
};

FPaintoverRecordRequest RecordRequestFromCommandLine()
{
    FPaintoverRecordRequest Asked;
    const bool bAtAddress = FParse::Value(FCommandLine::Get(), TEXT("PaintoverRecord="), Asked.Address);
    if (bAtAddress || FParse::Param(FCommandLine::Get(), TEXT("PaintoverRecord")))
    {
        // Only a forced exit is sure to keep its status.
        Asked.OnDone = [](const FString& Fault) { FPlatformMisc::RequestExitWithStatus(!Fault.IsEmpty(), Fault.IsEmpty() ? 0 : 1); };
    }
    return Asked;
}

FPaintoverRecordRequest& CurrentRecordRequest()
{
    static FPaintoverRecordRequest Current = RecordRequestFromCommandLine();
    return Current;
}
}

void FPaintoverRecording::Arm(const FString& Address, TFunction<void(const FString&)> OnDone)
{
    CurrentRecordRequest() = {Address, MoveTemp(OnDone), false};
}

void FPaintoverRecording::Disarm()
{
    CurrentRecordRequest() = FPaintoverRecordRequest();
}

bool FPaintoverRecording::IsArmed()
{
    return static_cast<bool>(CurrentRecordRequest().OnDone);
}

void UPaintoverRecorder::Initialize(FSubsystemCollectionBase& Collection)
{
    Super::Initialize(Collection);
    FPaintoverRecordRequest& Request = CurrentRecordRequest();
    if (Request.OnDone && !Request.bTaken && !GetGameInstance()->IsDedicatedServerInstance())
    {
        Request.bTaken = true;
        Address = Request.Address.IsEmpty() ? FString(TEXT("tcp://127.0.0.1:5578")) : Request.Address;
        BeginHandle = FCoreDelegates::OnBeginFrame.AddUObject(this, &UPaintoverRecorder::OnBeginFrame);
        EndHandle = FWorldDelegates::OnWorldTickEnd.AddUObject(this, &UPaintoverRecorder::OnWorldTickEnd);
    }
}

void UPaintoverRecorder::Deinitialize()
{
    if (BeginHandle.IsValid())
    {
        Finish(TEXT("Play ended before the recorder had finished. A free-play clip is kept as far as it got."));
    }
    Super::Deinitialize();
}

// No world is ticking here, so worlds may be made, and a new time step holds for this very frame.
void UPaintoverRecorder::OnBeginFrame()
{
    const UWorld* World = GetGameInstance()->GetWorld();
    if (!World || !World->HasBegunPlay())
    {
        return;
    }
    if (!Director)
    {
        const paintover::RecorderOptions Options{PaintoverConvert::ToCore(Address), PaintoverClientName(), PaintoverToken()};
        RecordingScene = std::make_unique<FPaintoverRecordingScene>(*GetGameInstance());
        Director = std::make_unique<paintover::Director>(
            Options, GetDefault<UPaintoverSettings>()->WarmUpFrames, &PaintoverOpenSocket, *RecordingScene);
    }
    constexpr double MaxWaitSeconds = 10.0;
    Director->before_tick(MaxWaitSeconds);
    for (const std::string& Notice : Director->take_notices())
    {
        UE_LOG(LogPaintover, Warning, TEXT("%s"), *PaintoverConvert::ToEngine(Notice));
    }
    if (const std::optional<paintover::Fault> Outcome = Director->outcome())
    {
        Finish(PaintoverConvert::ToEngine(*Outcome));
    }
}

void UPaintoverRecorder::OnWorldTickEnd(UWorld* World, ELevelTick, float)
{
    if (Director && World == GetGameInstance()->GetWorld())
    {
        Director->after_tick();
    }
}

void UPaintoverRecorder::Finish(const FString& Fault)
{
    FCoreDelegates::OnBeginFrame.Remove(BeginHandle);
    FWorldDelegates::OnWorldTickEnd.Remove(EndHandle);
    BeginHandle.Reset();
    Director.reset();
    RecordingScene.reset();
    UE_LOG(LogPaintover, Display, TEXT("The recording is over. %s"), *Fault);
    const TFunction<void(const FString&)> OnDone = CurrentRecordRequest().OnDone;
    FPaintoverRecording::Disarm();
    if (OnDone)
    {
        OnDone(Fault);
    }
}
