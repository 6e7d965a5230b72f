// How a tick's hour and weather change a level's own light.
#pragma once

#include "PaintoverCore/recording_messages.h"

namespace paintover {

struct Daylight {
    // A share of the level's own sunlight.
    double sun = 1;
    // Multiplies the sun's linear red, green and blue.
    Vec3 tint{1, 1, 1};
    // For Unreal's exponential height fog. Absent to keep the level's own.
    std::optional<double> fog_density;
};

inline Daylight daylight_of(const TickState& tick) {
    Daylight light;
    if (tick.hour && (*tick.hour < 6 || *tick.hour > 18)) light = {0.02, {0.55, 0.7, 1}, std::nullopt};
    static constexpr struct {
        const char* weather;
        double sun, fog_density;
    } skies[] = {{"clear", 1, 0.005}, {"overcast", 0.3, 0.03}, {"fog", 0.35, 0.4}, {"rain", 0.2, 0.1}, {"snow", 0.4, 0.15}};
    for (const auto& sky : skies) {
        if (tick.weather == sky.weather) light = {light.sun * sky.sun, light.tint, sky.fog_density};
    }
    return light;
}

}  // namespace paintover
