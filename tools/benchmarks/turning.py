"""How close live frames come to the finished look while the camera turns, from an empty memory."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from paintover.core.frame import Array
from paintover.live.options import LiveOptions
from paintover.renderers.interface import Renderer
from paintover.renderers.stream import Stream
from paintover.styles.style import DEFAULT_STYLE

from tools.benchmarks.replay import Replay
from tools.benchmarks.scenes import SCORED_EVERY, ScriptedWalk
from tools.measurements.theme_styles import theme_style

COLUMNS = ("coverage", "reprojected", "exact there", "fill", "blockout there", "live", "stale", "exact", "age")


@dataclass(frozen=True, eq=False)
class ScoredFrame:
    """One scored frame. `painted` marks reprojected scenery and `filled` the rest of the scenery."""

    pictures: dict[str, Array]
    painted: Array
    filled: Array
    age_s: float


def samples(scene: ScriptedWalk, renderer: Renderer, options: LiveOptions) -> Iterator[ScoredFrame]:
    """The scored frames from the first paint on. Before it, there is no stale frame to compare with."""

    def exactly(_: str) -> Array:
        painted = Stream(renderer, theme_style(DEFAULT_STYLE)).paint_all(scene.frames)
        return np.stack([paint.color for i, paint in enumerate(painted) if i % SCORED_EVERY == 0])

    exact = scene.kept(f"exact-{renderer.weights_hash[:8]}", exactly)
    for shown, snapshot in Replay(renderer, options, style=theme_style(DEFAULT_STYLE)).play(scene.frames):
        frame, at = shown.timed.frame, shown.timed.frame.index // SCORED_EVERY
        if frame.index % SCORED_EVERY or shown.color is None or shown.quality is None:
            continue
        assert snapshot.picture is not None and snapshot.painted and frame.instances is not None
        scenery = cv2.dilate((frame.instances > 0).view(np.uint8), np.ones((9, 9), np.uint8)) == 0
        pictures = {"blockout": frame.color, "stale": snapshot.picture, "live": shown.color, "exact": exact[at]}
        painted, age_s = shown.quality > 0, shown.timed.clock_s - snapshot.painted.clock_s
        yield ScoredFrame(pictures | {"target": scene.targets[at]}, scenery & painted, scenery & ~painted, age_s)


def measure(taken: list[ScoredFrame]) -> dict[str, float]:
    """Coverage, PSNRs from the squared error of all the frames together, and the mean paint age."""
    errors: dict[str, list[Array]] = defaultdict(list)
    for sample in taken:
        target = sample.pictures["target"].astype(np.float32)
        squared = {name: ((picture - target) ** 2).mean(axis=2) for name, picture in sample.pictures.items()}
        for name in ("live", "stale", "exact"):
            errors[name].append(squared[name].ravel())
        for name, picture, mask in (
            ("reprojected", "live", sample.painted), ("exact there", "exact", sample.painted),
            ("fill", "live", sample.filled), ("blockout there", "blockout", sample.filled),
        ):  # fmt: skip
            errors[name].append(squared[picture][mask])
    pooled = {name: np.concatenate(parts) for name, parts in errors.items()}
    found = {name: float(10 * np.log10(255**2 / e.mean())) if e.size else np.nan for name, e in pooled.items()}
    found["coverage"] = 100 * pooled["reprojected"].size / (pooled["reprojected"].size + pooled["fill"].size)
    found["age"] = float(np.mean([sample.age_s for sample in taken]))
    return {name: found[name] for name in COLUMNS}
