#include "PaintoverCore/recorder_link.h"

#include "PaintoverCore/resolve_passes.h"

namespace paintover {
namespace {

constexpr size_t kMaxUnsent = 2;
constexpr size_t kMaxCommands = 4096;

}  // namespace

// A recorder may plan a clip for minutes, so only a closed connection counts as losing it.
RecorderLink::RecorderLink(const RecorderOptions& options, SocketFactory socket_factory)
    : timeout_s_(options.timeout_s),
      link_({options.address, hello_header(options.client, "record", options.token, 0),
             "paintover record --engine unreal", false},
            std::move(socket_factory), *this) {}

std::optional<RecorderLink::Command> RecorderLink::next_command(double wait_s) {
    std::unique_lock<std::mutex> lock(mutex_);
    const auto due = [this] { return outcome_ || (!commands_.empty() && outbox_.size() < kMaxUnsent); };
    if (!changed_.wait_for(lock, std::chrono::milliseconds(std::llround(wait_s * 1000)), due) || outcome_) return std::nullopt;
    Command command = std::move(commands_.front());
    commands_.pop_front();
    return command;
}

void RecorderLink::post(int session, Outgoing outgoing) {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (session == session_) outbox_.push_back(std::move(outgoing));
}

void RecorderLink::send(int session, Message message) { post(session, {std::move(message), std::nullopt, 0, 0}); }

void RecorderLink::send_take(int session, int64_t clip, int64_t index, Capture capture) {
    post(session, {{}, std::move(capture), clip, index});
}

void RecorderLink::fail(int session, const std::string& fault) {
    send(session, error_message(fault));
    const std::lock_guard<std::mutex> lock(mutex_);
    if (fault_.empty()) fault_ = fault;
}

std::optional<std::string> RecorderLink::outcome() const {
    const std::lock_guard<std::mutex> lock(mutex_);
    return outcome_;
}

std::vector<std::string> RecorderLink::take_notices() {
    const std::lock_guard<std::mutex> lock(mutex_);
    return notices_.take();
}

void RecorderLink::on_welcome(const Json& welcome) {
    const std::lock_guard<std::mutex> lock(mutex_);
    away_since_s_.reset();
    notices_.add(texts(welcome["notices"]));
}

void RecorderLink::on_message(const Message& message) {
    const std::string& type = message.type();
    const std::lock_guard<std::mutex> lock(mutex_);
    if (type == "error") {
        notices_.add(message.header["message"].text());
    } else if (type == "finish") {
        outcome_ = fault_.empty() ? message.header["fault"].text() : fault_;
    } else if (commands_.size() == kMaxCommands) {
        outcome_ = "The recorder sent more ticks than its credit allows. Use a plugin and a backend of one release.";
    } else if (type == "survey" || type == "roll" || type == "tick" || type == "wrap") {
        while (type == "wrap" && !commands_.empty() && commands_.back().header["type"].text() == "tick") commands_.pop_back();
        commands_.push_back({session_, message.header});
    }
    changed_.notify_all();
}

void RecorderLink::on_lost(const std::string& why, bool refused) {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (outcome_) return;
    notices_.add(why);
    if (!away_since_s_) {
        away_since_s_ = now_s();
        outbox_.clear();
        commands_.assign(1, {++session_, plain_message("lost").header});
    }
    if (!fault_.empty() || refused || now_s() - *away_since_s_ > timeout_s_) outcome_ = fault_.empty() ? why : fault_;
    changed_.notify_all();
}

std::optional<Message> RecorderLink::next_message() {
    std::unique_lock<std::mutex> lock(mutex_);
    if (outbox_.empty()) return std::nullopt;
    Outgoing next = std::move(outbox_.front());
    outbox_.pop_front();
    changed_.notify_all();
    lock.unlock();

    std::string fault = next.take ? resolve_passes(*next.take) : std::string();
    if (next.take && fault.empty()) next.message = take_message(next.clip, next.index, *next.take);
    size_t total = 0;
    for (const Part& part : next.message.images) total += part->size();
    if (total > kMaxMessageBytes - kMaxHeaderBytes) {
        fault = "A " + next.message.type() + " would take " + std::to_string(total >> 20) +
                " MiB, which is over the limit. Record smaller pictures, or give the level simple collision.";
    }

    lock.lock();
    if (next.take) notices_.add(next.take->notices);
    if (fault.empty()) return std::move(next.message);
    fault_ = fault;
    return error_message(fault);
}

}  // namespace paintover
