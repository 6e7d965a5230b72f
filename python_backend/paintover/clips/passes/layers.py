"""Finds the passes in a folder, and chooses one for each role."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import get_args

from paintover.clips.manifest import MANIFEST
from paintover.clips.passes.exr import read_exr_header
from paintover.clips.passes.roles import UNNAMED, Naming, Role, naming_of, naming_of_file
from paintover.clips.passes.settings import SETTINGS
from paintover.core.errors import PaintoverError

MAX_FRAMES = 100_000
_SUFFIXES = (".exr", ".png", ".jpg", ".jpeg")
# A Cryptomatte layer's own two digits are no part of the frame's number.
_NUMBERED = re.compile(r"(.*?(?:Crypto(?:Object|Material|Asset)\d\d)?)((?:(?<=\.)-)?\d{1,9})(\D*)", re.DOTALL)
_PLACE = re.compile(r"%0?\d?d|#+")
_LATER_CRYPTOMATTE = re.compile(r"(crypto[a-z]*|ProxyMask|ObjectIds?)(0[1-9]|1\d)", re.IGNORECASE)
_GEOMETRY = {"depth", "normals", "ids"}


@dataclass(frozen=True, eq=False)
class Series:
    """Files that differ only in their number."""

    folder: Path
    name: str
    files: Mapping[int, str]

    def path(self, number: int) -> Path:
        return self.folder / self.files[number]

    @property
    def first(self) -> Path:
        return self.path(min(self.files))

    @property
    def is_exr(self) -> bool:
        return self.name.lower().endswith(".exr")


@dataclass(frozen=True, eq=False)
class PassLayer:
    """`channels` are an EXR's, in the order of their components."""

    series: Series
    prefix: str
    channels: tuple[str, ...]
    naming: Naming
    damage: PaintoverError | None = None

    @property
    def name(self) -> str:
        return self.series.name + f":{self.prefix}" * bool(self.prefix)


def _series_in(folder: Path, shown_as: str = "") -> Iterator[Series]:
    groups: dict[str, dict[int, str]] = defaultdict(dict)
    for path in sorted(folder.iterdir()):
        if path.suffix.lower() in _SUFFIXES and not path.name.startswith("."):
            found = _NUMBERED.fullmatch(path.stem)
            name, number = (f"{found[1]}#{found[3]}{path.suffix}", int(found[2])) if found else (path.name, 0)
            # With unlike padding, two files may have one number. They are then rivals.
            groups[path.name if number in groups.get(name, ()) else name][number] = path.name
    return (Series(folder, shown_as + name, files) for name, files in groups.items())


def _series_of(source: Path) -> list[Series]:
    if source.is_dir():
        folders = [path for path in sorted(source.iterdir()) if path.is_dir() and not path.name.startswith(".")]
        plain = (folder for folder in folders if not (folder / MANIFEST).exists())
        return [*_series_in(source), *(series for folder in plain for series in _series_in(folder, f"{folder.name}/"))]
    if source.suffix.lower() != ".exr" or not source.parent.is_dir():
        return []
    if source.is_file():
        found = _NUMBERED.fullmatch(source.stem)
        return [Series(source.parent, source.name, {int(found[2]) if found else 0: source.name})]
    return [series for series in _series_in(source.parent) if series.name == _PLACE.sub("#", source.name)]


def _layers_in(series: Series) -> Iterator[PassLayer]:
    folder, _, file = series.name.rpartition("/")
    own = naming_of_file(folder, Path(file).stem)
    try:
        channels = read_exr_header(series.first).channels if series.is_exr else ()
    except PaintoverError as error:
        # It may be no pass at all, so the error waits until the folder is known to hold some.
        yield PassLayer(series, "", (), own, error)
        return
    groups: dict[str, dict[str, str]] = defaultdict(dict)
    for channel in channels:
        prefix, _, component = channel.rpartition(".")
        groups[prefix][component.upper()] = channel
    if {"R", "Z"} <= groups.get("", {}).keys():
        groups["Z"] = {"Z": groups[""].pop("Z")}
    for prefix, components in groups.items() or [("", {})]:
        order = [components[key] for key in "RGBXYZVA" if key in components] or list(components.values())
        if len(groups) <= 1:
            naming = naming_of(prefix) or own
        elif prefix:
            naming = naming_of(prefix) or Naming(None, 0)
        else:
            naming = Naming("color", 0)
        yield PassLayer(series, prefix, tuple(order), naming)


