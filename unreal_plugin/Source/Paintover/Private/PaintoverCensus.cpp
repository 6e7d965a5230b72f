#include "PaintoverCensus.h"

#include "Components/CapsuleComponent.h"
#include "Components/DirectionalLightComponent.h"
#include "Components/PrimitiveComponent.h"
#include "Engine/World.h"
#include "EngineUtils.h"
#include "GameFramework/Actor.h"
#include "GameFramework/Pawn.h"
#include "PaintoverConvert.h"
#include "PaintoverEntityComponent.h"
#include "PaintoverFacts.h"
#include "PaintoverLight.h"
#include "UObject/Package.h"

namespace
{
// Rules are too slow to run on every actor in every frame, so each actor has its turn once in so many.
constexpr uint32 PaintoverReviewTurns = 30;

paintover::Role ChosenRole(const UPaintoverEntityComponent& Choice, bool bPlayer)
{
    if (Choice.bUnpainted)
    {
        return {paintover::Label::unlabelled, false, {}, true};
    }
    const paintover::Label Label = PaintoverConvert::ToCore(Choice.Kind);
    const std::string Color = PaintoverConvert::ToCore(Choice.Color);
    return {Label, true, Color.empty() ? paintover::default_color(Label, bPlayer) : Color, false};
}

void Describe(UWorld& World, paintover::Capture& Capture)
{
    using PaintoverConvert::ToCore;
    Capture.level = ToCore(UWorld::RemovePIEPrefix(World.GetOutermost()->GetName()));
    Capture.origin = ToCore(FVector(World.OriginLocation));
    if (const UDirectionalLightComponent* Sun = FPaintoverLight::FindSun(World))
    {
        Capture.sun_direction = ToCore(-Sun->GetForwardVector());
    }
}
}

std::vector<FPaintoverSighting> FPaintoverCensus::Take(UWorld& World, paintover::Capture& Capture)
{
    Describe(World, Capture);
    const std::vector<paintover::Rule> Rules = PaintoverProjectRules();
    std::vector<FPaintoverSighting> Sightings;
    uint32 Place = ++Turn;
    for (TActorIterator<AActor> It(&World); It; ++It)
    {
        const AActor* Actor = *It;
        FRecord& Record = Records[FObjectKey(Actor)];
        if (++Place % PaintoverReviewTurns == 0 || Record.ComponentCount != Actor->GetComponents().Num() ||
            (!Record.Pieces.empty() && !Record.Pieces.front().Component.IsValid()))
        {
            Review(*Actor, Rules, Record);
        }
        Record.SeenInTurn = Turn;
        Sight(*Actor, Record, Capture, Sightings);
    }
    for (auto At = Records.begin(); At != Records.end();)
    {
        At = At->second.SeenInTurn == Turn ? std::next(At) : Records.erase(At);
    }
    return Sightings;
}

void FPaintoverCensus::Review(const AActor& Actor, const std::vector<paintover::Rule>& Rules, FRecord& Record)
{
    static const FName FinishedTag(TEXT("Paintover.Finished"));
    const UPaintoverEntityComponent* Choice = Actor.FindComponentByClass<UPaintoverEntityComponent>();
    Record.Pieces.clear();
    Record.ComponentCount = Actor.GetComponents().Num();
    Record.Group = Choice ? PaintoverConvert::ToCore(Choice->Group) : std::string();
    for (UActorComponent* Any : Actor.GetComponents())
    {
        UPrimitiveComponent* Component = Cast<UPrimitiveComponent>(Any);
        if (!Component || (bForRecording && PaintoverHasTag(*Component, FinishedTag)))
        {
            continue;
        }
        const paintover::Facts Facts = PaintoverFactsOf(Actor, *Component);
        FPiece Piece{Component, paintover::role_of(Facts, Rules), 0};
        if (Choice && !Piece.Role.unpainted)
        {
            Piece.Role = ChosenRole(*Choice, Facts.player);
        }
        if (Piece.Role.entity)
        {
            // A door swings apart from its frame, so the parts of a plain actor are entities of their own.
            const bool bWhole = Choice || Cast<APawn>(&Actor) || !Piece.Role.color.empty();
            uint32& Id = Record.Ids[bWhole ? std::string() : Facts.names.front()];
            Id = Id != 0 ? Id : NextId++;
            Piece.EntityId = Id;
            Record.WholeId = bWhole ? Id : Record.WholeId;
        }
        Record.Pieces.push_back(std::move(Piece));
    }
}

void FPaintoverCensus::Sight(
    const AActor& Actor, FRecord& Record, paintover::Capture& Capture, std::vector<FPaintoverSighting>& Out) const
{
    static const FName ProxyTag(TEXT("Paintover.Proxy"));
    struct FBody
    {
        const FPiece* Lead = nullptr;
        FTransform Frame;
        FBox Box = FBox(ForceInit);
    };
    std::map<uint32, FBody> Bodies;
    for (const FPiece& Piece : Record.Pieces)
    {
        UPrimitiveComponent* Component = Piece.Component.Get();
        const bool bDrawn = Component && Component->SceneProxy && Component->IsVisible() && !Actor.IsHidden();
        if (!bDrawn && !(bForRecording && Component && Component->IsRegistered() && PaintoverHasTag(*Component, ProxyTag)))
        {
            continue;
        }
        Out.push_back({Component, Piece.Role.label, Piece.EntityId, Piece.Role.unpainted});
        if (Piece.EntityId != 0)
        {
            FBody& Body = Bodies[Piece.EntityId];
            const FTransform& Own = Piece.EntityId == Record.WholeId ? Actor.GetActorTransform() : Component->GetComponentTransform();
            Body.Lead = Body.Lead ? Body.Lead : &Piece;
            Body.Frame = FTransform(Own.GetRotation(), Own.GetLocation());
            Body.Box += PaintoverBoxIn(*Component, Body.Frame);
        }
    }
    for (auto& Found : Bodies)
    {
        FBody& Body = Found.second;
        // A character's mesh bounds pulse with its animation, and its capsule does not.
        const UCapsuleComponent* Capsule = Cast<UCapsuleComponent>(Actor.GetRootComponent());
        const FBox Box = Capsule && Found.first == Record.WholeId ? PaintoverBoxIn(*Capsule, Body.Frame) : Body.Box;
        const UPaintoverEntityComponent* Choice = Actor.FindComponentByClass<UPaintoverEntityComponent>();
        paintover::Entity Entity;
        Entity.id = Found.first;
        Entity.kind = paintover::name_of(Body.Lead->Role.label);
        Entity.color = Body.Lead->Role.color;
        Entity.pose = PaintoverConvert::ToCore(FTransform(Body.Frame.GetRotation(), Body.Frame.TransformPosition(Box.GetCenter())));
        Entity.size = PaintoverConvert::ToCore(Box.GetSize());
        Entity.group = Record.Group;
        Entity.generation = Choice ? Choice->GetGeneration() : 0;
        Capture.entities.push_back(std::move(Entity));
    }
}
