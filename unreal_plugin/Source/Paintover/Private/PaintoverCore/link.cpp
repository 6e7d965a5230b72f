#include "PaintoverCore/link.h"

#include <algorithm>

namespace paintover {
namespace {

constexpr int kFirstRetryMs = 50, kSlowestRetryMs = 1000;
// A backend answers a hello only once its painter is free and the style is loaded.
constexpr double kWelcomeTimeoutS = 60;
constexpr double kByeTimeoutS = 0.4;

}  // namespace

Link::Link(LinkOptions options, SocketFactory socket_factory, LinkListener& listener)
    : options_(std::move(options)), socket_factory_(std::move(socket_factory)), listener_(listener), thread_([this] { run(); }) {}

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
        listener_.on_lost("'" + options_.address + "' is not an address. Write it as tcp://HOST:PORT.", true);
        return;
    }
    for (int pause_ms = kFirstRetryMs; !stopping_; pause_ms = std::min(2 * pause_ms, kSlowestRetryMs)) {
        const double began_s = now_s();
        Disconnect disconnect = unanswered();
        if (std::unique_ptr<Socket> socket = socket_factory_(*address)) {
            Connection connection(std::move(socket));
            disconnect = run_session(connection);
        }
        if (stopping_) return;
        listener_.on_lost(disconnect.why, disconnect.refused);
        if (now_s() - began_s > 5) pause_ms = kFirstRetryMs;
        std::unique_lock<std::mutex> lock(mutex_);
        woken_.wait_for(lock, std::chrono::milliseconds(pause_ms), [this] { return stopping_.load(); });
    }
}

Link::Disconnect Link::unanswered() const {
    return {"Nothing answers at " + options_.address + ". Run `" + options_.start_command + "`, or correct the address."};
}

Link::Disconnect Link::run_session(Connection& connection) {
    ZmtpDecoder& decoder = connection.decoder();
    Session session;
    while (!stopping_) {
        const bool alive = connection.pump();
        for (; !decoder.messages.empty(); decoder.messages.pop_front()) {
            if (std::optional<Disconnect> disconnect = receive(decoder.messages.front(), session)) return *disconnect;
        }
        if (!decoder.fault().empty()) return {"Hung up on " + options_.address + ": " + decoder.fault() + "."};
        const bool can_time_out = !session.open || options_.gives_up_on_silence;
        if (!alive || (can_time_out && now_s() - connection.received_at_s() > session.timeout_s)) {
            if (!session.open) return unanswered();
            const char* how = alive ? " went silent" : decoder.mid_message() ? " was cut off mid-message" : " hung up";
            return {options_.address + how + ". Reconnecting; if it has stopped, run `" + options_.start_command + "`."};
        }
        if (decoder.ready() && connection.idle()) send_pending(connection, session);
    }
    if (session.greeted) send_bye(connection);
    return {};
}

std::optional<Link::Disconnect> Link::receive(const Parts& parts, Session& session) {
    const std::optional<Message> message = decode(parts);
    if (!message) return Disconnect{options_.address + " sent a message that is not Paintover's. Check the address."};
    const Json& header = message->header;
    const std::string& code = header["code"].text();
    if (message->type() == "welcome") {
        if (whole(header["protocol"]) != kProtocol) {
            return Disconnect{"The backend speaks protocol " + header["protocol"].dump() + " and this plugin " +
                              std::to_string(kProtocol) + ": update the older of the two.",
                          true};
        }
        session.open = true;
        session.heartbeat_s = std::max(header["heartbeat_s"].number(1), 0.01);
        session.timeout_s = header["timeout_s"].number(20);
        session.pinged_at_s = now_s();
        listener_.on_welcome(header);
    } else if (message->type() == "error" && (!session.open || code == "no_session" || code == "overflow")) {
        return Disconnect{header["message"].text(), !session.open && code != "busy"};
    } else if (session.open) {
        listener_.on_message(*message);
    }
    return std::nullopt;
}

void Link::send_pending(Connection& connection, Session& session) {
    if (!session.greeted) {
        session.greeted = true;
        session.timeout_s = kWelcomeTimeoutS;
        connection.queue(encode({options_.hello, {}}));
    } else if (session.open) {
        if (now_s() - session.pinged_at_s >= session.heartbeat_s) {
            session.pinged_at_s = now_s();
            connection.queue(encode(plain_message("ping")));
        }
        if (const std::optional<Message> message = listener_.next_message()) connection.queue(encode(*message));
    }
}

void Link::send_bye(Connection& connection) {
    const double deadline_s = now_s() + kByeTimeoutS;
    for (bool said_bye = false; now_s() < deadline_s && connection.pump(); connection.decoder().messages.clear()) {
        if (!connection.idle() || now_s() >= deadline_s) continue;
        if (said_bye) return;
        const std::optional<Message> last = listener_.next_message();
        said_bye = !last;
        connection.queue(encode(last ? *last : plain_message("bye")));
    }
}

}  // namespace paintover
