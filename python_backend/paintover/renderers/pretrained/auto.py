"""`--renderer auto`: the best renderer that fits the card beside an editor."""

from dataclasses import dataclass

from paintover.renderers.gpu.accelerators import Card
from paintover.renderers.pretrained.catalog import MODELS
from paintover.renderers.pretrained.hub import INSTALL

EDITOR_GB = 3.0

# Best first. The others are left out for their terms: h3's licence, and the G-buffer model's training footage.
_LIVE = ("wan-stream", "image-xl", "image")
_OFFLINE = ("wan-14b", "wan", "image-xl", "image")


@dataclass(frozen=True)
class Pick:
    name: str
    reason: str


def _needs_gb(name: str) -> float:
    return MODELS[name].weights_gb + MODELS[name].working_gb


def ranked(card: Card | None, *, live: bool, has_extra: bool) -> list[Pick]:
    """The renderers that fit, best first. The last is always nano."""
    if card is None:
        return [Pick("nano", "there is no CUDA GPU, and the others would take minutes a frame on a CPU")]
    if not has_extra:
        return [Pick("nano", f"the other renderers are not installed ({INSTALL})")]
    # What others use already is taken to be the editor, so its room is not set aside twice.
    room_gb = min(card.free_gb, card.total_gb - EDITOR_GB)
    budget = (
        f"the {card.name} has {card.free_gb:.1f} of {card.total_gb:.1f} GB free, "
        f"or {max(room_gb, 0):.1f} GB with {EDITOR_GB:g} GB left for the editor"
    )
    picks, too_large = [], ""
    for name in _LIVE if live else _OFFLINE:
        if _needs_gb(name) <= room_gb:
            picks.append(Pick(name, f"{budget}; {name} needs about {_needs_gb(name):.0f} GB{too_large}"))
        else:
            too_large = f"; {name} would need {_needs_gb(name):.0f} GB"
    return [*picks, Pick("nano", "it ships with Paintover" if picks else budget + too_large)]


def announcement(pick: Pick) -> str:
    unverified = MODELS[pick.name].unverified if pick.name in MODELS else None
    warning = f"Warning: the loading of {unverified} of {pick.name} is unverified against the published files.\n"
    return f"{warning if unverified else ''}auto chose {pick.name}: {pick.reason}."
