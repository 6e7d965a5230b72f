#include "PaintoverCore/shapes.h"

#include <algorithm>

namespace paintover {
namespace {

constexpr int kSides = 32, kCapRings = 8;

struct Ring {
    double radius, z;
};

// Turns an outline, listed from the bottom up, about Z.
Triangles lathed(const std::vector<Ring>& outline, const Vec3& half, int sides, double first_angle) {
    const auto corner = [&](const Ring& ring, int side) {
        const double angle = first_angle + 2 * kPi * (side % sides) / sides;
        return Vec3{ring.radius * half.x * std::cos(angle), ring.radius * half.y * std::sin(angle), ring.z};
    };
    Triangles corners;
    for (size_t at = 0; at + 1 < outline.size(); ++at) {
        const Ring &low = outline[at], &high = outline[at + 1];
        if (low.radius > 0 && high.radius > 0 && high.z <= low.z) continue;
        for (int side = 0; side < sides; ++side) {
            const Vec3 a = corner(low, side), b = corner(low, side + 1), c = corner(high, side + 1), d = corner(high, side);
            if (low.radius > 0) corners.insert(corners.end(), {a, c, b});
            if (high.radius > 0) corners.insert(corners.end(), {a, d, c});
        }
    }
    return corners;
}

}  // namespace

bool is_shape(const std::string& name) {
    return name == "box" || name == "sphere" || name == "cylinder" || name == "capsule";
}

Triangles shape_triangles(const std::string& shape, const Vec3& size) {
    const Vec3 half = size * 0.5;
    if (shape == "box" || shape == "cylinder") {
        const bool square = shape == "box";
        const double rim = square ? std::sqrt(2.0) : 1;
        const std::vector<Ring> outline = {{0, -half.z}, {rim, -half.z}, {rim, half.z}, {0, half.z}};
        return lathed(outline, half, square ? 4 : kSides, square ? kPi / 4 : 0);
    }
    const double cap = shape == "sphere" ? half.z : std::min(half.z, std::min(half.x, half.y));
    std::vector<Ring> outline(2 * kCapRings + 2);
    for (size_t ring = 0; ring <= kCapRings; ++ring) {
        const double angle = kPi / 2 * static_cast<double>(ring) / kCapRings;
        const double z = half.z - cap + cap * std::cos(angle);
        outline[ring] = {std::sin(angle), ring == kCapRings ? cap - half.z : -z};
        outline[outline.size() - 1 - ring] = {outline[ring].radius, -outline[ring].z};
    }
    return lathed(outline, half, kSides, 0);
}

Vec3 front_of(const Vec3& a, const Vec3& b, const Vec3& c) {
    const Vec3 u = c - a, v = b - a, normal{u.y * v.z - u.z * v.y, u.z * v.x - u.x * v.z, u.x * v.y - u.y * v.x};
    return length(normal) > 1e-12 ? normal * (1 / length(normal)) : Vec3{0, 0, 1};
}

}  // namespace paintover
