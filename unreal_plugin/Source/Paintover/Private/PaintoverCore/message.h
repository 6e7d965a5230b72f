// The protocol's messages, and the records that painting and recording share.
#pragma once

#include "PaintoverCore/capture.h"
#include "PaintoverCore/json.h"

namespace paintover {

struct Message {
    Json header;
    Parts images;

    const std::string& type() const { return header["type"].text(); }
    // The number by which the header names the part.
    size_t attach(Part part);
};

Parts encode(const Message& message);
std::optional<Message> decode(const Parts& parts);
Message plain_message(const char* type);

constexpr size_t kMaxNameBytes = 256;

// Declares Unreal's conventions.
Json hello_header(const std::string& client, const char* mode, const std::string& token, int64_t seed);

// A frame, a take or a calibration frame, of a capture that has been through `resolve_passes`.
Message capture_message(const char* type, int64_t index, const Capture& capture);

// A count, or -1 for anything else.
int64_t whole(const Json& value);
Json triple(const Vec3& vector);
std::vector<std::string> texts(const Json& list);

}  // namespace paintover
