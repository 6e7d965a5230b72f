#pragma once

#include "CoreMinimal.h"
#include "PaintoverCore/recording_messages.h"
#include "UObject/WeakObjectPtr.h"

class AActor;
class UDirectionalLightComponent;
class UExponentialHeightFogComponent;
class UWorld;

/** Changes a level's sun and fog for a clip, and restores them afterwards. */
class FPaintoverLight
{
public:
    static UDirectionalLightComponent* FindSun(UWorld& World);

    explicit FPaintoverLight(UWorld& World);
    ~FPaintoverLight();

    void Show(UWorld& World, const paintover::TickState& Tick, std::vector<std::string>& Notices);

private:
    void ShowFog(UWorld& World, std::optional<double> Density);
    void ShowWeather(UWorld& World, const paintover::TickState& Tick, std::vector<std::string>& Notices);

    TWeakObjectPtr<UDirectionalLightComponent> Sun;
    bool bSunChanged = false;
    FRotator OwnRotation = FRotator::ZeroRotator;
    float OwnIntensity = 0.0f;
    FLinearColor OwnColor = FLinearColor::White;
    TWeakObjectPtr<UExponentialHeightFogComponent> Fog;
    float OwnDensity = 0.0f;
    TWeakObjectPtr<AActor> AddedFog;
    std::string Weather;
    TWeakObjectPtr<AActor> WeatherActor;
};
