// The time and the weather that a designer asks the paint for.
#pragma once

#include <iterator>
#include <map>
#include <string>

namespace paintover {

// Each is an index into the protocol's choices. The first is the style's own look, which needs no instruction.
struct TimeAndWeather {
    size_t time = 0, weather = 0;

    std::map<std::string, std::string> instructions() const {
        static constexpr const char* times[] = {"day", "dawn", "dusk", "night"};
        static constexpr const char* weathers[] = {"clear", "overcast", "fog", "rain", "snow"};
        std::map<std::string, std::string> named;
        if (time > 0 && time < std::size(times)) named["time"] = times[time];
        if (weather > 0 && weather < std::size(weathers)) named["weather"] = weathers[weather];
        return named;
    }
};

}  // namespace paintover
