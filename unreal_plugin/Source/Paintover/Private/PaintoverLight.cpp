#include "PaintoverLight.h"

#include "Components/DirectionalLightComponent.h"
#include "Components/ExponentialHeightFogComponent.h"
#include "Engine/DirectionalLight.h"
#include "Engine/ExponentialHeightFog.h"
#include "Engine/World.h"
#include "EngineUtils.h"
#include "GameFramework/Actor.h"
#include "PaintoverConvert.h"
#include "PaintoverCore/weather.h"
#include "PaintoverSpawnedActor.h"

UDirectionalLightComponent* FPaintoverLight::FindSun(UWorld& World)
{
    UDirectionalLightComponent* Brightest = nullptr;
    for (TActorIterator<ADirectionalLight> It(&World); It; ++It)
    {
        UDirectionalLightComponent* Light = It->FindComponentByClass<UDirectionalLightComponent>();
        if (Light && (!Brightest || Light->Intensity > Brightest->Intensity))
        {
            Brightest = Light;
        }
    }
    return Brightest;
}

FPaintoverLight::FPaintoverLight(UWorld& World) : Sun(FindSun(World))
{
    if (Sun.IsValid())
    {
        OwnRotation = Sun->GetComponentRotation();
        OwnIntensity = Sun->Intensity;
        OwnColor = Sun->GetLightColor();
    }
    for (TActorIterator<AExponentialHeightFog> It(&World); It && !Fog.IsValid(); ++It)
    {
        Fog = It->GetComponent();
        OwnDensity = Fog.IsValid() ? Fog->FogDensity : 0.0f;
    }
}

FPaintoverLight::~FPaintoverLight()
{
    if (Sun.IsValid() && bSunChanged)
    {
        Sun->SetWorldRotation(OwnRotation);
        Sun->SetIntensity(OwnIntensity);
        Sun->SetLightColor(OwnColor);
    }
    if (Fog.IsValid())
    {
        Fog->SetFogDensity(OwnDensity);
    }
    for (AActor* Added : {AddedFog.Get(), WeatherActor.Get()})
    {
        if (Added)
        {
            Added->Destroy();
        }
    }
}

void FPaintoverLight::Show(UWorld& World, const paintover::TickState& Tick, std::vector<std::string>& Notices)
{
    const paintover::Daylight Light = paintover::daylight_of(Tick);
    if (Tick.sun_direction || !Tick.weather.empty() || bSunChanged)
    {
        if (Sun.IsValid() && Sun->Mobility == EComponentMobility::Movable)
        {
            const auto Share = [](double Value) { return static_cast<float>(Value); };
            bSunChanged = true;
            Sun->SetWorldRotation(Tick.sun_direction ? (-PaintoverConvert::ToEngine(*Tick.sun_direction)).Rotation() : OwnRotation);
            Sun->SetIntensity(OwnIntensity * Share(Light.sun));
            Sun->SetLightColor(OwnColor * FLinearColor(Share(Light.tint.x), Share(Light.tint.y), Share(Light.tint.z)));
        }
        else
        {
            Notices.push_back("The hour and the weather leave the sun as it is. Give the level a movable directional light.");
        }
    }
    ShowFog(World, Light.fog_density);
    ShowWeather(World, Tick, Notices);
}

void FPaintoverLight::ShowFog(UWorld& World, std::optional<double> Density)
{
    if (Density && !Fog.IsValid())
    {
        AddedFog = FPaintoverSpawnedActor::SpawnFinishedOnly(World, AExponentialHeightFog::StaticClass());
        Fog = AddedFog.IsValid() ? AddedFog->FindComponentByClass<UExponentialHeightFogComponent>() : nullptr;
    }
    if (Fog.IsValid())
    {
        Fog->SetFogDensity(Density ? static_cast<float>(*Density) : OwnDensity);
    }
}

void FPaintoverLight::ShowWeather(UWorld& World, const paintover::TickState& Tick, std::vector<std::string>& Notices)
{
    if (Tick.weather != Weather)
    {
        Weather = Tick.weather;
        if (WeatherActor.IsValid())
        {
            WeatherActor->Destroy();
        }
        WeatherActor = FPaintoverSpawnedActor::SpawnFinishedOnly(World, Cast<UClass>(FPaintoverSpawnedActor::FindAsset(Weather)));
        if (!WeatherActor.IsValid() && (Weather == "rain" || Weather == "snow"))
        {
            Notices.push_back("The " + Weather + " is only haze. Name an actor Blueprint " + Weather + " under Paintover > Assets.");
        }
    }
    if (WeatherActor.IsValid() && Tick.camera)
    {
        WeatherActor->SetActorLocation(PaintoverConvert::ToEngine(Tick.camera->pose.position));
    }
}
