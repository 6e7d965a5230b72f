"""Phrases for time, weather and attacks. Captions and prompts share them, so a LoRA is prompted as it was trained."""

from collections.abc import Mapping

from paintover.core.instructions import understood

SKIES = {"clear": "The sky is clear", "overcast": "The sky is overcast", "fog": "Fog hangs in the air",
         "rain": "Rain is falling", "snow": "Snow is falling"}  # fmt: skip
WORDS = {
    "time": {
        "day": "It is day",
        "dawn": "It is dawn, with soft golden light",
        "dusk": "It is dusk, with warm orange light",
        "night": "It is night, with dim blue moonlight",
    },
    "weather": {
        "clear": SKIES["clear"],
        "overcast": f"{SKIES['overcast']}, with flat grey light",
        "fog": f"{SKIES['fog']} and veils the distance",
        "rain": f"{SKIES['rain']} on wet, dark ground",
        "snow": f"{SKIES['snow']} and lies white on the ground",
    },
}
ATTACKING = "attacking with a raised weapon"


def instruction_sentences(instructions: Mapping[str, str]) -> list[str]:
    """A sentence for each instruction. Day and clear weather have none, since they are the style's own look."""
    known, unknown = understood(instructions)
    free = [f"The {key} is {instructions[key]}" for key in sorted(unknown) if instructions[key].strip()]
    return [*(WORDS[key][value] for key, value in sorted(known.items())), *free]


def attack_by(color: str) -> str:
    return f"The {color} character is {ATTACKING}"
