#include "PaintoverCore/overlay.h"

#include <algorithm>
#include <cstdlib>

#include "PaintoverCore/labels.h"

namespace paintover {
namespace {

// Two drawings of one tick differ this much from dither alone.
constexpr int kNoise = 3;
// A cue that changes a pixel this much is taken to be opaque.
constexpr int kOpaque = 96;

}  // namespace

// A cue of opacity a turns the blockout B into C = aF + (1 - a)B. Over the paint P it would give C + (1 - a)(P - B),
// which needs no F. The engine does not tell a, so it is judged from how far C is from B.
Image composite_overlay(const Image& paint, const OverlayPasses& passes, PixelSize size) {
    Bytes out = *paint.bytes;
    for (int row = 0; row < size.height; ++row) {
        uint8_t* pixel = &out[static_cast<size_t>(row) * paint.row_pitch];
        const uint8_t *without = passes.without.row(row), *with = passes.with.row(row), *stencil = passes.stencil.row(row);
        for (int column = 0; column < size.width; ++column, pixel += 4, without += 4, with += 4, stencil += 4) {
            int change = stencil[kBgraRed] == kUnpaintedStencil ? kOpaque : 0;
            for (int channel = 0; channel < 3; ++channel) change = std::max(change, std::abs(with[channel] - without[channel]));
            if (change <= kNoise) continue;
            const int clear = std::max(kOpaque - change, 0);
            for (int channel = 0; channel < 3; ++channel) {
                const int mixed = with[channel] + (pixel[channel] - without[channel]) * clear / kOpaque;
                pixel[channel] = static_cast<uint8_t>(std::clamp(mixed, 0, 255));
            }
        }
    }
    return {paint.format, paint.row_pitch, share(std::move(out))};
}

}  // namespace paintover
