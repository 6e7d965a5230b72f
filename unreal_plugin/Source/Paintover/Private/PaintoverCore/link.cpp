#include "PaintoverCore/link.h"

#include <algorithm>

namespace paintover {
namespace {

constexpr int kFirstRetryMs = 50, kSlowestRetryMs = 1000;
// A backend answers a hello only once its painter is free and the style is loaded.
constexpr double kWelcomeTimeoutS = 60;
constexpr double kLeaveS = 0.4;

}  // namespace

Link::Link(LinkOptions options, Dialler dialler, LinkUser& user)
    : options_(std::move(options)), dialler_(std::move(dialler)), user_(user), thread_([this] { run(); }) {}

Link::~Link() {
    {
        const std::lock_guard<std::mutex> lock(mutex_);
        stopping_ = true;
    }
    woken_.notify_all();
    thread_.join();
}

void Link::run() {
    const std::optional<Address> address = parse_address(options_.address);
    if (!address) {
        user_.on_lost("'" + options_.address + "' is not an address. Write it as tcp://HOST:PORT.", true);
        return;
    }
    for (int pause_ms = kFirstRetryMs; !stopping_; pause_ms = std::min(2 * pause_ms, kSlowestRetryMs)) {
        const double began_s = now_s();
        Ending ending = unanswered();
        if (std::unique_ptr<Socket> socket = dialler_(*address)) {
            Connection connection(std::move(socket));
            ending = converse(connection);
        }
        if (stopping_) return;
        user_.on_lost(ending.why, ending.refused);
        if (now_s() - began_s > 5) pause_ms = kFirstRetryMs;
        std::unique_lock<std::mutex> lock(mutex_);
        woken_.wait_for(lock, std::chrono::milliseconds(pause_ms), [this] { return stopping_.load(); });
    }
}

Link::Ending Link::unanswered() const {
    return {"Nothing answers at " + options_.address + ". Run `" + options_.remedy + "`, or correct the address."};
}

Link::Ending Link::converse(Connection& connection) {
    ZmtpDecoder& decoder = connection.decoder();
    Session session;
    while (!stopping_) {
        const bool alive = connection.pump();
        for (; !decoder.messages.empty(); decoder.messages.pop_front()) {
            if (std::optional<Ending> ending = receive(decoder.messages.front(), session)) return *ending;
        }
        if (!decoder.fault().empty()) return {"Hung up on " + options_.address + ": " + decoder.fault() + "."};
        const bool minds_silence = !session.open || options_.gives_up_on_silence;
        if (!alive || (minds_silence && now_s() - connection.heard_at_s() > session.timeout_s)) {
            if (!session.open) return unanswered();
            const char* how = alive ? " went silent" : decoder.mid_message() ? " was cut off mid-message" : " hung up";
            return {options_.address + how + ". Reconnecting; if it has stopped, run `" + options_.remedy + "`."};
        }
        if (decoder.ready() && connection.idle()) speak(connection, session);
    }
    if (session.greeted) take_leave(connection);
    return {};
}

std::optional<Link::Ending> Link::receive(const Parts& parts, Session& session) {
    const std::optional<Message> message = decode(parts);
    if (!message) return Ending{options_.address + " sent a message that is not Paintover's. Check the address."};
    const Json& header = message->header;
    const std::string& code = header["code"].text();
    if (message->type() == "welcome") {
        if (whole(header["protocol"]) != kProtocol) {
            return Ending{"The backend speaks protocol " + header["protocol"].dump() + " and this plugin " +
                              std::to_string(kProtocol) + ": update the older of the two.",
                          true};
        }
        session.open = true;
        session.heartbeat_s = std::max(header["heartbeat_s"].number(1), 0.01);
        session.timeout_s = header["timeout_s"].number(20);
        session.pinged_at_s = now_s();
        user_.on_welcome(header);
    } else if (message->type() == "error" && (!session.open || code == "no_session" || code == "overflow")) {
        return Ending{header["message"].text(), !session.open && code != "busy"};
    } else if (session.open) {
        user_.on_message(*message);
    }
    return std::nullopt;
}

void Link::speak(Connection& connection, Session& session) {
    if (!session.greeted) {
        session.greeted = true;
        session.timeout_s = kWelcomeTimeoutS;
        connection.queue(encode({options_.hello, {}}));
    } else if (session.open) {
        if (now_s() - session.pinged_at_s >= session.heartbeat_s) {
            session.pinged_at_s = now_s();
            connection.queue(encode(plain_message("ping")));
        }
        if (const std::optional<Message> message = user_.next_message()) connection.queue(encode(*message));
    }
}

void Link::take_leave(Connection& connection) {
    const double deadline_s = now_s() + kLeaveS;
    for (bool said_bye = false; now_s() < deadline_s && connection.pump(); connection.decoder().messages.clear()) {
        if (!connection.idle() || now_s() >= deadline_s) continue;
        if (said_bye) return;
        const std::optional<Message> last = user_.next_message();
        said_bye = !last;
        connection.queue(encode(last ? *last : plain_message("bye")));
    }
}

}  // namespace paintover
