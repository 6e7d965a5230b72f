#include "PaintoverSurvey.h"

#include "Components/SplineComponent.h"
#include "Engine/TargetPoint.h"
#include "Engine/World.h"
#include "EngineUtils.h"
#include "GameFramework/Actor.h"
#include "GameFramework/PlayerStart.h"
#include "Kismet/GameplayStatics.h"
#include "Misc/PackageName.h"
#include "PaintoverBlockout.h"
#include "PaintoverConvert.h"
#include "UObject/Package.h"

namespace
{
paintover::Spline Sampled(const USplineComponent& Line, const std::string& Name)
{
    constexpr float StepCm = 50.0f;
    const float Length = Line.GetSplineLength();
    const int32 Steps = FMath::Clamp(static_cast<int32>(Length / StepCm), 3, 4096);
    paintover::Spline Spline{Name, {}, Line.IsClosedLoop()};
    for (int32 Step = 0; Step < Steps + (Spline.closed ? 0 : 1); ++Step)
    {
        const float Distance = Length * static_cast<float>(Step) / static_cast<float>(Steps);
        Spline.points.push_back(PaintoverConvert::ToCore(Line.GetLocationAtDistanceAlongSpline(Distance, ESplineCoordinateSpace::World)));
    }
    return Spline;
}

paintover::Site SiteOf(UWorld& World)
{
    World.FlushLevelStreaming();
    paintover::Capture LevelInfo;
    const std::vector<FPaintoverScannedComponent> Scanned = FPaintoverSceneScan(true).Scan(World, LevelInfo);
    paintover::Site Site;
    Site.level = LevelInfo.level;
    for (const auto& Part : FPaintoverBlockout::StaticGeometryOf(World, Scanned))
    {
        Site.solids.insert(Site.solids.end(), Part.second.begin(), Part.second.end());
    }
    for (TActorIterator<AActor> It(&World); It; ++It)
    {
        const std::string Name = PaintoverConvert::ToCore(It->GetActorNameOrLabel());
        if (Cast<ATargetPoint>(*It) || Cast<APlayerStart>(*It))
        {
            Site.markers.push_back({Name, PaintoverConvert::ToCore(It->GetActorLocation())});
        }
        if (const USplineComponent* Line = It->FindComponentByClass<USplineComponent>())
        {
            Site.splines.push_back(Sampled(*Line, Name));
        }
    }
    return Site;
}
}

paintover::Fault FPaintoverSurvey::Run(UWorld& World, const std::string& Level, std::optional<paintover::Site>& Site)
{
    const FString Wanted = PaintoverConvert::ToEngine(Level);
    const FString Open = UWorld::RemovePIEPrefix(World.GetOutermost()->GetName());
    if (Level.empty() || Wanted == Open || Wanted == FPackageName::GetShortName(Open))
    {
        bTravelling = false;
        Site = SiteOf(World);
        return {};
    }
    if (bTravelling)
    {
        // A load blocks the game thread, so a world that is still here after this long means that the load failed.
        constexpr double MaxWaitSeconds = 60.0;
        const bool bWaiting = PreviousWorld.Get() == &World && paintover::now_s() - TravelStartedAt < MaxWaitSeconds;
        return bWaiting ? std::string() : "The level " + Level + " did not open. The engine's log says why.";
    }
    FString Package;
    if (!FPackageName::SearchForPackageOnDisk(Wanted, &Package))
    {
        return "There is no level " + Level + ". Give its path, such as /Game/Maps/Blockout.";
    }
    bTravelling = true;
    PreviousWorld = &World;
    TravelStartedAt = paintover::now_s();
    UGameplayStatics::OpenLevel(&World, FName(*Package));
    return {};
}
