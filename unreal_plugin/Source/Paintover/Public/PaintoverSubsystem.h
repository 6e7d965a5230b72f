#pragma once

#include "CoreMinimal.h"
#include "Engine/EngineBaseTypes.h"
#include "PaintoverTypes.h"
#include "Subsystems/GameInstanceSubsystem.h"
#include "PaintoverSubsystem.generated.h"

class FPaintoverPreview;
class FPaintoverScreen;
class UWorld;

/** Paints the first player's view, under the HUD. While there is no paint, the game shows as it is. */
UCLASS(BlueprintType)
class PAINTOVER_API UPaintoverSubsystem : public UGameInstanceSubsystem
{
    GENERATED_BODY()

public:
    UFUNCTION(BlueprintCallable, Category = "Paintover")
    void StartPainting();

    UFUNCTION(BlueprintCallable, Category = "Paintover")
    void StopPainting();

    UFUNCTION(BlueprintPure, Category = "Paintover")
    bool IsPainting() const { return Preview.IsValid(); }

    UFUNCTION(BlueprintCallable, Category = "Paintover")
    void SetStyle(const FPaintoverStyle& NewStyle);

    /** Changes the paint, and not the level's lights. */
    UFUNCTION(BlueprintCallable, Category = "Paintover")
    void SetTimeOfDay(EPaintoverTime NewTime);

    /** Changes the paint, and not the level's fog or effects. */
    UFUNCTION(BlueprintCallable, Category = "Paintover")
    void SetWeather(EPaintoverWeather NewWeather);

    /** Sends a value of the game's own with every frame. Zero removes it. While "attack" is 1, the player is painted attacking. */
    UFUNCTION(BlueprintCallable, Category = "Paintover")
    void SetInput(FName Control, float Value);

    UFUNCTION(BlueprintPure, Category = "Paintover")
    FPaintoverStatus GetStatus() const;

    virtual void Initialize(FSubsystemCollectionBase& Collection) override;
    virtual void Deinitialize() override;

private:
    void OnWorldTickEnd(UWorld* World, ELevelTick TickType, float DeltaSeconds);

    TSharedPtr<FPaintoverPreview> Preview;
    TSharedPtr<FPaintoverScreen> Screen;
    FDelegateHandle TickHandle;
    FPaintoverStyle Style;
    EPaintoverTime TimeOfDay = EPaintoverTime::Day;
    EPaintoverWeather Weather = EPaintoverWeather::Clear;
    TMap<FName, float> Inputs;
};
