// ZMTP 3 for a DEALER with the NULL mechanism: messages to bytes and back, with no input or output of its own.
#pragma once

#include <deque>
#include <string>

#include "PaintoverCore/basics.h"

namespace paintover {

// The greeting and the READY command.
Bytes zmtp_opening();

// What goes before each part of a message.
Bytes zmtp_part_head(size_t size, bool more);

class ZmtpDecoder {
public:
    // Takes any piece of the stream. False once the stream is beyond use; `fault` then says why.
    bool feed(const uint8_t* data, size_t size);

    bool ready() const { return ready_; }
    bool mid_message() const { return !buffer_.empty() || !parts_.empty() || (ready_ && awaited_ != Field::flags); }
    const std::string& fault() const { return fault_; }

    std::deque<Parts> messages;
    // To be sent between messages. A later ping replaces it, so a peer that only pings cannot fill memory.
    Bytes pong;

private:
    enum class Field { greeting, flags, length, body };

    void expect(Field field, size_t size);
    void finish_field();
    void read_greeting();
    void read_length();
    void read_command();
    void read_part();

    Field awaited_ = Field::greeting;
    size_t wanted_ = 64;
    Bytes buffer_;
    uint8_t flags_ = 0;
    Parts parts_;
    size_t message_bytes_ = 0;
    bool ready_ = false;
    std::string fault_;
};

}  // namespace paintover
