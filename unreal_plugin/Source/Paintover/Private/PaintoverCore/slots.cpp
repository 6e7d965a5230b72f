#include "PaintoverCore/slots.h"

#include <algorithm>

#include "PaintoverCore/labels.h"

namespace paintover {
namespace {

struct Sphere {
    Vec3 centre;
    double radius;
};
using Occupants = std::vector<Sphere>;

// Wider than the box, because a limb or a weapon may reach out of it.
Sphere bounds_of(const Entity& entity) { return {entity.pose.position, 0.75 * length(entity.size)}; }

bool has_room(const Occupants& occupants, const Sphere& added) {
    for (const Sphere& occupant : occupants) {
        if (length(occupant.centre - added.centre) < occupant.radius + added.radius) return false;
    }
    return true;
}

void keep_nearest(Capture& capture) {
    std::vector<Entity>& entities = capture.entities;
    if (entities.size() <= kMaxEntities) return;
    std::multimap<double, Entity*> by_distance;
    for (Entity& entity : entities) by_distance.emplace(length(entity.pose.position - capture.camera.pose.position), &entity);
    std::vector<Entity> nearest;
    for (auto at = by_distance.begin(); nearest.size() < kMaxEntities; ++at) nearest.push_back(std::move(*at->second));
    entities = std::move(nearest);
    capture.notices.push_back("The level has over 4,096 entities, so only the nearest have ids. Make scenery static.");
}

}  // namespace

void SlotTable::assign(Capture& capture) {
    keep_nearest(capture);
    std::vector<Occupants> occupants(256);
    for (Entity& entity : capture.entities) {
        const auto held = slot_by_id_.find(entity.id);
        const bool stays = held != slot_by_id_.end() && has_room(occupants[held->second], bounds_of(entity));
        entity.slot = stays ? held->second : uint8_t{0};
        if (stays) occupants[entity.slot].push_back(bounds_of(entity));
    }
    slot_by_id_.clear();
    bool crowded = false;
    for (Entity& entity : capture.entities) {
        if (entity.slot == 0) {
            const Sphere bounds = bounds_of(entity);
            size_t emptiest = kFirstSlot, best = 0;
            for (size_t slot = kFirstSlot; slot < occupants.size(); ++slot) {
                const size_t count = occupants[slot].size();
                if (count < occupants[emptiest].size()) emptiest = slot;
                if ((best == 0 || count < occupants[best].size()) && has_room(occupants[slot], bounds)) best = slot;
            }
            crowded = crowded || best == 0;
            entity.slot = static_cast<uint8_t>(best == 0 ? emptiest : best);
            occupants[entity.slot].push_back(bounds);
        }
        slot_by_id_[entity.id] = entity.slot;
    }
    if (crowded) capture.notices.push_back("Over 240 entities touch one another, so some ids may swap. Spread them out.");
}

}  // namespace paintover
