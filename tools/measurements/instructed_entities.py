"""`python -m tools measure instructed-entities` takes nano's entity score while it is being directed.

The detector makes more mistakes at night and in fog, so the true video is drawn again under the same instructions.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from paintover.clips.clip import Clip, find_clips
from paintover.clips.video_in import Picture
from paintover.clips.video_out import steady_layout, write_video
from paintover.core.frame import Array, Frame
from paintover.core.instructions import ATTACK, attackers
from paintover.renderers.interface import Renderer
from paintover.renderers.nano.renderer import NanoRenderer
from paintover.renderers.stream import Stream
from paintover.sandbox.entity_models import Appearance
from paintover.sandbox.level_catalog import open_level
from paintover.sandbox.stage import DEFAULT_SUN, Shot, Stage
from paintover.scoring.detection.registry import load_detector
from paintover.scoring.score import Scored, follow, results
from paintover.scoring.tables import as_text
from paintover.styles.style import DEFAULT_STYLE, Library

from tools.measurements.skies import INSTRUCTIONS, atmosphere_of


def _directed(clip: Clip, seed: int) -> Iterator[Frame]:
    """Each second brings another time and weather, and the attack key is held for its second half."""
    sequence = [INSTRUCTIONS[1 + number] for number in np.random.default_rng(seed).permutation(len(INSTRUCTIONS) - 1)]
    for frame in clip.frames():
        held = float(frame.time_s % 1 > 0.5)
        yield replace(frame, instructions=sequence[int(frame.time_s) % len(sequence)], player_input={ATTACK: held})


def _truths(stage: Stage, clip: Clip, frames: Iterable[Frame]) -> Iterator[Array]:
    look = clip.manifest.look or DEFAULT_STYLE
    for frame in frames:
        assert frame.camera is not None
        if frame.index == 0:
            stage.load(open_level(clip.manifest.level), frame.sun_direction or DEFAULT_SUN)
        appearances, sky = (
            dict.fromkeys(attackers(frame), Appearance(attacking=True)),
            atmosphere_of(frame.instructions),
        )
        shot = Shot(frame.camera, frame.size, frame.entities, frame.index, frame.time_s, appearances, sky)
        yield stage.finished(shot, [look]).colors[look]


def _written(path: Path, clip: Clip, colors: Iterable[Array]) -> Path:
    pictures = (Picture(color, index, 1) for index, color in enumerate(colors))
    write_video(path, steady_layout(clip.size, clip.manifest.fps), pictures)
    return path


def score_directed(stage: Stage, renderer: Renderer, clip: Clip, seed: int, folder: Path) -> Scored:
    """Leaves the paint and the true video in `folder`."""
    paints = Stream(renderer, Library().get(clip.manifest.look)).paint_all(_directed(clip, seed))
    video = _written(folder / "painted.mp4", clip, (painted.color for painted in paints))
    truth = _written(folder / "true.mp4", clip, _truths(stage, clip, _directed(clip, seed)))
    detector = load_detector("sandbox")(clip.manifest.subjects)
    return Scored(clip, video, detector.name, follow(clip, video, detector), follow(clip, truth, detector))


def main(suite: Annotated[Path, typer.Argument(help="The output of `paintover suite`.")]) -> None:
    """Print the suite's table for directed paint, beside a true video under the same instructions."""
    clips, renderer = find_clips(suite / "clips"), NanoRenderer()
    with Stage() as stage:
        scores = [
            score_directed(stage, renderer, Clip(path), seed, suite / "directed" / path.relative_to(suite / "clips"))
            for seed, path in enumerate(clips)
        ]
    print(as_text(results(scores)))
