"""Judges what the passes hold: colours, depths, ids and classes."""

from collections.abc import Iterator
from itertools import permutations

import numpy as np

from paintover.core.errors import PaintoverError
from paintover.core.frame import Array, Class
from paintover.serving.calibration.layout import FoundPass
from paintover.serving.calibration.scene import BOXES, Box, true_view
from paintover.serving.calibration.verdict import Verdict
from paintover.wire import converting
from paintover.wire import messages as m

_COLOR_TOLERANCE = 5
_DEPTH_TOLERANCE = 0.01


def _in_view(found: FoundPass) -> list[tuple[Box, Array]]:
    return [(box, inside) for box in BOXES if (inside := found.placement.inside(box.id)).any()]


def _box_colors(found: FoundPass, conventions: m.Conventions) -> tuple[Array, Array, tuple[int, ...]]:
    """The sRGB colours seen and wanted, N x 3, and the order of channels that makes them most alike."""
    color, boxes = converting.to_color("color", found.pixels, conventions), _in_view(found)
    seen = np.array([np.median(color[inside], axis=0) for _, inside in boxes])
    wanted = np.array([box.srgb for box, _ in boxes], float)
    return seen, wanted, max(permutations(range(3)), key=lambda order: float((seen[:, order] * wanted).sum()))


def judge_channel_order(found: FoundPass, conventions: m.Conventions) -> Verdict:
    order = _box_colors(found, conventions)[2]
    if order == (0, 1, 2):
        return Verdict("Red, green and blue are in their declared places.")
    other = {"bgra8": "rgba8", "rgba8": "bgra8"}.get(found.image.format) if order == (2, 1, 0) else None
    fix = f"Set its format to {other}." if other else f"Reorder its channels to match {found.image.format}."
    return Verdict(faults=[f"color has red, green and blue where {', '.join('RGB'[i] for i in order)} belong. {fix}"])


def judge_gamma(found: FoundPass, conventions: m.Conventions) -> Verdict:
    seen, wanted, order = _box_colors(found, conventions)
    seen, unit = seen[:, order], wanted / 255
    error = np.abs(seen - wanted).max(axis=1)
    if error.max() <= _COLOR_TOLERANCE:
        return Verdict(f"Colours are within {error.max():.0f} of 255 of their sRGB values.")
    linear = np.where(unit <= 0.04045, unit / 12.92, ((unit + 0.055) / 1.055) ** 2.4)
    if np.abs(seen - linear * 255).max() <= 2 * _COLOR_TOLERANCE:
        fix = "It is linear: set conventions.color_space to linear, or capture into an sRGB target."
    elif np.abs(seen - (1.055 * unit ** (1 / 2.4) - 0.055) * 255).max() <= 2 * _COLOR_TOLERANCE:
        fix = "Gamma was applied twice: " + (
            "set conventions.color_space to srgb."
            if conventions.color_space == "linear"
            else "write the encoded picture to a target that does not encode it again."
        )
    else:
        fix = "Turn off lighting, fog, exposure, tone mapping and colour grading for the capture."
    got, want = (tuple(int(value) for value in colors[error.argmax()]) for colors in (seen, wanted))
    return Verdict(faults=[f"color shows {got} for {want}. {fix}"])


def judge_depth(found: FoundPass, conventions: m.Conventions) -> Verdict:
    try:
        depth = converting.to_depth(found.pixels, conventions)
    except PaintoverError as error:
        return Verdict(faults=[str(error)])
    truth, placement, faults = true_view(), found.placement, []
    inside = np.any([mask for _, mask in _in_view(found)], axis=0)
    ratio = np.nan_to_num(depth[inside], posinf=1e9) / placement.applied_to(truth.depth_m)[inside]
    scale = float(np.median(ratio))
    if np.isinf(depth[inside]).any():
        faults.append("depth has boxes that count as sky. Raise conventions.sky_depth, or use a 32-bit float target.")
    elif _is_uneven(ratio):
        faults.append(
            "depth is not proportional to distance. Send linear depth as floats, not the depth buffer's own values."
            if _is_uneven(ratio / placement.applied_to(truth.slant)[inside])
            else "depth is the distance from the eye. Send the distance along the view axis."
        )
    elif abs(scale - 1) > _DEPTH_TOLERANCE:
        faults.append(
            f"depth reads {5 * scale:.4g} m at 5 m. Set conventions.unit_m to {conventions.unit_m / scale:.3g} if "
            f"every length is in that unit, or else multiply depth by {1 / scale:.3g}."
        )
    if (near_sky := placement.inside(0) & np.isfinite(depth)).any():
        nearest = float(found.pixels[near_sky].min())
        faults.append(f"depth puts the sky at {nearest:.6g}. Set conventions.sky_depth just below that.")
    return Verdict(f"Depth reads {5 * scale:.3f} m at 5 m, and the sky is infinitely far.", faults)


def _is_uneven(ratio: Array) -> bool:
    # The quantiles leave out the boxes' sides, where half a pixel changes depth by more than the tolerance.
    low, high = np.quantile(ratio, (0.1, 0.9))
    return bool(high > low * (1 + 2 * _DEPTH_TOLERANCE))


def judge_ids(found: FoundPass, classes: FoundPass | None, listed: set[int]) -> Verdict:
    faults = [*_id_faults(found), *(_class_faults(classes) if classes else ())]
    if missing := [str(box.id) for box in BOXES if box.id not in listed]:
        faults.append(f"entities has no record of id {', '.join(missing)}. List every entity that is drawn.")
    return Verdict("Ids 1, 2, 300 and 70000 are exact, up to their edges.", faults)


def _id_faults(found: FoundPass) -> Iterator[str]:
    ids = np.nan_to_num(found.pixels.astype(np.float64), nan=-1)
    seen = {box.id: float(np.median(ids[inside])) for box, inside in _in_view(found)}
    if wrong := {wanted: got for wanted, got in seen.items() if got != wanted}:
        narrowed = all(
            wanted > 255 and got in (wanted % 256, wanted % 65536, 255, 65504, 65535) for wanted, got in wrong.items()
        )
        fix = (
            "Its target is too narrow: use 32 bits, or map slots back to ids before sending."
            if narrowed
            else "Draw ids without gamma, tone mapping or compression, and use the slot table of the same tick."
        )
        yield f"instances shows {', '.join(f'{got:g} for id {wanted}' for wanted, got in wrong.items())}. {fix}"
    if sky := np.median(ids[found.placement.inside(0)]):
        yield f"instances shows {sky:g} for the sky. Clear its target to 0."
    if strays := np.count_nonzero(~np.isin(ids, [sky, *seen.values(), *(box.id for box in BOXES)])):
        yield f"instances has {strays} pixels of ids that no box has. Turn off anti-aliasing and filtering for it."


def _class_faults(found: FoundPass) -> Iterator[str]:
    boxes = np.any([inside for _, inside in _in_view(found)], axis=0)
    others = np.setdiff1d(found.pixels, (Class.UNLABELLED, Class.SKY, Class.PROP))
    if others.size or (found.pixels[boxes] != Class.PROP).any():
        yield (
            f"classes holds {np.unique(found.pixels)[:8].tolist()}, but the boxes are props (6) before the sky (1). "
            "Draw classes without gamma, anti-aliasing or filtering."
        )
