#include "PaintoverCore/director.h"

#include <utility>

namespace paintover {
namespace {

Fault unreadable(const char* type, const std::string& field) {
    return std::string("The recorder's ") + type + " has a bad " + field + ". Use a plugin and a backend of one release.";
}

bool same_appearance(const Actor& a, const Actor& b) {
    const Entity &one = a.entity, &other = b.entity;
    return a.shape == b.shape && a.asset == b.asset && one.generation == other.generation && one.kind == other.kind &&
           one.color == other.color && length(one.size - other.size) < 1e-3;
}

}  // namespace

Director::Director(const RecorderOptions& options, int warm_up_ticks, SocketFactory socket_factory, RecordingScene& scene)
    : scene_(scene), warm_up_ticks_(warm_up_ticks), link_(options, std::move(socket_factory)) {}

Director::~Director() { reset_scene(); }

void Director::before_tick(double max_wait_s) {
    if (level_to_survey_) fail_on(survey());
    while (!level_to_survey_ && !tick_) {
        const bool mid_clip = roll_ && next_index_ < roll_->frames;
        const std::optional<RecorderLink::Command> command = link_.next_command(mid_clip ? max_wait_s : 0);
        if (!command) {
            missed_tick_ = mid_clip && next_index_ > 0;
            break;
        }
        session_ = command->session;
        if (!failed_) fail_on(handle_command(command->header));
    }
    if (link_.outcome()) reset_scene();
}

void Director::after_tick() {
    if (!tick_) return;
    Capture take;
    fail_on(scene_.capture(*tick_, take));
    if (failed_ || warm_ups_left_-- > 0) return;
    warm_ups_left_ = 0;
    take.time_s = tick_->time_s;
    if (std::exchange(missed_tick_, false)) {
        take.notices.push_back("The recorder was late, so the world ran on between two frames. Give it a faster disk.");
    }
    link_.send_take(session_, tick_->clip, tick_->index, std::move(take));
    tick_.reset();
}

Fault Director::handle_command(const Json& command) {
    const std::string& type = command["type"].text();
    if (type == "tick") return apply_tick(command);
    reset_scene();
    if (type == "survey") {
        level_to_survey_ = command["level"].text();
        return survey();
    }
    return type == "roll" ? begin(command) : Fault();
}

Fault Director::survey() {
    std::optional<Site> site;
    const Fault fault = scene_.survey(*level_to_survey_, site);
    if (!fault.empty() || !site) return fault;
    level_to_survey_.reset();
    if (site->solids.empty() && site->walkable.empty()) {
        return "The level " + site->level + " has nothing to stand on. Give its floors collision.";
    }
    link_.send(session_, site_message(*site));
    return {};
}

Fault Director::begin(const Json& header) {
    Roll roll;
    if (const std::string field = read_roll(header, roll); !field.empty()) return unreadable("roll", field);
    roll_ = roll;
    next_index_ = 0;
    warm_ups_left_ = warm_up_ticks_;
    return scene_.begin_clip(roll);
}

Fault Director::apply_tick(const Json& header) {
    TickState tick;
    if (const std::string field = read_tick(header, tick); !field.empty()) return unreadable("tick", field);
    if (!roll_ || tick.clip != roll_->clip) return unreadable("tick", "clip");
    if (tick.index != next_index_++) return unreadable("tick", "index");
    if (!tick.camera && !roll_->free_play) return unreadable("tick", "camera");
    tick_ = std::move(tick);
    const Fault fault = sync_actors();
    return fault.empty() ? scene_.show(*tick_) : fault;
}

Fault Director::sync_actors() {
    std::map<uint32_t, const Actor*> wanted;
    for (const Actor& actor : tick_->cast) {
        if (!wanted.emplace(actor.entity.id, &actor).second) return unreadable("tick", "cast, with one id twice");
    }
    for (auto at = cast_.begin(); at != cast_.end();) {
        const auto found = wanted.find(at->first);
        const bool stays = found != wanted.end() && same_appearance(at->second, *found->second);
        if (!stays) scene_.remove(at->first);
        at = stays ? std::next(at) : cast_.erase(at);
    }
    for (const Actor& actor : tick_->cast) {
        if (!cast_.emplace(actor.entity.id, actor).second) continue;
        if (Fault fault = scene_.spawn(actor); !fault.empty()) return fault;
    }
    return {};
}

void Director::reset_scene() {
    for (const auto& member : cast_) scene_.remove(member.first);
    if (roll_) scene_.end_clip();
    cast_.clear();
    roll_.reset();
    tick_.reset();
    level_to_survey_.reset();
    missed_tick_ = false;
}

void Director::fail_on(const Fault& fault) {
    if (fault.empty()) return;
    failed_ = true;
    reset_scene();
    link_.fail(session_, fault);
}

}  // namespace paintover
