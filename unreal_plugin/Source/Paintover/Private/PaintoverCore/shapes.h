// Proxy and collision shapes as triangles.
#pragma once

#include <string>

#include "PaintoverCore/geometry.h"

namespace paintover {

bool is_shape(const std::string& name);

// A box, sphere, cylinder or capsule that fills `size` about the origin. The last two stand along Z.
Triangles shape_triangles(const std::string& shape, const Vec3& size);

// The side from which Unreal sees a triangle's front. It has unit length, and points up if the triangle has no area.
Vec3 front_of(const Vec3& a, const Vec3& b, const Vec3& c);

}  // namespace paintover
