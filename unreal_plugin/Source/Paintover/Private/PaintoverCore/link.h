// A session that keeps itself open from a thread of its own: handshake, heartbeats and reconnects.
#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "PaintoverCore/connection.h"
#include "PaintoverCore/message.h"

namespace paintover {

// Every call comes on the link's thread.
class LinkListener {
public:
    virtual ~LinkListener() = default;
    virtual void on_welcome(const Json& welcome) = 0;
    virtual void on_message(const Message& message) = 0;
    // A session or an attempt at one has ended. `refused` means that trying again is unlikely to help.
    virtual void on_lost(const std::string& why, bool refused) = 0;
    // Asked whenever nothing is being written, so that the choice of what to send is made as late as it can be.
    virtual std::optional<Message> next_message() = 0;
};

struct LinkOptions {
    std::string address;
    Json hello;
    // The command that starts the other end.
    std::string start_command;
    bool gives_up_on_silence = true;
};

class Link {
public:
    Link(LinkOptions options, SocketFactory socket_factory, LinkListener& listener);
    // Sends a bye if it can, and returns within half a second whatever the other end does.
    ~Link();

private:
    struct Disconnect {
        std::string why;
        bool refused = false;
    };
    struct Session {
        bool greeted = false;
        bool open = false;
        double heartbeat_s = 1;
        double timeout_s = 3;
        double pinged_at_s = 0;
    };

    void run();
    Disconnect run_session(Connection& connection);
    std::optional<Disconnect> receive(const Parts& parts, Session& session);
    void send_pending(Connection& connection, Session& session);
    void send_bye(Connection& connection);
    Disconnect unanswered() const;

    const LinkOptions options_;
    const SocketFactory socket_factory_;
    LinkListener& listener_;
    std::atomic<bool> stopping_{false};
    std::mutex mutex_;
    std::condition_variable woken_;
    std::thread thread_;
};

}  // namespace paintover
