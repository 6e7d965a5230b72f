#include "PaintoverCore/slots.h"

#include <algorithm>

#include "PaintoverCore/labels.h"

namespace paintover {
namespace {

struct Sphere {
    Vec3 centre;
    double radius;
};
using Tenants = std::vector<Sphere>;

// Wider than the box, because a limb or a weapon may reach out of it.
Sphere reach_of(const Entity& entity) { return {entity.pose.position, 0.75 * length(entity.size)}; }

bool has_room(const Tenants& tenants, const Sphere& comer) {
    for (const Sphere& tenant : tenants) {
        if (length(tenant.centre - comer.centre) < tenant.radius + comer.radius) return false;
    }
    return true;
}

void keep_nearest(Capture& capture) {
    std::vector<Entity>& entities = capture.entities;
    if (entities.size() <= kMostEntities) return;
    std::multimap<double, Entity*> by_distance;
    for (Entity& entity : entities) by_distance.emplace(length(entity.pose.position - capture.camera.pose.position), &entity);
    std::vector<Entity> nearest;
    for (auto at = by_distance.begin(); nearest.size() < kMostEntities; ++at) nearest.push_back(std::move(*at->second));
    entities = std::move(nearest);
    capture.notices.push_back("The level has over 4,096 entities, so only the nearest have ids. Make scenery static.");
}

}  // namespace

void SlotTable::assign(Capture& capture) {
    keep_nearest(capture);
    std::vector<Tenants> tenants(256);
    for (Entity& entity : capture.entities) {
        const auto held = slot_by_id_.find(entity.id);
        const bool stays = held != slot_by_id_.end() && has_room(tenants[held->second], reach_of(entity));
        entity.slot = stays ? held->second : uint8_t{0};
        if (stays) tenants[entity.slot].push_back(reach_of(entity));
    }
    slot_by_id_.clear();
    bool crowded = false;
    for (Entity& entity : capture.entities) {
        if (entity.slot == 0) {
            const Sphere reach = reach_of(entity);
            size_t emptiest = kFirstSlot, best = 0;
            for (size_t slot = kFirstSlot; slot < tenants.size(); ++slot) {
                const size_t count = tenants[slot].size();
                if (count < tenants[emptiest].size()) emptiest = slot;
                if ((best == 0 || count < tenants[best].size()) && has_room(tenants[slot], reach)) best = slot;
            }
            crowded = crowded || best == 0;
            entity.slot = static_cast<uint8_t>(best == 0 ? emptiest : best);
            tenants[entity.slot].push_back(reach);
        }
        slot_by_id_[entity.id] = entity.slot;
    }
    if (crowded) capture.notices.push_back("Over 240 entities touch one another, so some ids may swap. Spread them out.");
}

}  // namespace paintover
