// Lays what must stay unpainted over a reply.
#pragma once

#include "PaintoverCore/capture.h"

namespace paintover {

// One tick drawn twice, without and with its translucency, widgets and chosen actors.
struct Cues {
    Image without, with, stencil;
};

Image with_cues(const Image& paint, const Cues& cues, PixelSize size);

}  // namespace paintover
