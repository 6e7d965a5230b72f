#include "PaintoverCore/resolve_passes.h"

#include <algorithm>
#include <cstring>

#include "PaintoverCore/labels.h"

namespace paintover {
namespace {

constexpr Srgb kSkyColor = {178, 198, 222};

struct Candidate {
    const Entity* entity;
    Label label;
    std::optional<Srgb> tint;
};

double distance_outside(const Entity& entity, const Vec3& point) {
    const Vec3 local = entity.pose.to_local(point), half = entity.size * 0.5;
    return length({std::max(std::abs(local.x) - half.x, 0.0), std::max(std::abs(local.y) - half.y, 0.0),
                   std::max(std::abs(local.z) - half.z, 0.0)});
}

const Candidate& nearest_to(const std::vector<Candidate>& candidates, const Vec3& point) {
    const Candidate* nearest = &candidates.front();
    double least = 1e300;
    for (const Candidate& candidate : candidates) {
        const double distance = distance_outside(*candidate.entity, point);
        if (distance < least) {
            least = distance;
            nearest = &candidate;
        }
    }
    return *nearest;
}

// Keeps some of the engine's shading, but lets neither a black nor a white material hide the colour.
void apply_tint(uint8_t* bgra, const Srgb& tint) {
    const int shade = std::min(255, 128 + std::max(std::max(bgra[kBgraBlue], bgra[kBgraGreen]), bgra[kBgraRed]) * 2 / 3);
    for (size_t channel = 0; channel < 3; ++channel) bgra[channel] = static_cast<uint8_t>(tint[2 - channel] * shade / 255);
}

void resolve_stencil(Capture& capture) {
    std::vector<std::vector<Candidate>> by_slot(256);
    for (const Entity& entity : capture.entities) {
        const std::optional<Srgb> tint = capture.tint_entities ? srgb_of(entity.color) : std::nullopt;
        by_slot[entity.slot].push_back({&entity, label_of_kind(entity.kind), tint});
    }
    Image &color = capture.images["color"], &depth = capture.images["depth"];
    const Image& stencil = capture.images["stencil"];
    const size_t width = static_cast<size_t>(capture.size.width);
    Bytes colors = *color.bytes, depths = *depth.bytes, classes(capture.size.count()), ids(4 * capture.size.count());
    bool unknown_values = false;
    for (int row = 0; row < capture.size.height; ++row) {
        const size_t y = static_cast<size_t>(row);
        const uint8_t* values = stencil.row(row) + kBgraRed;
        uint8_t *color_row = &colors[y * color.row_pitch], *depth_row = &depths[y * depth.row_pitch];
        uint8_t *class_row = &classes[y * width], *id_row = &ids[4 * y * width];
        for (size_t x = 0; x < width; ++x) {
            const uint8_t value = values[4 * x];
            float depth_cm = 0;
            std::memcpy(&depth_cm, depth_row + 4 * x, 4);
            if (depth_cm >= kSkyDepthCm || value == static_cast<uint8_t>(Label::sky)) {
                class_row[x] = static_cast<uint8_t>(Label::sky);
                std::memcpy(depth_row + 4 * x, &kSkyDepthCm, 4);  // A sky dome may be nearer than that.
                if (capture.fill_sky) std::reverse_copy(kSkyColor.begin(), kSkyColor.end(), color_row + 4 * x);
            } else if (value <= static_cast<uint8_t>(Label::effect)) {
                class_row[x] = value;
            } else if (const std::vector<Candidate>& candidates = by_slot[value]; !candidates.empty()) {
                const Candidate& owner =
                    candidates.size() == 1 ? candidates.front()
                                           : nearest_to(candidates, capture.camera.point_at(static_cast<int>(x), row, depth_cm));
                class_row[x] = static_cast<uint8_t>(owner.label);
                std::memcpy(id_row + 4 * x, &owner.entity->id, 4);
                if (owner.tint) apply_tint(color_row + 4 * x, *owner.tint);
            } else if (value != kUnpaintedStencil) {
                unknown_values = true;
            }
        }
    }
    color.bytes = share(std::move(colors));
    depth.bytes = share(std::move(depths));
    capture.images["classes"] = {"u8", width, share(std::move(classes))};
    capture.images["instances"] = {"u32", 4 * width, share(std::move(ids))};
    if (unknown_values) capture.notices.push_back("The stencil holds values that no entity has. Run Tools > Calibrate Paintover.");
}

Image channel_of(const Image& bgra, size_t channel, PixelSize size) {
    Bytes values(size.count());
    uint8_t* out = values.data();
    for (int row = 0; row < size.height; ++row) {
        const uint8_t* in = bgra.row(row) + channel;
        for (int column = 0; column < size.width; ++column) *out++ = in[4 * column];
    }
    return {"u8", static_cast<size_t>(size.width), share(std::move(values))};
}

}  // namespace

std::string resolve_passes(Capture& capture) {
    for (const char* needed : {"color", "depth", "stencil"}) capture.images.try_emplace(needed);
    for (const auto& pass : capture.images) {
        if (!pass.second.holds(capture.size)) {
            return "The GPU did not give back the " + pass.first + " pass. Run Tools > Calibrate Paintover.";
        }
    }
    resolve_stencil(capture);
    if (const auto surface = capture.images.find("surface"); surface != capture.images.end()) {
        capture.images["metallic"] = channel_of(surface->second, kBgraRed, capture.size);
        capture.images["roughness"] = channel_of(surface->second, kBgraGreen, capture.size);
    }
    return {};
}

}  // namespace paintover
