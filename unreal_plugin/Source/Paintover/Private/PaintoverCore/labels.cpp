#include "PaintoverCore/labels.h"

#include <cstdlib>
#include <iterator>

namespace paintover {
namespace {

constexpr const char* kLabelNames[] = {"unlabelled", "sky",   "ground",    "road",    "wall",   "roof",  "prop",
                                       "vegetation", "water", "character", "vehicle", "pickup", "effect"};

constexpr struct {
    const char* name;
    Srgb srgb;
} kProxyColors[] = {
    {"red", {224, 41, 36}},           {"orange", {245, 133, 26}}, {"yellow", {245, 219, 36}},
    {"yellow-green", {153, 214, 36}}, {"green", {36, 173, 66}},   {"cyan", {31, 204, 219}},
    {"blue", {41, 87, 235}},          {"purple", {133, 56, 214}}, {"magenta", {235, 51, 184}},
};

}  // namespace

const char* name_of(Label label) { return kLabelNames[static_cast<size_t>(label)]; }

std::optional<Label> label_named(const std::string& name) {
    for (size_t at = 0; at < std::size(kLabelNames); ++at) {
        if (name == kLabelNames[at]) return static_cast<Label>(at);
    }
    return std::nullopt;
}

Label label_of_kind(const std::string& kind) { return label_named(kind).value_or(Label::prop); }

std::string proxy_color_name(int index) {
    return index >= 0 && index < static_cast<int>(std::size(kProxyColors)) ? kProxyColors[index].name : "";
}

std::optional<Srgb> srgb_of(const std::string& color) {
    for (const auto& proxy : kProxyColors) {
        if (color == proxy.name) return proxy.srgb;
    }
    if (color.size() != 7 || color[0] != '#' || color.find_first_not_of("0123456789abcdefABCDEF", 1) < 7) {
        return std::nullopt;
    }
    const unsigned long code = std::strtoul(color.c_str() + 1, nullptr, 16);
    return Srgb{static_cast<uint8_t>(code >> 16), static_cast<uint8_t>(code >> 8), static_cast<uint8_t>(code)};
}

}  // namespace paintover
