"""Samples a file's ranges and choices. Each key draws from its own stream, so editing one never changes another."""

import zlib
from collections.abc import Callable, Iterator, Mapping
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin

import numpy as np
from numpy.random import Generator

from paintover.clips.scenarios.spec import Table
from paintover.core.errors import PaintoverError

Picker = Callable[[str, list[Any], type], Any]

_FIXED = ("version", "seed", "clips", "name")
_PLACES = ("focus", "at")


def stream(seed: int, clip: int, purpose: str) -> Generator:
    return np.random.default_rng([seed, clip, zlib.crc32(purpose.encode())])


def plain_types(annotation: Any) -> Iterator[Any]:
    """The alternatives of a field's type, without constraints or None."""
    if get_origin(annotation) is Annotated:
        yield from plain_types(get_args(annotation)[0])
    elif get_origin(annotation) in (Union, UnionType):
        for option in get_args(annotation):
            yield from plain_types(option)
    elif annotation is not type(None):
        yield annotation


def table_in(annotation: Any) -> type[Table] | None:
    """The table that a field holds, alone or in a list."""
    wanted = next(plain_types(annotation))
    inner = get_args(wanted)[0] if get_origin(wanted) is list else wanted
    return inner if isinstance(inner, type) and issubclass(inner, Table) else None


def sampled(fields: Mapping[str, Any], model: type[Table], pick: Picker, prefix: str = "") -> dict[str, Any]:
    """The fields, with one value wherever a key that takes one was given a list."""
    out = dict(fields)
    for key, value in fields.items():
        if key not in model.model_fields or key in _FIXED:
            continue
        annotation, place = model.model_fields[key].annotation, prefix + key
        wanted, table = next(plain_types(annotation)), table_in(annotation)
        if table and isinstance(value, dict):
            out[key] = sampled(value, table, pick, f"{place}.")
        elif table and isinstance(value, list):
            out[key] = [
                sampled(row, table, pick, f"{place}[{number}].") if isinstance(row, dict) else row
                for number, row in enumerate(value, 1)
            ]
        elif isinstance(value, list) and get_origin(wanted) is not list and not _is_point(key, value):
            _check(place, value, wanted)
            out[key] = pick(place, value, wanted)
    return out


def _is_point(key: str, values: list[Any]) -> bool:
    return key in _PLACES and any(isinstance(value, int | float) for value in values)


def _check(place: str, options: list[Any], wanted: type) -> None:
    if not options:
        raise PaintoverError(f"{place} is an empty list. Give it a value, or leave the key out.")
    if wanted in (int, float):
        numbers = all(type(option) in (int, wanted) for option in options)
        if not (numbers and len(options) == 2 and options[0] <= options[1]):
            kind = "whole numbers" if wanted is int else "numbers"
            raise PaintoverError(f"{place} is {options}. Write a range as two {kind}, [lowest, highest].")


def drawing(seed: int, clip: int) -> Picker:
    def pick(place: str, options: list[Any], wanted: type) -> Any:
        if wanted is int:
            return int(stream(seed, clip, place).integers(options[0], options[1] + 1))
        if wanted is float:
            share, (low, high) = stream(seed, clip, place).random(), options
            # Apparent sizes span a factor of 30, so each doubling gets an equal share of the clips.
            value = low * (high / low) ** share if place == "size_px" and low > 0 else low + share * (high - low)
            return float(np.clip(round(value, 3), low, high))
        # Choices are dealt like cards, so that even a few clips show them all.
        deal, card = divmod(clip, len(options))
        return options[stream(seed, deal, place).permutation(len(options))[card]]

    return pick


def nth_option(n: int) -> Picker:
    """For checking a file: counting n upwards reaches every choice, and both ends of every range."""
    return lambda _place, options, _wanted: options[n % len(options)]
