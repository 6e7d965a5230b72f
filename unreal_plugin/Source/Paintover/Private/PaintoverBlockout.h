#pragma once

#include "CoreMinimal.h"
#include "PaintoverCensus.h"
#include "PaintoverCore/script.h"
#include "PaintoverCore/slots.h"
#include "PaintoverStage.h"

/** The grey twin of a level, with a proxy for each of its entities and each of the cast. */
class FPaintoverBlockout
{
public:
    /** The level's static proxy geometry, by class. */
    static std::map<paintover::Label, paintover::Triangles> SceneryOf(UWorld& World, const std::vector<FPaintoverSighting>& Sightings);

    /** False if the material is missing. */
    bool AddToCast(const paintover::Actor& Actor);
    void RemoveFromCast(uint32 Id);
    void Pose(const paintover::Entity& Entity);

    /** Brings the twin up to date with the level, adds the cast to the capture as it stands, and gives out slots. */
    FPaintoverShot Mirror(UWorld& World, const std::vector<FPaintoverSighting>& Sightings, paintover::Capture& Capture);

private:
    struct FProxy
    {
        UProceduralMeshComponent* Mesh = nullptr;
        paintover::Entity Entity;
    };

    void MirrorScenery(UWorld& World, const std::vector<FPaintoverSighting>& Sightings);
    void MirrorMovers(const std::vector<FPaintoverSighting>& Sightings, const std::vector<paintover::Entity>& Entities);

    FPaintoverStage Stage{true};
    paintover::SlotTable Slots;
    std::map<uint32, FProxy> Players;
    std::map<uint32, FProxy> Movers;
    std::map<paintover::Label, UProceduralMeshComponent*> Scenery;
    /** Changes when static geometry comes, goes or moves, as it does when a level streams. */
    std::optional<uint64> SceneryHash;
};
