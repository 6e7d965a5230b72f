"""Stores pairs that a Python program made itself, with the checks that a recorder would have made."""

import logging
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from paintover.clips import manifest as mf
from paintover.clips.caption import note_subjects
from paintover.clips.clip import Clip
from paintover.clips.overwriting import is_free, replacing_clip
from paintover.clips.scenarios.spec import Scenario
from paintover.clips.validation.validate import store_report, validate
from paintover.clips.writer import ClipWriter
from paintover.core.errors import PaintoverError
from paintover.core.frame import Array, Frame
from paintover.core.outputs import check_writable
from paintover.recording.jobs import training_caption
from paintover.wire import messages as m
from paintover.wire.frame_reader import FrameReader
from paintover.wire.frames import write_frame

log = logging.getLogger("paintover")

_SHOWN = {0, 4, 8, 16, 32, 48, 72, 120}


def _as_received(frame: Frame, reader: FrameReader) -> Frame:
    """The frame as a backend would get it, so that it meets the same checks and conversions."""
    parts = write_frame(frame)
    return reader.read(m.FrameHeader.model_validate_json(parts[0]), parts)


def _check_pair(frame: Frame, target: Array, first: Frame) -> None:
    if frame.size != first.size or 0 in frame.size:
        raise PaintoverError(
            "Frame {} is {}x{}, and the first {}x{}. Give a clip's frames one size, above 0.".format(
                frame.index, *frame.size, *first.size
            )
        )
    if np.shape(target) != frame.color.shape or np.asarray(target).dtype != np.uint8:
        raise PaintoverError(
            f"The finished picture of frame {frame.index} has the shape {np.shape(target)} and is "
            f"{np.asarray(target).dtype}. Give RGB uint8 of the blockout's shape, {frame.color.shape}."
        )


def _checked_ids(frame: Frame, ids: Array) -> Array:
    ids = np.asarray(ids)
    if ids.shape != frame.color.shape[:2] or ids.dtype.kind not in "iu" or not 0 <= ids.min() <= ids.max() < 1 << 32:
        raise PaintoverError(
            f"The finished ids of frame {frame.index} have the shape {ids.shape} and are {ids.dtype}. "
            f"Give whole numbers from 0, in the shape {frame.color.shape[:2]}."
        )
    return ids


def write_pairs(
    folder: Path, pairs: Iterable[tuple[Frame, Array] | tuple[Frame, Array, Array]], fps: float,
    description: str | None, *, force: bool = False,
) -> None:  # fmt: skip
    # Pairs may be of play, which cannot be done again, so not even an earlier call's clip is replaced unasked.
    if folder.is_file() or not (force or is_free(folder)):
        remedy = "" if folder.is_file() else ", or pass force=True to replace the clip in it"
        raise PaintoverError(f"{folder} exists already. Give a new or empty folder{remedy}.")
    check_writable(folder)
    if not 1e-3 <= fps <= 1000:
        raise PaintoverError(f"fps is {fps}. Give the frames in a second, up to 1000.")
    origin, reader = mf.Origin(source="play", engine="python", fps=fps), FrameReader(m.Conventions())
    subjects: dict[str, mf.Subject] = {}
    first = None
    with replacing_clip(folder) as partial:
        with ClipWriter(partial, origin, _SHOWN) as writer:
            for given, target, *ids in pairs:
                frame = _as_received(given, reader)
                _check_pair(frame, target, first := first or frame)
                writer.add(
                    frame, np.ascontiguousarray(target), target_instances=_checked_ids(frame, ids[0]) if ids else None
                )
                note_subjects(subjects, frame, {})
            if first is None:
                raise PaintoverError(f"There are no frames to write to {folder}. Give at least one pair.")
            writer.origin = origin.model_copy(update={"level": first.level, "subjects": list(subjects.values())})
            writer.finish(training_caption(writer.origin, Scenario(description=description)))
        clip = Clip(partial)
        store_report(clip, report := validate(clip))
    for finding in report.findings:
        if finding.severity == "error" or finding.check == "depth_unit":
            log.warning("%s: %s", folder, finding.message)
