// Classifies a component: by the project's rules first, and then by what the engine knows of it.
#pragma once

#include <vector>

#include "PaintoverCore/labels.h"

namespace paintover {

struct ComponentInfo {
    std::vector<std::string> tags;
    // The actor's and the component's classes, with all their ancestors.
    std::vector<std::string> classes;
    // With their parents.
    std::vector<std::string> materials;
    // Of the actor and its mesh, the most specific first.
    std::vector<std::string> names;
    bool movable = false;
    bool player = false;
};

struct Rule {
    enum class Match { tag, actor_class, material };

    Match match = Match::tag;
    // A whole name in any case, in which * stands for any letters.
    std::string pattern;
    Label label = Label::unlabelled;
    // Gives what matches an id, even if it is static.
    std::string color;
    bool unpainted = false;
};

struct Classification {
    Label label = Label::unlabelled;
    // It gets an id.
    bool entity = false;
    std::string color;
    bool unpainted = false;
};

Classification classify(const ComponentInfo& info, const std::vector<Rule>& rules);

// The proxy colour of an entity that was given none.
std::string default_color(Label label, bool player);

}  // namespace paintover
