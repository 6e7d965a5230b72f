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

    /** Sends a value of the game's own with every frame, beside the keys and axes. Zero removes it. */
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
    TMap<FName, float> Inputs;
};
