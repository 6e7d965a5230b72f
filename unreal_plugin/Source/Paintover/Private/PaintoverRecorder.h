#pragma once

#include "CoreMinimal.h"
#include "Engine/EngineBaseTypes.h"
#include "PaintoverRecordingScene.h"
#include "Subsystems/GameInstanceSubsystem.h"
#include "PaintoverRecorder.generated.h"

/** Runs a director beside the engine's loop, from the start of play until the recorder is done. */
UCLASS(NotBlueprintType)
class UPaintoverRecorder : public UGameInstanceSubsystem
{
    GENERATED_BODY()

public:
    virtual void Initialize(FSubsystemCollectionBase& Collection) override;
    virtual void Deinitialize() override;

private:
    void OnBeginFrame();
    void OnWorldTickEnd(UWorld* World, ELevelTick TickType, float DeltaSeconds);
    void Finish(const FString& Fault);

    FString Address;
    std::unique_ptr<FPaintoverRecordingScene> RecordingScene;
    std::unique_ptr<paintover::Director> Director;
    FDelegateHandle BeginHandle;
    FDelegateHandle EndHandle;
};
