// Plays a recorder's timeline in an engine: one tick of the timeline for each tick of the world.
#pragma once

#include "PaintoverCore/recorder_link.h"

namespace paintover {

// Why the engine could not carry out a command, and the remedy; empty on success.
using Fault = std::string;

// What a director needs of an engine. Every call comes on the thread that calls the director.
class RecordingScene {
public:
    virtual ~RecordingScene() = default;
    // Asked once a tick until it fills `site`, since a level may take many ticks to load. Empty is the open level.
    virtual Fault survey(const std::string& level, std::optional<Site>& site) = 0;
    virtual Fault begin_clip(const Roll& roll) = 0;
    virtual Fault spawn(const Actor& actor) = 0;
    virtual void remove(uint32_t id) = 0;
    // Poses the actors, and sets the light and the weather.
    virtual Fault show(const TickState& tick) = 0;
    virtual Fault capture(const TickState& tick, Capture& take) = 0;
    virtual void end_clip() = 0;
};

class Director {
public:
    // A clip's first tick is drawn `warm_up_ticks` times more, so that exposure and bounced light can settle.
    Director(const RecorderOptions& options, int warm_up_ticks, SocketFactory socket_factory, RecordingScene& scene);
    ~Director();

    // During a clip this waits for the next tick, so that the world does not run on unrecorded.
    void before_tick(double max_wait_s);
    void after_tick();

    std::optional<Fault> outcome() const { return link_.outcome(); }
    std::vector<std::string> take_notices() { return link_.take_notices(); }

private:
    Fault handle_command(const Json& command);
    Fault begin(const Json& header);
    Fault apply_tick(const Json& header);
    Fault sync_actors();
    Fault survey();
    void reset_scene();
    void fail_on(const Fault& fault);

    RecordingScene& scene_;
    const int warm_up_ticks_;
    int session_ = 0;
    bool failed_ = false;
    std::optional<std::string> level_to_survey_;
    std::optional<Roll> roll_;
    std::optional<TickState> tick_;
    std::map<uint32_t, Actor> cast_;
    int64_t next_index_ = 0;
    int warm_ups_left_ = 0;
    bool missed_tick_ = false;
    RecorderLink link_;
};

}  // namespace paintover
