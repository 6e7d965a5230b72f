#pragma once

#include "CoreMinimal.h"
#include "PaintoverCore/geometry.h"

class UPrimitiveComponent;

/**
 * Adds a component's proxy geometry, in the world's frame: its own triangles if it is an authored proxy, and otherwise
 * its collision. What has no collision is detail, and adds nothing.
 */
void PaintoverAppendProxy(UPrimitiveComponent& Component, paintover::Triangles& Out);
