// The queues between the engine's thread and a recorder.
#pragma once

#include "PaintoverCore/link.h"
#include "PaintoverCore/notices.h"
#include "PaintoverCore/recording_messages.h"

namespace paintover {

struct RecorderOptions {
    std::string address, client, token;
    // How long the recorder may be away before the run fails.
    double timeout_s = 60;
};

// Sessions are numbered, so that nothing made for one that was lost is sent in the next.
class RecorderLink final : private LinkListener {
public:
    struct Command {
        int session = 0;
        // Of the type `lost` once a session has ended.
        Json header;
    };

    RecorderLink(const RecorderOptions& options, SocketFactory socket_factory);

    // Holds commands back while takes wait to be sent, which bounds memory.
    std::optional<Command> next_command(double wait_s);
    void send(int session, Message message);
    void send_take(int session, int64_t clip, int64_t index, Capture capture);
    // Tells the recorder, which then ends the run.
    void fail(int session, const std::string& fault);

    // Present once the run is over, and empty if it went well.
    std::optional<std::string> outcome() const;
    std::vector<std::string> take_notices();

private:
    struct Outgoing {
        Message message;
        std::optional<Capture> take;
        int64_t clip = 0, index = 0;
    };

    void on_welcome(const Json& welcome) override;
    void on_message(const Message& message) override;
    void on_lost(const std::string& why, bool refused) override;
    std::optional<Message> next_message() override;
    void post(int session, Outgoing outgoing);

    const double timeout_s_;
    mutable std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<Command> commands_;
    std::deque<Outgoing> outbox_;
    int session_ = 0;
    std::optional<double> away_since_s_ = now_s();
    std::string fault_;
    std::optional<std::string> outcome_;
    Notices notices_;
    // Last, so that its thread starts after everything that it uses and ends before.
    Link link_;
};

}  // namespace paintover
