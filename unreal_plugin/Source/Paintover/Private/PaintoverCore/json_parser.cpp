#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "PaintoverCore/json.h"

namespace paintover {
namespace {

class JsonParser {
public:
    explicit JsonParser(std::string_view text) : rest_(text) {}

    bool document(Json& out) {
        if (!value(out, 0)) return false;
        skip_space();
        return rest_.empty();
    }

private:
    // These bound the stack and the heap. The largest tick has about 140,000 values, 4 deep.
    static constexpr int kMaxDepth = 32;
    static constexpr int kMaxValues = 500000;

    void skip_space() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

    bool take(std::string_view word) {
        if (rest_.substr(0, word.size()) != word) return false;
        rest_.remove_prefix(word.size());
        return true;
    }

    bool token(std::string_view word) {
        skip_space();
        return take(word);
    }

    bool value(Json& out, int depth) {
        if (depth > kMaxDepth || ++values_ > kMaxValues) return false;
        if (token("{")) return members(out, depth, true);
        if (take("[")) return members(out, depth, false);
        if (take("null")) return true;
        std::string words;
        if (take("true")) {
            out = true;
        } else if (take("false")) {
            out = false;
        } else if (take("\"")) {
            if (!text(words)) return false;
            out = std::move(words);
        } else {
            return number(out);
        }
        return true;
    }

    bool members(Json& out, int depth, bool keyed) {
        out = Json(keyed ? Json::Type::object : Json::Type::list);
        const char* closer = keyed ? "}" : "]";
        if (token(closer)) return true;
        do {
            std::string key;
            Json item;
            if (keyed && !(token("\"") && text(key) && token(":"))) return false;
            if (!value(item, depth + 1)) return false;
            if (keyed) {
                out.set(std::move(key), std::move(item));
            } else {
                out.add(std::move(item));
            }
        } while (token(","));
        return token(closer);
    }

    std::string digits() {
        const std::string run(rest_.substr(0, rest_.find_first_not_of("0123456789")));
        rest_.remove_prefix(run.size());
        return run;
    }

    // strtod is given no decimal point, because the locale decides what one looks like.
    bool number(Json& out) {
        const std::string sign = take("-") ? "-" : "";
        const std::string whole = digits();
        std::string fraction;
        if (whole.empty() || (take(".") && (fraction = digits()).empty())) return false;
        long long exponent = 0;
        if (take("e") || take("E")) {
            const bool negative = !take("+") && take("-");
            const std::string power = digits();
            if (power.empty() || power.size() > 6) return false;
            exponent = std::atoll(power.c_str()) * (negative ? -1 : 1);
        }
        exponent -= static_cast<long long>(fraction.size());
        const double read = std::strtod((sign + whole + fraction + "e" + std::to_string(exponent)).c_str(), nullptr);
        out = read;
        return std::isfinite(read);
    }

    bool text(std::string& out) {
        while (!rest_.empty()) {
            const char letter = rest_[0];
            rest_.remove_prefix(1);
            if (letter == '"') return true;
            if (letter != '\\') {
                out += letter;
            } else if (take("u")) {
                if (!code_point(out)) return false;
            } else {
                const size_t known = std::string_view("\"\\/bfnrt").find_first_of(rest_.substr(0, 1));
                if (known == std::string_view::npos) return false;
                out += "\"\\/\b\f\n\r\t"[known];
                rest_.remove_prefix(1);
            }
        }
        return false;
    }

    bool code_unit(unsigned long& out) {
        const std::string hex(rest_.substr(0, 4));
        if (hex.size() < 4 || hex.find_first_not_of("0123456789abcdefABCDEF") != std::string::npos) return false;
        rest_.remove_prefix(4);
        out = std::strtoul(hex.c_str(), nullptr, 16);
        return true;
    }

    bool code_point(std::string& out) {
        unsigned long code = 0, low = 0;
        if (!code_unit(code) || code >> 10 == 0x37) return false;
        if (code >> 10 == 0x36) {
            if (!take("\\u") || !code_unit(low) || low >> 10 != 0x37) return false;
            code = 0x10000 + ((code & 0x3FF) << 10) + (low & 0x3FF);
        }
        static constexpr unsigned long leads[] = {0x00, 0xC0, 0xE0, 0xF0};
        int tail = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
        out += static_cast<char>(leads[tail] | (code >> (6 * tail)));
        while (tail-- > 0) out += static_cast<char>(0x80 | ((code >> (6 * tail)) & 0x3F));
        return true;
    }

    std::string_view rest_;
    int values_ = 0;
};

}  // namespace

std::optional<Json> Json::parse(std::string_view text) {
    Json document;
    if (!JsonParser(text).document(document)) return std::nullopt;
    return document;
}

}  // namespace paintover
