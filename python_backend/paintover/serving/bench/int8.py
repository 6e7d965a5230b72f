"""The part of `paintover bench` that sets nano's INT8 backend beside its best one in floats."""

import statistics
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from paintover.core.frame import Array, Frame
from paintover.core.surfaces import Surface
from paintover.renderers import sizing
from paintover.renderers.nano import atlas, conditioning
from paintover.renderers.nano.backends import choose_backend
from paintover.renderers.nano.int8.products import HAS_AVX2
from paintover.renderers.nano.renderer import NanoRenderer
from paintover.renderers.stream import Stream
from paintover.scoring.picture_metrics import psnr
from paintover.styles.style import Style

_NETWORK_ROUNDS, _PAINTING_ROUNDS = 40, 3


def _medians(tasks: Sequence[Callable[[], object]], rounds: int) -> list[float]:
    """Seconds for each. They take turns, after one that is not counted."""

    def timed(task: Callable[[], object]) -> float:
        start = time.perf_counter()
        task()
        return time.perf_counter() - start

    turns = [[timed(task) for task in tasks] for _ in range(1 + rounds)]
    return [statistics.median(own) for own in zip(*turns[1:], strict=True)]


def compare_int8(frames: Sequence[Frame], finished: Mapping[int, Array], style: Style) -> Iterator[str]:
    if not HAS_AVX2:
        yield "INT8 needs an x86 CPU with AVX2."
        return
    integers = NanoRenderer(backend="int8")
    merged, first = (
        integers.merged_model(style),
        sizing.fitted(frames[0], sizing.fit_for(frames[0].size, integers.spec), integers.spec),
    )
    planes, no_tint = (
        conditioning.condition(first, merged.figures, conditioning.LightMeter()),
        np.ones((len(Surface), 3)),
    )
    atlas.sample(
        merged.levels, planes.surface, planes.place, no_tint.astype(np.float32), planes.fine[conditioning.TEXTURE]
    )
    planes.fine[conditioning.HISTORY] = 0
    floats = NanoRenderer(backend=choose_backend(merged.painter, planes.fine, planes.coarse, integers=False))
    both, painted = (floats, integers), dict[NanoRenderer, list[Array]]()

    def paint(renderer: NanoRenderer) -> None:
        painted[renderer] = [one.color for one in Stream(renderer, style).paint_all(frames)]

    alone = _medians(
        [partial(r.merged_model(style).backend, planes.fine, planes.coarse, None) for r in both], _NETWORK_ROUNDS
    )
    whole = [s / len(frames) for s in _medians([partial(paint, r) for r in both], _PAINTING_ROUNDS)]
    yield f"{'INT8 against floats':28}{floats.backend:>8}{'int8':>8}"
    for label, (theirs, ours) in (("the network alone, ms", alone), ("all of painting, ms", whole)):
        yield f"{label:28}{1000 * theirs:8.1f}{1000 * ours:8.1f}   {theirs / ours:.2f}x"
    if finished:
        theirs, ours = (statistics.mean(psnr(painted[r][n], look) for n, look in finished.items()) for r in both)
        yield f"{'PSNR to the finished look':28}{theirs:8.2f}{ours:8.2f}   costs {theirs - ours:.2f} dB"
    yield f"{'PSNR to the floats':36}{psnr(np.stack(painted[integers]), np.stack(painted[floats])):8.2f}"
