"""Reads a scenario file. Every fault names the file, the key and a remedy."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from paintover.clips.scenarios import variation
from paintover.clips.scenarios.schedule import peak_of, steps_of
from paintover.clips.scenarios.spec import (
    COLORS,
    MAX_ARRIVALS,
    MAX_LIST_ENTRIES,
    MAX_REPEATS,
    MAX_TOUR_S,
    VERSION,
    Attack,
    Body,
    Change,
    Group,
    Player,
    Scenario,
    Table,
)
from paintover.core.errors import PaintoverError
from paintover.core.frame import MAX_ENTITIES
from paintover.core.text_files import choices, quoted, read_toml
from paintover.levels.reading import is_level_file

_MAX_OPTIONS = 64
_TIMED = {
    "schedule": "[{ at_s = 2.0, count = 9 }]",
    "instructions": '[{ at_s = 2.0, time = "dusk" }]',
    "attacks": "[{ at_s = 2.0, for_s = 0.5 }]",
}
_NEGATIVE = re.compile(
    r"\b(no|not|never|none|nobody|nothing|neither|nor|without|cannot|avoid\w*|lack\w*|devoid|free of|\w+n['\u2019]t)\b",
    re.I,
)


@dataclass(frozen=True)
class ScenarioFile:
    """A checked scenario file, from which any of its clips can be drawn alone."""

    path: Path
    fields: Mapping[str, Any]
    clips: int

    def clip(self, number: int) -> Scenario:
        return _scenario(self.path, self.fields, variation.drawing(self.fields.get("seed", 0), number))

    def warnings(self) -> list[str]:
        found = (text for scenario in _every_option(self.path, self.fields) for text in _warnings(scenario))
        return [f"{self.path}: {text}" for text in dict.fromkeys(found)]


def read_scenario_file(path: Path, **overrides: Any) -> ScenarioFile:
    fields = read_toml(path)
    if not fields:
        raise PaintoverError(f'{path} is empty. Give it a line level = "harbour.glb", or a [[group]] table.')
    if isinstance(fields.get("version"), int) and fields["version"] != VERSION:
        raise PaintoverError(
            f"{path} has version {fields['version']!r}, and this release reads {VERSION}. "
            "Correct it, or upgrade Paintover."
        )
    if (longest := _longest(fields)) > MAX_LIST_ENTRIES:
        raise PaintoverError(
            f"{path} has a list of {longest:,} entries, and the limit is {MAX_LIST_ENTRIES:,}. "
            "Shorten it; every_s repeats a change."
        )
    fields |= overrides
    return ScenarioFile(path, fields, _every_option(path, fields)[0].clips)


def _every_option(path: Path, fields: Mapping[str, Any]) -> list[Scenario]:
    """So that a mistake in one choice shows at once, and not an hour into a run."""
    return [_scenario(path, fields, variation.nth_option(n)) for n in range(min(_longest(fields), _MAX_OPTIONS))]


def _longest(value: Any) -> int:
    if isinstance(value, Mapping):
        return max(map(_longest, value.values()), default=1)
    return max([1, len(value), *map(_longest, value)]) if isinstance(value, list) else 1


def _scenario(path: Path, fields: Mapping[str, Any], pick: variation.Picker) -> Scenario:
    try:
        scenario = Scenario.model_validate(variation.sampled(fields, Scenario, pick))
        fault = next(_conflicts(scenario), None)
    except PaintoverError as error:
        fault = str(error)
    except ValidationError as error:
        # A misspelt key also leaves the true one missing, and the spelling is the fault to report.
        fault = _error_text(min(error.errors(), key=lambda detail: detail["type"] != "extra_forbidden"))
    if fault:
        raise PaintoverError(f"{path}: {fault}")
    return scenario


def _error_text(fault: ErrorDetails) -> str:
    key = "".join(f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in fault["loc"]).lstrip(".")
    *tables, last = (step for step in fault["loc"] if isinstance(step, str))
    model: type[Table] = Scenario
    for name in tables:
        model = variation.table_in(model.model_fields[name].annotation) or model
    value, message = fault["input"], fault["msg"].replace("Input should", "It should")
    match fault["type"]:
        case "extra_forbidden" if last == "attacks":
            return f"{key} belongs to the player. Move it below a [player] line."
        case "extra_forbidden" if last == "time":
            return f"{key} is an instruction. Above the first table, write instructions = {_TIMED['instructions']}."
        case "extra_forbidden" if tables and tables != ["instructions"] and last in Scenario.model_fields:
            return f"{key} is inside a table. Move {last} above the first table."
        case "extra_forbidden" if not tables and last in Group.model_fields:
            return f"{key} belongs to a group. Move it below a [[group]] line."
        case "extra_forbidden":
            return f"{key} is not a key. {choices(last, model.model_fields)}"
        case "missing":
            return f"{key} is missing. Add it."
        case "literal_error":
            options = get_args(next(variation.plain_types(model.model_fields[last].annotation)))
            return f"{key} is {value!r}. {choices(str(value), options)}"
        case "list_type" if key == "group":
            return "group is not a list of tables. Begin each group with [[group]], in double brackets."
        case "list_type" | "model_type" if last in _TIMED:
            return f"{key} is {value!r}. Write it as {_TIMED[last]}."
        case "model_type":
            return f"{key} is not a table. Begin it with {'[player]' if last == 'player' else '[[group]]'}."
        case "int_type" | "float_type" | "bool_type" if isinstance(value, str):
            return f"{key} is {value!r}. {message}, written without quotes."
    return f"{key} is {quoted(value)}. {message}."


def _conflicts(scenario: Scenario) -> Iterator[str]:
    cast = scenario.cast
    for key in ("scale", "up"):
        if getattr(scenario, key) and not is_level_file(scenario.level or ""):
            yield f"{key} is for a level file, and level names none. Remove it, or move it below its table's line."
    if scenario.camera == "tour":
        yield from _tour_conflicts(scenario)
    if len(cast) > len(COLORS):
        yield f"group has {len(cast)} entries with the player, and there are {len(COLORS)} colours. Merge some."
    if scenario.orthographic and scenario.camera in ("first_person", "tour"):
        yield f"orthographic does not suit a {scenario.camera} camera. Remove it, or choose another camera."
    names, colors = Counter(g.name for g in cast), Counter(g.color for g in cast)
    for number, group in reversed(list(enumerate(cast[scenario.has_player :], 1))):
        key = f"group[{number}]"
        if names[group.name] > 1:
            yield f"{key}.name is {group.name!r}, which is taken. Give each group its own name."
        if colors[group.color] > 1:
            spare = next((color for color in COLORS if color not in colors), "")
            yield f"{key}.color is {group.color!r}, which is taken, and a colour stands for one look. Try {spare!r}."
        yield from _group_conflicts(key, group)
    if scenario.player:
        yield from _route_conflicts("player", scenario.player)
        for number, attack in enumerate(scenario.attacks, 1):
            yield from _attack_conflicts(f"player.attacks[{number}]", attack, scenario.player)
    yield from _instruction_conflicts(scenario)
    yield from _size_conflicts(scenario)


def _tour_conflicts(scenario: Scenario) -> Iterator[str]:
    if scenario.player:
        yield 'player would go unseen on a tour. Remove it, or set camera = "follow".'
    if (length_s := scenario.frames / scenario.fps) > MAX_TOUR_S:
        yield f"frames makes a tour of {length_s:,.0f} s, and the limit is {MAX_TOUR_S:,}. Record several clips."


def _repeats(scenario: Scenario, timed: Change | Attack) -> int:
    """How often it happens in the clip, to within one."""
    left_s = max(0.0, scenario.frames / scenario.fps - timed.at_s)
    fitting = 1 + int(left_s / timed.every_s) if timed.every_s else 1
    return min(fitting, timed.times or fitting)


def _size_conflicts(scenario: Scenario) -> Iterator[str]:
    """Repeats come first, since the other counts go through every one."""
    cast = scenario.cast
    timed: list[Change | Attack] = [*scenario.attacks, *(change for group in cast for change in group.schedule)]
    if (repeats := sum(_repeats(scenario, entry) for entry in timed)) > MAX_REPEATS:
        yield (
            f"every_s makes {repeats:,} waves and attacks, and the limit is {MAX_REPEATS:,}. "
            "Raise it, or give them `times`."
        )
    peak = sum(peak_of(scenario, group) for group in cast)
    if peak > MAX_ENTITIES:
        yield f"group: the counts reach {peak}, and the limit is {MAX_ENTITIES}. Lower them, or give waves `times`."
    arrivals = sum(max(0, step.after - step.before) for group in cast for step in steps_of(scenario, group))
    if arrivals > MAX_ARRIVALS:
        yield f"group: the schedules add {arrivals:,} members in all, and the limit is {MAX_ARRIVALS:,}. Add fewer."


def _instruction_conflicts(scenario: Scenario) -> Iterator[str]:
    for number, entry in enumerate(scenario.instructions or [], 1):
        key = f"instructions[{number}]"
        if not (entry.time or entry.weather):
            yield f"{key} sets nothing. Give it a time, a weather or both."
        # Day and clear mean the level's own look, which the plain keys would have changed.
        if entry.time and scenario.hour is not None:
            yield f"{key}.time and hour both set the light. Remove hour, and begin with an instruction at_s = 0."
        if entry.weather and scenario.weather:
            yield f"{key}.weather and weather both set it. Remove weather, and begin with an instruction at_s = 0."


def _attack_conflicts(key: str, attack: Attack, player: Player) -> Iterator[str]:
    if player.kind != "character":
        yield f"{key} is for a character, and the player is a {player.kind}. Remove it, or change the kind."
    if attack.times and not attack.every_s:
        yield f"{key}.times needs every_s, the time between presses. Add it."
    if attack.every_s and attack.for_s > attack.every_s:
        yield f"{key}.for_s is {attack.for_s:g}, which lasts past the next press. Lower it, or raise every_s."
    if attack.animation and not player.animation:
        yield f"{key}.animation needs player.animation, to go back to afterwards. Add it."


def _route_conflicts(key: str, body: Body) -> Iterator[str]:
    if body.path and body.via:
        yield f"{key} has both path and via. Keep path for a spline, or via for markers."


def _group_conflicts(key: str, group: Group) -> Iterator[str]:
    yield from _route_conflicts(key, group)
    if (group.path or group.via) and group.movement != "path":
        yield f'{key}.move is {group.move!r}, so its path would go unused. Set move = "path", or remove the path.'
    if group.formation not in (None, "scatter") and group.movement in ("wander", "chase"):
        yield f'{key}.formation cannot be kept by those who {group.movement}. Set move to "path" or "stand".'
    if group.at and group.movement == "path":
        yield f"{key}.at would go unused on a path. Give the markers to pass in via."
    for number, change in enumerate(group.schedule, 1):
        yield from _change_conflicts(f"{key}.schedule[{number}]", change)


def _change_conflicts(key: str, change: Change) -> Iterator[str]:
    if sum(value is not None for value in (change.count, change.add, change.remove)) != 1:
        yield f"{key} needs exactly one of count, add and remove. Write it as {{ at_s = 2.0, count = 9 }}."
    if change.times and not change.every_s:
        yield f"{key}.times needs every_s, the time between waves. Add it."
    if (change.add and change.how in ("die", "exit")) or (change.remove and change.how in ("spawn", "enter")):
        yield f"{key}.how is {change.how!r}. Use spawn or enter with add, and die or exit with remove."


def _warnings(scenario: Scenario) -> Iterator[str]:
    texts = {
        "description": scenario.description,
        "style": scenario.style,
        "player.description": scenario.player and scenario.player.description,
    }
    times_s = {
        "instructions": [entry.at_s for entry in scenario.instructions or []],
        "player.attacks": [attack.at_s for attack in scenario.attacks],
    }
    for number, group in enumerate(scenario.group, 1):
        texts[f"group[{number}].description"] = group.description
        times_s[f"group[{number}].schedule"] = [change.at_s for change in group.schedule]
    for key, listed in times_s.items():
        for entry, at_s in enumerate(listed, 1):
            if scenario.frame_at(at_s) >= scenario.frames:
                yield (
                    f"{key}[{entry}].at_s is {at_s:g}, after the last frame, "
                    "so that change does not happen. Lower it, or raise frames."
                )
    for key, text in texts.items():
        if text and (found := _NEGATIVE.search(text)):
            yield f"{key} says {found.group()!r}. A model tends to paint whatever is named, so say only what is there."
