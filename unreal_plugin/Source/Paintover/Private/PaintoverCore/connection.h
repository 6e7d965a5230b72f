// One ZMTP connection over a socket that the host provides.
#pragma once

#include <functional>
#include <optional>

#include "PaintoverCore/zmtp.h"

namespace paintover {

struct Address {
    std::string host;
    int port = 0;
    // Whether the host is a name to look up, and not an IP.
    bool named = false;
};

// Reads tcp://HOST:PORT, with an IPv6 address in brackets.
std::optional<Address> parse_address(const std::string& text);

// A TCP socket that never blocks, but in `wait`.
class Socket {
public:
    enum class Until { readable, writable, either };

    virtual ~Socket() = default;
    virtual bool wait(Until until, int milliseconds) = 0;
    // These two give the bytes moved, 0 if none can move yet, or -1 if the connection is gone.
    virtual int write(const uint8_t* data, int size) = 0;
    virtual int read(uint8_t* data, int size) = 0;
};

// Starts to connect, or gives null. It is called on the link's thread, which a stop waits for, so it must leave the
// look-up of a name to go on behind the socket's `wait`.
using SocketFactory = std::function<std::unique_ptr<Socket>(const Address&)>;

class Connection {
public:
    explicit Connection(std::unique_ptr<Socket> socket);

    void queue(const Parts& message);
    // Moves what it can in both directions, in a few milliseconds at most. False once the connection is gone.
    bool pump();

    bool idle() const { return unsent_.empty(); }
    double received_at_s() const { return received_at_s_; }
    ZmtpDecoder& decoder() { return decoder_; }

private:
    bool write_some();
    bool read_some();

    std::unique_ptr<Socket> socket_;
    ZmtpDecoder decoder_;
    std::deque<Part> unsent_;
    size_t sent_of_first_ = 0;
    Bytes scratch_;
    bool established_ = false;
    double received_at_s_ = now_s();
};

}  // namespace paintover
