#include "PaintoverCore/json.h"

#include <cmath>
#include <cstdio>

namespace paintover {
namespace {

void write_number(double value, std::string& out) {
    if (!std::isfinite(value)) {
        out += "null";  // The backend then names the field, which it could not do for a syntax error.
        return;
    }
    char digits[40];
    std::snprintf(digits, sizeof digits, "%.17g", value);
    for (const char* at = digits; *at; ++at) out += *at == ',' ? '.' : *at;  // The locale may write a comma.
}

void write_text(const std::string& text, std::string& out) {
    out += '"';
    for (const char letter : text) {
        if (static_cast<unsigned char>(letter) < 0x20) {
            char escape[8];
            std::snprintf(escape, sizeof escape, "\\u%04x", static_cast<unsigned>(static_cast<unsigned char>(letter)));
            out += escape;
        } else {
            if (letter == '"' || letter == '\\') out += '\\';
            out += letter;
        }
    }
    out += '"';
}

}  // namespace

Json& Json::set(std::string key, Json value) {
    type_ = Type::object;
    keys_.push_back(std::move(key));
    items_.push_back(std::move(value));
    return *this;
}

Json& Json::add(Json item) {
    type_ = Type::list;
    items_.push_back(std::move(item));
    return *this;
}

const Json& Json::operator[](std::string_view key) const {
    static const Json absent;
    for (size_t at = 0; at < keys_.size(); ++at) {
        if (keys_[at] == key) return items_[at];
    }
    return absent;
}

std::string Json::dump() const {
    std::string out;
    write(out);
    return out;
}

void Json::write(std::string& out) const {
    if (is(Type::null)) {
        out += "null";
    } else if (is(Type::boolean)) {
        out += is_true() ? "true" : "false";
    } else if (is(Type::number)) {
        write_number(number_, out);
    } else if (is(Type::text)) {
        write_text(text_, out);
    } else {
        out += is(Type::list) ? '[' : '{';
        for (size_t at = 0; at < items_.size(); ++at) {
            if (at > 0) out += ',';
            if (is(Type::object)) {
                write_text(keys_[at], out);
                out += ':';
            }
            items_[at].write(out);
        }
        out += is(Type::list) ? ']' : '}';
    }
}

std::string truncated(const std::string& text, size_t max_bytes) {
    if (text.size() <= max_bytes) return text;
    while (max_bytes > 0 && (static_cast<unsigned char>(text[max_bytes]) & 0xC0) == 0x80) --max_bytes;
    return text.substr(0, max_bytes);
}

}  // namespace paintover
