#include "PaintoverCore/zmtp.h"

#include <algorithm>
#include <string_view>

namespace paintover {
namespace {

constexpr uint8_t kMoreFlag = 1, kLongFlag = 2, kCommandFlag = 4;
constexpr size_t kMaxParts = 64, kMaxCommandBytes = 4096, kMaxReservedBytes = size_t{16} << 20;
// Offsets in the greeting.
constexpr size_t kSignatureEndAt = 9, kVersionAt = 10, kMechanismAt = 12;
constexpr const char* kNotZmtp = "it is not a Paintover backend, or its data is damaged. Check the address";

void append_command(Bytes& out, const std::string& body) {
    out.push_back(kCommandFlag);
    out.push_back(static_cast<uint8_t>(body.size()));
    for (const char letter : body) out.push_back(static_cast<uint8_t>(letter));
}

}  // namespace

Bytes zmtp_opening() {
    Bytes out = {0xFF, 0, 0, 0, 0, 0, 0, 0, 0, 0x7F, 3, 1, 'N', 'U', 'L', 'L'};
    out.resize(64);
    append_command(out, "\5READY\13Socket-Type" + std::string(3, '\0') + "\6DEALER");
    return out;
}

Bytes zmtp_part_head(size_t size, bool more) {
    const bool is_long = size > 255;
    Bytes head(1, static_cast<uint8_t>((more ? kMoreFlag : 0) | (is_long ? kLongFlag : 0)));
    for (int shift = is_long ? 56 : 0; shift >= 0; shift -= 8) {
        head.push_back(static_cast<uint8_t>(static_cast<uint64_t>(size) >> shift));
    }
    return head;
}

bool ZmtpDecoder::feed(const uint8_t* data, size_t size) {
    while (fault_.empty() && (size > 0 || buffer_.size() == wanted_)) {
        const size_t taken = std::min(size, wanted_ - buffer_.size());
        buffer_.insert(buffer_.end(), data, data + taken);
        data += taken;
        size -= taken;
        if (awaited_ == Field::greeting && buffer_[0] != 0xFF) {
            fault_ = kNotZmtp;  // Another protocol's answer may be shorter than a greeting.
        } else if (buffer_.size() == wanted_) {
            finish_field();
        }
    }
    return fault_.empty();
}

void ZmtpDecoder::expect(Field field, size_t size) {
    awaited_ = field;
    wanted_ = size;
    buffer_.clear();
    buffer_.reserve(std::min(size, kMaxReservedBytes));
}

void ZmtpDecoder::finish_field() {
    if (awaited_ == Field::flags) {
        flags_ = buffer_[0];
        if (flags_ > (kCommandFlag | kLongFlag) || flags_ == (kCommandFlag | kMoreFlag)) fault_ = kNotZmtp;
        expect(Field::length, (flags_ & kLongFlag) ? 8 : 1);
    } else if (awaited_ == Field::length) {
        read_length();
    } else {
        if (awaited_ == Field::greeting) {
            read_greeting();
        } else if (flags_ & kCommandFlag) {
            read_command();
        } else {
            read_part();
        }
        expect(Field::flags, 1);
    }
}

void ZmtpDecoder::read_greeting() {
    const std::string_view mechanism(reinterpret_cast<const char*>(&buffer_[kMechanismAt]), 5);
    if (buffer_[kSignatureEndAt] != 0x7F || buffer_[kVersionAt] < 3 || mechanism != std::string_view("NULL\0", 5)) fault_ = kNotZmtp;
}

void ZmtpDecoder::read_length() {
    uint64_t size = 0;
    for (const uint8_t byte : buffer_) size = (size << 8) | byte;
    if (flags_ & kCommandFlag) {
        if (size > kMaxCommandBytes) fault_ = kNotZmtp;
    } else if (!ready_ || parts_.size() == kMaxParts) {
        fault_ = kNotZmtp;
    } else if (size > (parts_.empty() ? kMaxHeaderBytes : kMaxMessageBytes - message_bytes_)) {
        fault_ = "it announced " + std::to_string(size) + " bytes, which is over the protocol's limit. Update it";
    }
    if (fault_.empty()) expect(Field::body, static_cast<size_t>(size));
}

void ZmtpDecoder::read_command() {
    const std::string body(buffer_.begin(), buffer_.end());
    if (body.rfind("\5READY", 0) == 0 && body.find("\6ROUTER") != std::string::npos) {
        ready_ = true;
    } else if (!ready_ || body.rfind("\5ERROR", 0) == 0) {
        fault_ = kNotZmtp;
    } else if (body.rfind("\4PING", 0) == 0 && body.size() >= 7) {
        pong.clear();
        append_command(pong, "\4PONG" + body.substr(7, 16));
    }
}

void ZmtpDecoder::read_part() {
    message_bytes_ += buffer_.size();
    parts_.push_back(share(std::move(buffer_)));
    if (flags_ & kMoreFlag) return;
    messages.push_back(std::move(parts_));
    parts_.clear();
    message_bytes_ = 0;
}

}  // namespace paintover
