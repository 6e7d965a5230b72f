"""Paints held-out clips through the serving path: undistilled, by the student and by its teacher."""

import math
from collections.abc import Iterator
from itertools import chain, islice, repeat

import numpy as np

from paintover.clips.clip import Clip
from paintover.clips.manifest import TARGET
from paintover.clips.video_in import Picture
from paintover.clips.video_out import steady_layout, write_video
from paintover.core.errors import PaintoverError
from paintover.core.frame import Array
from paintover.renderers.stream import Stream
from paintover.scoring.detection.registry import DetectorFor
from paintover.scoring.picture_metrics import Perceptual, psnr
from paintover.scoring.tables import laid_out
from paintover.styles.style import Style
from paintover.training.distilling.student import Student
from paintover.training.previews import Previews, labelled

_JUDGED_FRAMES, _MAX_DB = 4, 99.0
_MEASURES = {
    "distance_to_teacher": ("distance to the teacher", "{:.4f}"),
    "psnr_to_teacher": ("PSNR to the teacher, dB", "{:.1f}"),
    "distance_to_target": ("distance to the target", "{:.4f}"),
    "psnr_to_target": ("PSNR to the target, dB", "{:.1f}"),
}
Scores = dict[str, list[list[float]]]
"""For each measure, a row for each judged frame, with a value for each painter that it concerns."""


class Comparison(Previews):
    columns = ("blockout", "undistilled", "student", "teacher")
    _objective: Student

    def _baseline(self, style: Style) -> Style:
        return self._objective.undistilled

    def _reference(self, clip: Clip, number: int) -> Array:
        with self._objective.previewing() as renderer:
            *_, last = self._objective.teacher_stream(renderer).paint_all(islice(clip.frames(), number + 1))
        return last.color

    def _side_by_side(self, clip: Clip, style: Style, perceptual: Perceptual, scores: Scores) -> Iterator[Array]:
        count = clip.manifest.frames
        judged = {math.ceil(count * (n + 1) / _JUDGED_FRAMES) - 1 for n in range(_JUDGED_FRAMES)}
        targets = clip.pictures(TARGET) if clip.target else repeat(None, count)
        with self._objective.previewing() as renderer:
            streams = (
                Stream(renderer, self._baseline(style)),
                Stream(renderer, style),
                self._objective.teacher_stream(renderer),
            )
            rows = zip(clip.frames(), targets, *(stream.paint_all(clip.frames()) for stream in streams), strict=True)
            for number, (frame, target, *painted) in enumerate(rows):
                pictures = [one.color for one in painted]
                for name, reference, own in (("teacher", pictures[2], pictures[:2]), ("target", target, pictures)):
                    if reference is not None and number in judged:
                        scores[f"distance_to_{name}"].append(perceptual.distances(reference, *own))
                        scores[f"psnr_to_{name}"].append([min(psnr(one, reference), _MAX_DB) for one in own])
                yield np.hstack(list(map(labelled, [frame.color, *pictures], self.columns)))

    def evaluate(self, style: Style, detector_for: DetectorFor) -> Iterator[str]:
        try:
            perceptual = Perceptual()
        except OSError as error:
            raise PaintoverError(
                "The student is finished, but measuring it needs microsoft/resnet-50 (100 MB), which could not be "
                "loaded. Connect to the network, and run the same command again."
            ) from error
        scores: Scores = {name: [] for name in _MEASURES}
        for number, clip in enumerate(self._clips):
            sheets = self._side_by_side(clip, style, perceptual, scores)
            first, path = next(sheets), self._folder / f"{number}-{clip.folder.resolve().name}.mp4"
            pictures = (Picture(sheet, n, 1) for n, sheet in enumerate(chain([first], sheets)))
            write_video(path, steady_layout((first.shape[1], len(first)), clip.manifest.fps), pictures)
        names, means = self.columns[1:], {key: np.mean(rows, axis=0).tolist() for key, rows in scores.items() if rows}
        report = {name: {key: row[n] for key, row in means.items() if n < len(row)} for n, name in enumerate(names)}
        self._write_results(report)
        table = [[f"{len(self._clips)} held-out clips", *names]]
        for key in means:
            label, shape = _MEASURES[key]
            table.append([label, *(shape.format(own[key]) if key in own else "" for own in report.values())])
        yield laid_out(table)
        if report["student"]["distance_to_teacher"] >= report["undistilled"]["distance_to_teacher"]:
            before, after = (report[name].get("distance_to_target", math.inf) for name in names[:2])
            if after >= before:
                yield "The student is no nearer than it began. Try more --steps, more clips or another --rate."
