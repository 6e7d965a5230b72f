// Composites the cues over a reply: translucency, widgets and whatever else must stay unpainted.
#pragma once

#include "PaintoverCore/capture.h"

namespace paintover {

// One tick drawn twice, without and with its translucency, widgets and chosen actors.
struct OverlayPasses {
    Image without, with, stencil;
};

Image composite_overlay(const Image& paint, const OverlayPasses& passes, PixelSize size);

}  // namespace paintover
