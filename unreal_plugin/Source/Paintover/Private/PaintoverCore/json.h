// JSON values, for message headers.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace paintover {

// Reading a member that is absent, or of another type, gives an empty value.
class Json {
public:
    enum class Type { null, boolean, number, text, list, object };

    Json() = default;
    explicit Json(Type type) : type_(type) {}
    Json(std::string text) : type_(Type::text), text_(std::move(text)) {}
    Json(const char* text) : Json(std::string(text)) {}
    template <class T, class = std::enable_if_t<std::is_arithmetic_v<T>>>
    Json(T value) : type_(std::is_same_v<T, bool> ? Type::boolean : Type::number), number_(static_cast<double>(value)) {}

    static std::optional<Json> parse(std::string_view text);
    std::string dump() const;

    Json& set(std::string key, Json value);
    Json& add(Json item);

    const Json& operator[](std::string_view key) const;
    const std::vector<Json>& items() const { return items_; }
    const std::string& text() const { return text_; }
    double number(double otherwise = 0) const { return is(Type::number) ? number_ : otherwise; }
    bool is_true() const { return is(Type::boolean) && number_ > 0; }
    bool is(Type type) const { return type_ == type; }
    bool present() const { return !is(Type::null); }

private:
    void write(std::string& out) const;

    Type type_ = Type::null;
    double number_ = 0;
    std::string text_;
    std::vector<std::string> keys_;
    std::vector<Json> items_;
};

// The start of UTF-8 text, cut between characters.
std::string truncated(const std::string& text, size_t max_bytes);

}  // namespace paintover
