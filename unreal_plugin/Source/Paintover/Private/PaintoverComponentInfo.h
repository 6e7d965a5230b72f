// What the engine knows of a component, in the core's terms.
#pragma once

#include "CoreMinimal.h"
#include "PaintoverCore/rules.h"

class AActor;
class UPrimitiveComponent;

std::vector<paintover::Rule> PaintoverProjectRules();

paintover::ComponentInfo PaintoverComponentInfoOf(const AActor& Actor, const UPrimitiveComponent& Component);

bool PaintoverIsPlayer(const AActor& Actor);

/** On the component or on its actor. */
bool PaintoverHasTag(const UPrimitiveComponent& Component, FName Tag);

/** The component's bounds in another frame. */
FBox PaintoverBoxIn(const UPrimitiveComponent& Component, const FTransform& Frame);
