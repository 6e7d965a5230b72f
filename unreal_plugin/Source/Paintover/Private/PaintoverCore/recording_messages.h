// The recording messages: what a recorder asks for, and what the engine answers.
#pragma once

#include "PaintoverCore/message.h"

namespace paintover {

struct Marker {
    std::string name;
    Vec3 position;
};

struct Spline {
    std::string name;
    std::vector<Vec3> points;
    bool closed = false;
};

struct Site {
    std::string level;
    Triangles walkable, solids;
    std::vector<Marker> markers;
    std::vector<Spline> splines;
};

struct Roll {
    int64_t clip = 0, frames = 0;
    double fps = 24;
    PixelSize size;
    bool free_play = false, materials = false;
    std::string look;
};

struct Actor {
    Entity entity;
    std::string shape, asset, animation;
    double age_s = 0;
};

struct TickState {
    int64_t clip = 0, index = 0;
    double time_s = 0;
    std::optional<Camera> camera;
    std::vector<Actor> cast;
    std::optional<double> hour;
    // From the hour, if the tick gives only that.
    std::optional<Vec3> sun_direction;
    std::string weather;
};

// Each gives the name of a field that is missing or out of range, or nothing.
std::string read_roll(const Json& header, Roll& roll);
std::string read_tick(const Json& header, TickState& tick);

Message site_message(const Site& site);
Message take_message(int64_t clip, int64_t index, const Capture& capture);
Message error_message(const std::string& text);

}  // namespace paintover
