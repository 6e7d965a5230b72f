// Fits any number of entities into the stencil's 240 slots.
//
// Entities that stand apart may share a slot, because depth tells their pixels apart again (see `resolve_passes`).
// So no entity in view goes without its id, and a slot changes only when two that share it meet.
#pragma once

#include "PaintoverCore/capture.h"

namespace paintover {

class SlotTable {
public:
    // Sets each entity's slot. Beyond the protocol's limit, it removes those furthest from the camera, with a notice.
    void assign(Capture& capture);

private:
    std::map<uint32_t, uint8_t> slot_by_id_;
};

}  // namespace paintover
