"""Recovers a look from finished views: its light, and a material for each part."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from paintover.core.errors import PaintoverError
from paintover.core.frame import Array
from paintover.styles.look import Look
from paintover.training.nano.charts import Chart, charts_of
from paintover.training.nano.look_file import Recovered, write_look
from paintover.training.nano.look_fit import fit_look
from paintover.training.nano.surfaces import Delighter, Group, Source, Surfaces, surfaces_of
from paintover.training.nano.tiles import Tile, tile_of
from paintover.training.nano.views import Scene, View, conditioner_on, spread

MAX_RECOVERED = 40
# The views that are read for materials, and for the light: at least so many, and else so many pixels.
_FOR_MATERIALS, _FOR_LIGHT = (48, 24_000_000), (8, 2_200_000)
_MOST_FOR_LIGHT, _MOST_CHARTED = 16, 64
_CHARTS_OF_A_GROUP, _TEXELS_OF_A_GROUP = 20, 4_000_000
_TEXEL_M = (0.002, 0.5)
# A group that covers little of the views, or of what its namesake does, takes a material that was seen better.
_RARE, _MINOR, _ALIKE = 0.002, 0.1, 0.05
# Estimated depth takes a wall and its windows for one face, so its pattern is only hinted at.
_ESTIMATED_CONTRAST = 0.35
_CPU = torch.device("cpu")

Views = Callable[[], Iterator[View]]
Charts = list[list[Chart]]


def _some(views: Views, budget: tuple[int, int], most: int | None = None) -> Views:
    areas = [view.tensors["trust"].numel() for view in views()]
    count = min(len(areas), most or len(areas), max(budget[0], math.ceil(len(areas) * budget[1] / sum(areas))))
    chosen = spread(count, len(areas), 0.5)
    return lambda: (view for number, view in enumerate(views()) if number in chosen)


def _group_image(surfaces: Surfaces, groups: Sequence[Group]) -> Array:
    """Numbers the groups from 1."""
    numbers = {group: number for number, group in enumerate(groups, 1)}
    return np.array([*(numbers.get(source.group, 0) for source in surfaces.sources), 0])[surfaces.source]


def _survey(views: Views) -> tuple[Counter[Source], dict[Group, float]]:
    """Each source's pixels, and a texel for each group, commonest first: as fine as its nearer views."""
    coverage, widths, conditioner = Counter[Source](), defaultdict[Group, list[Array]](list), conditioner_on(_CPU)
    totals = Counter[Group]()
    for view in views():
        surfaces = surfaces_of(Scene(view, conditioner))
        counts, some = np.bincount(surfaces.source.ravel() + 1)[1:], np.s_[::5, ::5]
        for number, (source, count) in enumerate(zip(surfaces.sources, counts.tolist(), strict=True)):
            coverage[source] += count
            totals[source.group] += count
            widths[source.group].append(surfaces.pixel_m[some][surfaces.source[some] == number])
    typical = {group: np.quantile(np.concatenate([*widths[group], [_TEXEL_M[1]]]), 0.25) for group in totals}
    return coverage, {group: float(np.clip(typical[group], *_TEXEL_M)) for group, _ in totals.most_common()}


def _fitted(views: Views, groups: Sequence[Group]) -> Look:
    scenes = [Scene(view, conditioner_on(_CPU)) for view in views()]
    return fit_look(scenes, [_group_image(surfaces_of(scene), groups) for scene in scenes])


def _gathered(views: Views, look: Look, texels_m: dict[Group, float]) -> tuple[Array, Charts]:
    """Each group's mean colour, and its best charts."""
    groups, delight, conditioner = list(texels_m), Delighter(look), conditioner_on(_CPU)
    charted_m = np.array([0.0, *texels_m.values()]) * (np.arange(len(groups) + 1) <= _MOST_CHARTED)
    sums, charts = np.zeros((4, len(groups) + 1)), [list[Chart]() for _ in range(len(groups) + 1)]
    for view in views():
        surfaces = surfaces_of(scene := Scene(view, conditioner))
        group, (color, weight) = _group_image(surfaces, groups), delight(scene)
        planes = [*(color[..., channel] * weight for channel in range(3)), weight]
        sums += [np.bincount(group.ravel(), plane.ravel(), len(groups) + 1) for plane in planes]
        for own, chart in charts_of(surfaces, group, charted_m, color, weight):
            kept = replace(chart, pattern=chart.pattern * _ESTIMATED_CONTRAST) if view.estimated else chart
            best = sorted([*charts[own], kept], key=lambda one: -one.quality)[:_CHARTS_OF_A_GROUP]
            charts[own] = best[: (np.cumsum([one.weight.size for one in best]) <= _TEXELS_OF_A_GROUP).sum()]
    return (sums[:3, 1:] / sums[3, 1:]).T, charts[1:]


def _materials(shares: Counter[Group], texels_m: dict[Group, float], means: Array, charts: Charts) -> list[Recovered]:
    materials, colors = list[Recovered](), list[Array]()
    for (group, texel_m), mean, own in zip(texels_m.items(), means, charts, strict=True):
        apart = [float(np.linalg.norm(mean - other)) for other in colors]
        namesake = next((one for one in materials if one.groups[0].name == group.name), None)
        is_rare, is_full = shares[group] < _RARE * shares.total(), len(materials) == MAX_RECOVERED
        if namesake and (is_rare or is_full or shares[group] < _MINOR * shares[namesake.groups[0]]):
            namesake.groups.append(group)
        elif is_full or (is_rare and not own and min(apart, default=1) < _ALIKE):
            materials[int(np.argmin(apart))].groups.append(group)
        else:
            tile = (tile_of(own) if own else None) or Tile(np.zeros((16, 16, 3)), 1 / texel_m, in_place=True)
            color = mean + (mean + 0.02) * tile.pattern
            materials.append(Recovered([group], color, tile.width * texel_m, tile.in_place))
            colors.append(mean)
    return materials


def recover_look(all_views: Views, folder: Path) -> None:
    """Writes look.toml and its pictures."""
    views, shares = _some(all_views, _FOR_MATERIALS), Counter[Group]()
    coverage, texels_m = _survey(views)
    if not coverage:
        raise PaintoverError("The clips show only sky, figures and HUD, so they have no material. Record scenery.")
    for source, pixels in coverage.items():
        shares[source.group] += pixels
    look = _fitted(_some(views, _FOR_LIGHT, _MOST_FOR_LIGHT), list(texels_m))
    write_look(folder, look, coverage, _materials(shares, texels_m, *_gathered(views, look, texels_m)))
