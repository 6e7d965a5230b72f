#include "PaintoverCore/rules.h"

#include <string_view>

#include "PaintoverCore/names.h"

namespace paintover {
namespace {

// Not <cctype>, whose answers depend on the locale.
bool is_capital(char letter) { return letter >= 'A' && letter <= 'Z'; }
char lowered(char letter) { return is_capital(letter) ? static_cast<char>(letter - 'A' + 'a') : letter; }

bool matches(std::string_view pattern, std::string_view name) {
    for (; !pattern.empty() && pattern[0] != '*'; pattern.remove_prefix(1), name.remove_prefix(1)) {
        if (name.empty() || lowered(pattern[0]) != lowered(name[0])) return false;
    }
    if (pattern.empty()) return name.empty();
    for (size_t skipped = 0; skipped <= name.size(); ++skipped) {
        if (matches(pattern.substr(1), name.substr(skipped))) return true;
    }
    return false;
}

bool any_matches(std::string_view pattern, const std::vector<std::string>& names) {
    for (const std::string& name : names) {
        if (matches(pattern, name)) return true;
    }
    return false;
}

Label guessed_label(const ComponentInfo& info) {
    for (uint8_t value = 0; value <= static_cast<uint8_t>(Label::effect); ++value) {
        const Label label = static_cast<Label>(value);
        if (any_matches(std::string("Paintover.") + name_of(label), info.tags)) return label;
    }
    if (any_matches("Pawn", info.classes)) {
        return any_matches("*Vehicle*", info.classes) ? Label::vehicle : Label::character;
    }
    if (any_matches("LandscapeProxy", info.classes)) return Label::ground;
    if (any_matches("WaterBody", info.classes) || any_matches("WaterZone", info.classes)) return Label::water;
    for (const char* dome : {"*SkySphere*", "*Sky_Sphere*", "*SkyDome*", "*Sky_Dome*", "*SkyBox*"}) {
        if (any_matches(dome, info.names)) return Label::sky;
    }
    if (const Label label = label_from_names(info.names); label != Label::unlabelled) return label;
    if (any_matches("InstancedFoliageActor", info.classes)) return Label::vegetation;
    // The backend tells an unlabelled floor from a wall by its slope, which suits a BSP brush that is both.
    return info.movable ? Label::prop : Label::unlabelled;
}

const Rule* first_match(const ComponentInfo& info, const std::vector<Rule>& rules) {
    for (const Rule& rule : rules) {
        const bool hit = rule.match == Rule::Match::tag        ? any_matches(rule.pattern, info.tags)
                         : rule.match == Rule::Match::material ? any_matches(rule.pattern, info.materials)
                                                               : any_matches(rule.pattern, info.classes) ||
                                                                     any_matches(rule.pattern + "_C", info.classes);
        if (hit) return &rule;
    }
    return nullptr;
}

}  // namespace

std::string default_color(Label label, bool player) {
    if (player) return "blue";
    return label == Label::character ? "red" : label == Label::vehicle ? "orange" : label == Label::pickup ? "yellow" : "";
}

Classification classify(const ComponentInfo& info, const std::vector<Rule>& rules) {
    const Rule* rule = first_match(info, rules);
    Classification classification;
    classification.unpainted = (rule && rule->unpainted) || any_matches("Paintover.Unpainted", info.tags) ||
        any_matches("WidgetComponent", info.classes) || any_matches("TextRenderComponent", info.classes) ||
        any_matches("FXSystemComponent", info.classes);
    if (classification.unpainted) return classification;
    classification.label = rule ? rule->label : guessed_label(info);
    classification.color = rule && !rule->color.empty() ? rule->color : default_color(classification.label, info.player);
    // Blueprints and water are movable by default, though a sky or a lake never moves.
    classification.entity = !classification.color.empty() ||
        (info.movable && classification.label != Label::sky && classification.label != Label::water);
    return classification;
}

}  // namespace paintover
