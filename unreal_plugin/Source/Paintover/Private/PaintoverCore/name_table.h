// Written from shared_schema/names.json by `python -m tools schema shared_schema`. Edit that file.
#pragma once

#include <string_view>

#include "PaintoverCore/labels.h"

namespace paintover::name_table {

struct Entry {
    std::string_view word;
    Label label;
    bool weak;
};

// Sorted by word. An ignored word is unlabelled.
constexpr Entry kEntries[] = {
    {"archway", Label::wall, false}, {"asphalt", Label::road, true}, {"balustrade", Label::prop, false},
    {"banister", Label::prop, false}, {"barn", Label::wall, true}, {"barrel", Label::prop, false},
    {"baseboard", Label::wall, false}, {"beam", Label::wall, false}, {"bed", Label::prop, false},
    {"bench", Label::prop, false}, {"bld", Label::wall, true}, {"boulder", Label::prop, false},
    {"brick", Label::wall, true}, {"bricklight", Label::unlabelled, false}, {"brk", Label::wall, true},
    {"building", Label::wall, true}, {"bush", Label::vegetation, false}, {"buttress", Label::wall, false},
    {"cabinet", Label::prop, false}, {"candle", Label::prop, false}, {"car", Label::vehicle, false},
    {"carpark", Label::road, false}, {"cask", Label::prop, false}, {"catwalk", Label::road, false},
    {"ceil", Label::roof, false}, {"ceiling", Label::roof, false}, {"chair", Label::prop, false},
    {"chandelier", Label::prop, false}, {"character", Label::character, false}, {"clamp", Label::unlabelled, false},
    {"cliff", Label::prop, true}, {"cobble", Label::road, true}, {"cobblestone", Label::road, true},
    {"coin", Label::pickup, false}, {"collectible", Label::pickup, false}, {"column", Label::wall, false},
    {"concretelight", Label::unlabelled, false}, {"cornice", Label::wall, false}, {"crate", Label::prop, false},
    {"curb", Label::wall, false}, {"daylight", Label::unlabelled, false}, {"defence", Label::unlabelled, false},
    {"delight", Label::unlabelled, false}, {"desk", Label::prop, false}, {"directionallight", Label::unlabelled, false},
    {"dirt", Label::ground, true}, {"door", Label::prop, false}, {"doorframe", Label::wall, false},
    {"doorway", Label::wall, false}, {"duct", Label::prop, false}, {"enemies", Label::character, false},
    {"enemy", Label::character, false}, {"facade", Label::wall, false}, {"fence", Label::prop, false},
    {"fern", Label::vegetation, false}, {"fireproof", Label::unlabelled, false}, {"flight", Label::unlabelled, false},
    {"floor", Label::road, false}, {"flooring", Label::road, false}, {"flor", Label::road, false},
    {"flr", Label::road, false}, {"foliage", Label::vegetation, false}, {"furniture", Label::prop, false},
    {"gate", Label::prop, false}, {"gatehouse", Label::wall, true}, {"girder", Label::wall, false},
    {"glass", Label::prop, true}, {"grass", Label::ground, true}, {"gravel", Label::ground, true},
    {"graylight", Label::unlabelled, false}, {"greylight", Label::unlabelled, false}, {"ground", Label::ground, false},
    {"guardrail", Label::prop, false}, {"handrail", Label::prop, false}, {"hedge", Label::vegetation, false},
    {"highlight", Label::unlabelled, false}, {"highway", Label::road, false}, {"house", Label::wall, true},
    {"hut", Label::wall, true}, {"indoor", Label::unlabelled, false}, {"ivy", Label::vegetation, false},
    {"keg", Label::prop, false}, {"kerb", Label::wall, false}, {"ladder", Label::prop, false},
    {"lake", Label::water, false}, {"lamp", Label::prop, false}, {"lamppost", Label::prop, false},
    {"landing", Label::road, false}, {"landscape", Label::ground, false}, {"lantern", Label::prop, false},
    {"lava", Label::water, false}, {"lawn", Label::ground, false}, {"ledge", Label::wall, false},
    {"light", Label::prop, false}, {"lightbeige", Label::unlabelled, false}, {"lightblue", Label::unlabelled, false},
    {"lightbrown", Label::unlabelled, false}, {"lightgray", Label::unlabelled, false},
    {"lightgreen", Label::unlabelled, false}, {"lightgrey", Label::unlabelled, false},
    {"lighthouse", Label::wall, true}, {"lightorange", Label::unlabelled, false},
    {"lightpink", Label::unlabelled, false}, {"lightpost", Label::prop, false},
    {"lightpurple", Label::unlabelled, false}, {"lightred", Label::unlabelled, false},
    {"lightwood", Label::unlabelled, false}, {"lightyellow", Label::unlabelled, false}, {"locker", Label::prop, false},
    {"loot", Label::pickup, false}, {"magma", Label::water, false}, {"metallight", Label::unlabelled, false},
    {"molding", Label::wall, false}, {"moonlight", Label::unlabelled, false}, {"moulding", Label::wall, false},
    {"mud", Label::ground, true}, {"npc", Label::character, false}, {"ocean", Label::water, false},
    {"offence", Label::unlabelled, false}, {"outdoor", Label::unlabelled, false}, {"pallet", Label::prop, false},
    {"parapet", Label::wall, false}, {"parkinglot", Label::road, false}, {"partition", Label::wall, false},
    {"path", Label::road, false}, {"pathway", Label::road, false}, {"pavement", Label::road, false},
    {"pickup", Label::pickup, false}, {"pilaster", Label::wall, false}, {"pillar", Label::wall, false},
    {"pipe", Label::prop, false}, {"plant", Label::vegetation, false}, {"plaster", Label::wall, true},
    {"plasterlight", Label::unlabelled, false}, {"platform", Label::road, false}, {"player", Label::character, false},
    {"pond", Label::water, false}, {"powerplant", Label::unlabelled, false}, {"proof", Label::unlabelled, false},
    {"prop", Label::prop, true}, {"rail", Label::prop, false}, {"railing", Label::prop, false},
    {"ramp", Label::road, false}, {"river", Label::water, false}, {"road", Label::road, false},
    {"rock", Label::prop, true}, {"roof", Label::roof, false}, {"roofing", Label::roof, false},
    {"rooftop", Label::roof, false}, {"rooves", Label::roof, false}, {"sand", Label::ground, true},
    {"sconce", Label::prop, false}, {"sea", Label::water, false}, {"shed", Label::wall, true},
    {"shelf", Label::prop, false}, {"shelves", Label::prop, false}, {"shingle", Label::roof, true},
    {"shrub", Label::vegetation, false}, {"shutter", Label::prop, false}, {"sidewalk", Label::road, false},
    {"sign", Label::prop, false}, {"skirting", Label::wall, false}, {"skylight", Label::prop, false},
    {"slight", Label::unlabelled, false}, {"slime", Label::water, false}, {"snow", Label::ground, true},
    {"sofa", Label::prop, false}, {"soffit", Label::roof, false}, {"soil", Label::ground, true},
    {"stair", Label::road, false}, {"staircase", Label::road, false}, {"stairs", Label::road, false},
    {"stairway", Label::road, false}, {"statue", Label::prop, false}, {"step", Label::road, false},
    {"stonelight", Label::unlabelled, false}, {"street", Label::road, false}, {"stucco", Label::wall, true},
    {"sunlight", Label::unlabelled, false}, {"table", Label::prop, false}, {"tarmac", Label::road, true},
    {"terrain", Label::ground, false}, {"thatch", Label::roof, true}, {"torch", Label::prop, false},
    {"tower", Label::wall, true}, {"trapdoor", Label::road, false}, {"tree", Label::vegetation, false},
    {"treehouse", Label::wall, true}, {"trim", Label::wall, false}, {"truck", Label::vehicle, false},
    {"twilight", Label::unlabelled, false}, {"vegetation", Label::vegetation, false},
    {"vehicle", Label::vehicle, false}, {"vent", Label::prop, false}, {"vine", Label::vegetation, false},
    {"walkway", Label::road, false}, {"wall", Label::wall, false}, {"walldoor", Label::wall, false},
    {"wallgate", Label::wall, false}, {"wallpaper", Label::wall, true}, {"wallwindow", Label::wall, false},
    {"water", Label::water, false}, {"waterproof", Label::unlabelled, false}, {"watertower", Label::wall, true},
    {"window", Label::prop, false}, {"windowframe", Label::wall, false}, {"windowpane", Label::prop, false},
    {"windowsill", Label::wall, false}, {"woodlight", Label::unlabelled, false},
};
constexpr std::string_view kEndings[] = {
    "door", "window", "ceiling", "floor", "wall", "roof", "stair", "pillar", "trim", "crate", "lamp", "light", "pipe",
    "brick", "fence",
};
constexpr std::string_view kSuffixes[] = {
    "clone", "copy", "instance", "inst", "lod", "mesh", "geo", "model", "prefab", "variant", "bp", "sm", "sk", "mi",
    "mat",
};
constexpr Label kFigures[] = {Label::character, Label::vehicle, Label::pickup};

}  // namespace paintover::name_table
