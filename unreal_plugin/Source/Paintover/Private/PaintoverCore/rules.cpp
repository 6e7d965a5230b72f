#include "PaintoverCore/rules.h"

#include <string_view>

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

// SM_StoneWall02 has the words sm, stone and wall.
std::vector<std::string> words_of(const std::string& name) {
    std::vector<std::string> words(1);
    for (size_t at = 0; at < name.size(); ++at) {
        const bool is_letter = lowered(name[at]) >= 'a' && lowered(name[at]) <= 'z';
        const bool begins = is_capital(name[at]) && at > 0 && !is_capital(name[at - 1]);
        if ((begins || !is_letter) && !words.back().empty()) words.emplace_back();
        if (is_letter) words.back() += lowered(name[at]);
    }
    return words;
}

constexpr struct {
    Label label;
    std::string_view words;
} kTellingWords[] = {
    {Label::ground, " ground terrain grass "},
    {Label::road, " road street path pavement sidewalk "},
    {Label::wall, " wall building tower pillar column "},
    {Label::roof, " roof "},
    {Label::prop, " prop crate barrel door fence table chair bench lamp torch "},
    {Label::vegetation, " tree bush hedge foliage plant vegetation "},
    {Label::water, " water river lake ocean pond "},
    {Label::vehicle, " vehicle car truck "},
    {Label::pickup, " pickup coin "},
};

// The last word decides, since a WaterTower is a tower.
Label label_from_name(const std::string& name) {
    Label label = Label::unlabelled;
    for (const std::string& word : words_of(name)) {
        const std::string singular = word.size() > 1 && word.back() == 's' ? word.substr(0, word.size() - 1) : word;
        for (const auto& telling : kTellingWords) {
            if (telling.words.find(" " + singular + " ") != std::string_view::npos) label = telling.label;
        }
    }
    return label;
}

Label guessed_label(const Facts& facts) {
    for (uint8_t value = 0; value <= static_cast<uint8_t>(Label::effect); ++value) {
        const Label label = static_cast<Label>(value);
        if (any_matches(std::string("Paintover.") + name_of(label), facts.tags)) return label;
    }
    if (any_matches("Pawn", facts.classes)) {
        return any_matches("*Vehicle*", facts.classes) ? Label::vehicle : Label::character;
    }
    if (any_matches("LandscapeProxy", facts.classes)) return Label::ground;
    if (any_matches("WaterBody", facts.classes) || any_matches("WaterZone", facts.classes)) return Label::water;
    for (const char* dome : {"*SkySphere*", "*Sky_Sphere*", "*SkyDome*", "*Sky_Dome*", "*SkyBox*"}) {
        if (any_matches(dome, facts.names)) return Label::sky;
    }
    for (const std::string& name : facts.names) {
        if (const Label label = label_from_name(name); label != Label::unlabelled) return label;
    }
    if (any_matches("InstancedFoliageActor", facts.classes)) return Label::vegetation;
    // The backend tells an unlabelled floor from a wall by its slope, which suits a brush that is both.
    return facts.movable ? Label::prop : Label::unlabelled;
}

const Rule* first_match(const Facts& facts, const std::vector<Rule>& rules) {
    for (const Rule& rule : rules) {
        const bool hit = rule.match == Rule::Match::tag        ? any_matches(rule.pattern, facts.tags)
                         : rule.match == Rule::Match::material ? any_matches(rule.pattern, facts.materials)
                                                               : any_matches(rule.pattern, facts.classes) ||
                                                                     any_matches(rule.pattern + "_C", facts.classes);
        if (hit) return &rule;
    }
    return nullptr;
}

}  // namespace

std::string default_color(Label label, bool player) {
    if (player) return "blue";
    return label == Label::character ? "red" : label == Label::vehicle ? "orange" : label == Label::pickup ? "yellow" : "";
}

Role role_of(const Facts& facts, const std::vector<Rule>& rules) {
    const Rule* rule = first_match(facts, rules);
    Role role;
    role.unpainted = (rule && rule->unpainted) || any_matches("Paintover.Unpainted", facts.tags) ||
                     any_matches("WidgetComponent", facts.classes) || any_matches("TextRenderComponent", facts.classes) ||
                     any_matches("FXSystemComponent", facts.classes);
    if (role.unpainted) return role;
    role.label = rule ? rule->label : guessed_label(facts);
    role.color = rule && !rule->color.empty() ? rule->color : default_color(role.label, facts.player);
    // Blueprints and water are movable by default, though a sky or a lake never moves.
    role.entity = !role.color.empty() || (facts.movable && role.label != Label::sky && role.label != Label::water);
    return role;
}

}  // namespace paintover