def find_layers(source: Path) -> list[PassLayer]:
    try:
        layers = [layer for series in _series_of(source) for layer in _layers_in(series)]
    except OSError as error:
        raise PaintoverError(f"Cannot read {error.filename} ({error.strerror}). Check its permissions.") from error
    # Of a Cryptomatte's layers only 00 is read. The one with no number is a preview.
    names = {layer.name for layer in layers}
    return [
        layer
        for layer in layers
        if not _LATER_CRYPTOMATTE.search(layer.prefix or layer.name) and f"{layer.name}00" not in names
    ]


def holds_passes(source: Path) -> bool:
    """Whether it is more than plain pictures. A stray normal map among videos is not."""
    if (source / MANIFEST).exists():
        return False
    layers = find_layers(source)
    return (
        any(each.naming.role == "depth" and each.series.is_exr for each in layers)
        or any(layer.prefix for layer in layers)
        or (source / SETTINGS).is_file()
        or (len(layers) > 1 and any(each.naming.role in _GEOMETRY and len(each.series.files) > 1 for each in layers))
    )


def _listed(layers: Sequence[PassLayer]) -> str:
    return ", ".join(layer.name for layer in layers[:12]) + f" and {len(layers) - 12} more" * (len(layers) > 12)


def _precedence(layer: PassLayer) -> tuple[int, bool]:
    """A PNG of a pass that is there as EXR too is its clipped preview."""
    return layer.naming.rank, not layer.series.is_exr


def choose_layers(
    source: Path, layers: Sequence[PassLayer], wanted: Mapping[Role, str | None]
) -> tuple[dict[Role, PassLayer], list[str]]:
    """Each role's layer, and a line for the user on each."""
    for damage in filter(None, (layer.damage for layer in layers)):
        raise damage
    chosen, lines, taken = dict[Role, PassLayer](), [], set(wanted.values())
    for role in get_args(Role):
        if role in wanted:
            name = wanted[role]
            rivals = best = [layer for layer in layers if name and name in (layer.name, layer.prefix)]
            if name is not None and not rivals:
                raise PaintoverError(f"{source} has no pass {name!r} for {role}. Choose from: {_listed(layers)}.")
        else:
            rivals = [each for each in layers if each.naming.role == role and not {each.name, each.prefix} & taken]
            first = min(map(_precedence, rivals), default=None)
            best = [layer for layer in rivals if _precedence(layer) == first]
        if len(best) > 1:
            raise PaintoverError(
                f"{source} has {len(best)} passes that could be {role}: {_listed(best)}. Give one shot's folder, "
                f'or choose in {SETTINGS}, as in {{"passes": {{"{role}": "{best[0].name}"}}}}.'
            )
        if best:
            chosen[role], others = best[0], [each for each in rivals if each not in best and each.naming != UNNAMED]
            lines.append(f"{role:11}{best[0].name}" + f" (rather than {_listed(others)})" * bool(others))
    if not chosen.keys() & {"color", "depth"}:
        raise PaintoverError(f"{source} has neither colour nor depth in: {_listed(layers)}. Name them in {SETTINGS}.")
    return chosen, lines


def _spans(numbers: Sequence[int]) -> str:
    starts = [n for n in range(len(numbers)) if not n or numbers[n] != numbers[n - 1] + 1]
    spans = [(numbers[start], numbers[end - 1]) for start, end in pairwise([*starts, len(numbers)])]
    return ", ".join(f"{a} to {b}" if b > a else str(a) for a, b in spans[:8]) + " and more" * (len(spans) > 8)


def frame_numbers(source: Path, layers: Sequence[PassLayer]) -> range:
    """Every pass must have every frame. They may be numbered in steps."""
    numbers = sorted({number for layer in layers for number in layer.series.files})
    step = min((b - a for a, b in pairwise(numbers)), default=1)
    whole = range(numbers[0], numbers[-1] + 1, step)
    if len(numbers) > MAX_FRAMES:
        raise PaintoverError(f"{source} has {len(numbers):,} frames, and the limit is {MAX_FRAMES:,}. Split it.")
    for layer in layers:
        if missing := [number for number in numbers if number not in layer.series.files]:
            raise PaintoverError(
                f"In {source}, {layer.series.name} has {len(layer.series.files)} of the {len(numbers)} frames that "
                f"the passes have, and lacks {_spans(missing)}. Render those, or remove them from the other passes."
            )
    for before, after in pairwise(numbers):
        if after - before != step:
            raise PaintoverError(
                f"In {source}, the frames jump from {before} to {after}. "
                "Render those between, or give each run a folder of its own."
            )
    return whole
