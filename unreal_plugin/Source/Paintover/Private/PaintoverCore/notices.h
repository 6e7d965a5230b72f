// Notices that wait to be shown to the user.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "PaintoverCore/basics.h"

namespace paintover {

// A fault that comes with every frame is reported once, and again only after it has been absent for a while.
class Notices {
public:
    void add(const std::string& text) {
        const double now = now_s();
        for (auto at = received_at_s_.begin(); at != received_at_s_.end();) {
            at = now - at->second > kQuietS ? received_at_s_.erase(at) : std::next(at);
        }
        if (text.empty()) return;
        const bool full = received_at_s_.size() >= kMax && received_at_s_.count(text) == 0;
        const std::string told = full ? "There are more notices than can be shown. The backend's log has them." : text;
        if (received_at_s_.insert_or_assign(told, now).second && waiting_.size() <= kMax) waiting_.push_back(told);
    }

    void add(const std::vector<std::string>& several) {
        for (const std::string& text : several) add(text);
    }

    std::vector<std::string> take() {
        std::vector<std::string> taken;
        taken.swap(waiting_);
        return taken;
    }

private:
    static constexpr double kQuietS = 10;
    static constexpr size_t kMax = 64;

    std::map<std::string, double> received_at_s_;
    std::vector<std::string> waiting_;
};

}  // namespace paintover
