#include "PaintoverBlockout.h"

#include "Components/CapsuleComponent.h"
#include "Components/ModelComponent.h"
#include "Engine/Level.h"
#include "Engine/World.h"
#include "GameFramework/Actor.h"
#include "PaintoverCollision.h"
#include "PaintoverConvert.h"
#include "PaintoverCore/shapes.h"
#include "ProceduralMeshComponent.h"

namespace
{
constexpr paintover::Srgb PaintoverGroundGrey = {150, 150, 150};
constexpr paintover::Srgb PaintoverBlockGrey = {185, 185, 185};

bool IsScenery(const FPaintoverSighting& Seen)
{
    return Seen.EntityId == 0 && !Seen.bUnpainted && Seen.Label != paintover::Label::sky;
}

/** In the entity's own frame. */
paintover::Triangles MoverShape(const paintover::Entity& Entity, const std::vector<FPaintoverSighting>& Sightings)
{
    paintover::Triangles Corners;
    for (const FPaintoverSighting& Seen : Sightings)
    {
        if (Seen.EntityId != Entity.id)
        {
            continue;
        }
        if (Cast<UCapsuleComponent>(Seen.Component->GetOwner()->GetRootComponent()))
        {
            return paintover::shape_triangles("capsule", Entity.size);
        }
        PaintoverAppendProxy(*Seen.Component, Corners);
    }
    for (paintover::Vec3& Corner : Corners)
    {
        Corner = Entity.pose.to_local(Corner);
    }
    return Corners.empty() ? paintover::shape_triangles("box", Entity.size) : Corners;
}
}

std::map<paintover::Label, paintover::Triangles> FPaintoverBlockout::SceneryOf(
    UWorld& World, const std::vector<FPaintoverSighting>& Sightings)
{
    std::map<paintover::Label, paintover::Triangles> ByClass;
    for (const FPaintoverSighting& Seen : Sightings)
    {
        if (IsScenery(Seen))
        {
            PaintoverAppendProxy(*Seen.Component, ByClass[Seen.Label]);
        }
    }
    // Built BSP belongs to its level and to no actor, so the census does not meet it.
    for (const ULevel* Level : World.GetLevels())
    {
        for (UModelComponent* Brushes : Level->ModelComponents)
        {
            if (Brushes && Brushes->IsRegistered())
            {
                PaintoverAppendProxy(*Brushes, ByClass[paintover::Label::unlabelled]);
            }
        }
    }
    return ByClass;
}

bool FPaintoverBlockout::AddToCast(const paintover::Actor& Actor)
{
    const paintover::Entity& Entity = Actor.entity;
    UProceduralMeshComponent* Mesh = Stage.Add(paintover::shape_triangles(Actor.shape, Entity.size),
        paintover::srgb_of(Entity.color).value_or(PaintoverBlockGrey), PaintoverConvert::ToEngine(Entity.pose));
    if (Mesh)
    {
        Players[Entity.id] = {Mesh, Entity};
    }
    return Mesh != nullptr;
}

void FPaintoverBlockout::RemoveFromCast(uint32 Id)
{
    Stage.Remove(Players[Id].Mesh);
    Players.erase(Id);
}

void FPaintoverBlockout::Pose(const paintover::Entity& Entity)
{
    const auto Found = Players.find(Entity.id);
    if (Found != Players.end())
    {
        Found->second.Entity = Entity;
        Found->second.Mesh->SetWorldTransform(PaintoverConvert::ToEngine(Entity.pose));
    }
}

void FPaintoverBlockout::MirrorScenery(UWorld& World, const std::vector<FPaintoverSighting>& Sightings)
{
    uint64 Hash = static_cast<uint64>(World.GetLevels().Num());
    for (const FPaintoverSighting& Seen : Sightings)
    {
        if (IsScenery(Seen))
        {
            Hash += uint64{GetTypeHash(FObjectKey(Seen.Component))} * (1u + GetTypeHash(Seen.Component->Bounds.Origin));
        }
    }
    if (SceneryHash == Hash)
    {
        return;
    }
    SceneryHash = Hash;
    for (const auto& Old : Scenery)
    {
        Stage.Remove(Old.second);
    }
    Scenery.clear();
    for (const auto& Part : SceneryOf(World, Sightings))
    {
        const bool bGround = Part.first == paintover::Label::ground || Part.first == paintover::Label::road;
        if (!Part.second.empty())
        {
            Scenery[Part.first] = Stage.Add(Part.second, bGround ? PaintoverGroundGrey : PaintoverBlockGrey, FTransform::Identity);
        }
    }
}

void FPaintoverBlockout::MirrorMovers(const std::vector<FPaintoverSighting>& Sightings, const std::vector<paintover::Entity>& Entities)
{
    std::map<uint32, FProxy> Gone;
    Gone.swap(Movers);
    for (const paintover::Entity& Entity : Entities)
    {
        const auto Old = Gone.find(Entity.id);
        FProxy& Proxy = Movers[Entity.id];
        if (Old != Gone.end() && Old->second.Entity.color == Entity.color && paintover::length(Old->second.Entity.size - Entity.size) < 1.0)
        {
            Proxy = Old->second;
            Gone.erase(Old);
        }
        else
        {
            const paintover::Srgb Color = paintover::srgb_of(Entity.color).value_or(PaintoverBlockGrey);
            Proxy = {Stage.Add(MoverShape(Entity, Sightings), Color, FTransform::Identity), Entity};
        }
        if (Proxy.Mesh)
        {
            Proxy.Mesh->SetWorldTransform(PaintoverConvert::ToEngine(Entity.pose));
        }
    }
    for (const auto& Old : Gone)
    {
        Stage.Remove(Old.second.Mesh);
    }
}

FPaintoverShot FPaintoverBlockout::Mirror(UWorld& World, const std::vector<FPaintoverSighting>& Sightings, paintover::Capture& Capture)
{
    MirrorScenery(World, Sightings);
    MirrorMovers(Sightings, Capture.entities);
    Stage.SetSun(Capture.sun_direction.value_or(paintover::Vec3{-0.36, 0.48, 0.8}));
    for (const auto& Player : Players)
    {
        Capture.entities.push_back(Player.second.Entity);
        Capture.entities.back().pose = PaintoverConvert::ToCore(Player.second.Mesh->GetComponentTransform());
    }
    Slots.assign(Capture);

    FPaintoverShot Shot = Stage.MakeShot();
    const auto Mark = [&Shot](UProceduralMeshComponent* Mesh, uint8 Value)
    {
        if (Mesh)
        {
            Shot.Marks.push_back({Mesh, Value});
        }
    };
    for (const auto& Part : Scenery)
    {
        Mark(Part.second, static_cast<uint8>(Part.first));
    }
    for (const paintover::Entity& Entity : Capture.entities)
    {
        Mark((Entity.id < paintover::kFirstEngineId ? Players : Movers)[Entity.id].Mesh, Entity.slot);
    }
    return Shot;
}
