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
class LinkUser {
public:
    virtual ~LinkUser() = default;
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
    std::string remedy;
    bool gives_up_on_silence = true;
};

class Link {
public:
    Link(LinkOptions options, Dialler dialler, LinkUser& user);
    // Says goodbye if it can, and returns within half a second whatever the other end does.
    ~Link();

private:
    struct Ending {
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
    Ending converse(Connection& connection);
    std::optional<Ending> receive(const Parts& parts, Session& session);
    void speak(Connection& connection, Session& session);
    void take_leave(Connection& connection);
    Ending unanswered() const;

    const LinkOptions options_;
    const Dialler dialler_;
    LinkUser& user_;
    std::atomic<bool> stopping_{false};
    std::mutex mutex_;
    std::condition_variable woken_;
    std::thread thread_;
};

}  // namespace paintover
