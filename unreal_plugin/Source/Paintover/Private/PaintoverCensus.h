#pragma once

#include "CoreMinimal.h"
#include "PaintoverCore/capture.h"
#include "PaintoverCore/rules.h"
#include "UObject/ObjectKey.h"

class AActor;
class UPrimitiveComponent;
class UWorld;

/** A component that is in the world this tick. */
struct FPaintoverSighting
{
    UPrimitiveComponent* Component = nullptr;
    paintover::Label Label = paintover::Label::unlabelled;
    /** Zero for scenery. */
    uint32 EntityId = 0;
    bool bUnpainted = false;
};

/** Finds what a world holds, and gives each entity an id that lasts as long as its actor. */
class FPaintoverCensus
{
public:
    /** Recording leaves out what is tagged as finished only, and takes authored proxies even if they are hidden. */
    explicit FPaintoverCensus(bool bInForRecording) : bForRecording(bInForRecording) {}

    /** Adds the entities to the capture, with the level's name, origin and sun. */
    std::vector<FPaintoverSighting> Take(UWorld& World, paintover::Capture& Capture);

private:
    struct FPiece
    {
        TWeakObjectPtr<UPrimitiveComponent> Component;
        paintover::Role Role;
        uint32 EntityId = 0;
    };

    struct FRecord
    {
        std::vector<FPiece> Pieces;
        /** By component name, which outlives a construction script's rerun. The empty name is the whole actor. */
        std::map<std::string, uint32> Ids;
        uint32 WholeId = 0;
        std::string Group;
        int32 ComponentCount = -1;
        uint32 SeenInTurn = 0;
    };

    void Review(const AActor& Actor, const std::vector<paintover::Rule>& Rules, FRecord& Record);
    void Sight(const AActor& Actor, FRecord& Record, paintover::Capture& Capture, std::vector<FPaintoverSighting>& Out) const;

    const bool bForRecording;
    std::map<FObjectKey, FRecord> Records;
    uint32 NextId = paintover::kFirstEngineId;
    uint32 Turn = 0;
};
