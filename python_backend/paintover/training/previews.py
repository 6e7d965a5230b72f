"""Paints held-out clips through the serving path, tuned and untuned, and judges the result."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from paintover.clips.clip import Clip
from paintover.clips.manifest import BLOCKOUT, TARGET
from paintover.clips.video_in import Picture
from paintover.clips.video_out import steady_layout, write_video
from paintover.core.files import replacing
from paintover.core.frame import Array
from paintover.renderers.stream import Stream
from paintover.scoring import entity_metrics
from paintover.scoring.detection.registry import DetectorFor
from paintover.scoring.picture_metrics import psnr
from paintover.scoring.score import Scored, follow, results
from paintover.scoring.tables import comparison, laid_out, remarks
from paintover.styles.style import Style
from paintover.training.objective import Objective

_CELL_PX, _MIN_FRAMES = 480, 4


def spread_over_levels(clips: Sequence[Clip], most: int) -> list[Clip]:
    """The first clip of each level, then the second, and so on."""
    levels = [clip.manifest.level for clip in clips]
    order = sorted(range(len(clips)), key=lambda n: levels[:n].count(levels[n]))
    return [clips[n] for n in order[:most]]


def labelled(picture: Array, label: str) -> Array:
    cell = cv2.resize(picture, (_CELL_PX, math.ceil(_CELL_PX * len(picture) / picture.shape[1])), interpolation=3)
    bar = np.full((22, _CELL_PX, 3), 24, np.uint8)
    cv2.putText(bar, label, (5, 15), cv2.FONT_HERSHEY_SIMPLEX, 0.45, (235, 235, 235), 1, cv2.LINE_AA)
    return np.vstack([bar, cell])


class Previews:
    """Under FSDP every process paints, since a pass needs every shard, and only the one that `writes` keeps it."""

    columns = ("blockout", "untuned", "tuned", "target")

    def __init__(self, objective: Objective, clips: Sequence[Clip], folder: Path, *, writes: bool) -> None:
        self._objective, self._clips, self._folder, self._writes = objective, clips, folder, writes
        self._baselines: dict[Path, tuple[Array, Array]] = {}

    def _baseline(self, style: Style) -> Style:
        return replace(style, loras={})

    def _reference(self, clip: Clip, number: int) -> Array:
        """What a frame should come to look like."""
        return next(islice(clip.pictures(TARGET), number, None))

    def _painted(self, clip: Clip, style: Style, *, tuned: bool, brief: bool) -> Iterator[Array]:
        look = style if tuned else self._baseline(style)
        with self._objective.previewing() as renderer:
            count = max(_MIN_FRAMES, renderer.spec.chunk_frames) if brief else None
            yield from (painted.color for painted in Stream(renderer, look).paint_all(islice(clip.frames(), count)))

    def preview(self, style: Style, step: int) -> tuple[Array, dict[str, float]]:
        """A sheet of the last frame of each clip's first chunk, and those frames' mean PSNR."""
        rows, scores = [], []
        for clip in self._clips:
            painted = list(self._painted(clip, style, tuned=True, brief=True))
            if clip.folder not in self._baselines:
                *_, untuned = self._painted(clip, style, tuned=False, brief=True)
                self._baselines[clip.folder] = untuned, self._reference(clip, len(painted) - 1)
            untuned, truth = self._baselines[clip.folder]
            cells = next(islice(clip.pictures(BLOCKOUT), len(painted) - 1, None)), untuned, painted[-1], truth
            rows.append(np.hstack(list(map(labelled, cells, self.columns))))
            scores.append([psnr(cell, truth) for cell in cells[1:3]])
        sheet = np.vstack(rows)
        if self._writes:
            with replacing(self._folder / f"step-{step:06}.png") as partial:
                partial.write_bytes(bytes(cv2.imencode(".png", sheet[..., ::-1])[1]))
        return sheet, dict(zip(self.columns[1:3], np.mean(scores, axis=0).tolist(), strict=True))

    def _write_video(self, clip: Clip, style: Style, path: Path, *, tuned: bool) -> float:
        scores = []

        def pictures() -> Iterator[Picture]:
            painted = self._painted(clip, style, tuned=tuned, brief=False)
            for number, (color, truth) in enumerate(zip(painted, clip.pictures(TARGET), strict=True)):
                scores.append(psnr(color, truth))
                yield Picture(color, number, 1)

        if self._writes:
            write_video(path, steady_layout(clip.size, clip.manifest.fps), pictures())
        else:
            list(pictures())
        return float(np.mean(scores))

    def _write_results(self, report: dict[str, Any]) -> None:
        with replacing(self._folder.parent / "results.json") as partial:
            partial.write_text(json.dumps({"version": 1, **report}, indent=2) + "\n", "utf-8")

    def evaluate(self, style: Style, detector_for: DetectorFor) -> Iterator[str]:
        """Paint the clips whole, and give lines on their PSNR and entity score, which are also kept as JSON."""
        videos = {
            (clip, name): self._folder / f"{number}-{clip.folder.resolve().name}-{name}.mp4"
            for number, clip in enumerate(self._clips)
            for name in self.columns[1:3]
        }
        psnrs = [self._write_video(clip, style, path, tuned=name == "tuned") for (clip, name), path in videos.items()]
        if not self._writes:
            return
        scores: dict[str, list[Scored]] = {name: [] for name in self.columns[1:3]}
        for clip in self._clips:
            detector = detector_for(clip.manifest.subjects)
            if entity_metrics.scored(truth := follow(clip, clip.folder / TARGET, detector)):
                for name, own in scores.items():
                    own.append(
                        Scored(
                            clip, videos[clip, name], detector.name, follow(clip, videos[clip, name], detector), truth
                        )
                    )
        report: dict[str, Any] = {
            name: {"psnr": float(np.mean(psnrs[n::2])), "entities": results(own) if own else None}
            for n, (name, own) in enumerate(scores.items())
        }
        self._write_results(report)
        untuned, tuned = report["untuned"], report["tuned"]
        yield f"PSNR on {len(self._clips)} held-out clips: {tuned['psnr']:.1f} dB tuned, {untuned['psnr']:.1f} untuned."
        if tuned["entities"]:
            columns = {name: report[name]["entities"] for name in scores} | {
                "true video": tuned["entities"]["true_video"]
            }
            yield laid_out(comparison(columns))
            yield from remarks(tuned["entities"])
        else:
            frames = entity_metrics.SHORTEST_LIFE
            yield f"No entity is clearly seen for {frames} frames of them, so there is no entity score."
