"""Scores one video against its clip, and writes its report."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path

from paintover.clips.clip import Clip
from paintover.core.errors import PaintoverError
from paintover.core.outputs import check_outputs
from paintover.core.progress import counting
from paintover.scoring.detection.registry import load_detector
from paintover.scoring.report import write_clip_report
from paintover.scoring.score import Scored, results, score
from paintover.scoring.tables import as_text


def print_scores(scores: Sequence[Scored], as_json: bool) -> None:
    print(json.dumps(results(scores), indent=2) if as_json else as_text(results(scores)))


def run_score(
    folder: Path, video: Path, detector_name: str, report: Path | None, as_json: bool, *, force: bool = False
) -> None:
    if report and (report.suffix.lower() not in (".html", ".htm") or report.is_dir()):
        raise PaintoverError(f"Cannot write a report to {report}. Give a file name that ends in .html.")
    check_outputs([report] if report else [], "score", [video], force=force)
    clip = Clip(folder)
    detector = load_detector(detector_name)(clip.manifest.subjects)
    passes = 1 + bool(clip.target and not (video.is_file() and video.samefile(clip.target)))
    with counting(passes * clip.manifest.frames, "Scoring") as advance:
        scored = score(clip, video, detector, advance)
    print_scores([scored], as_json)
    if report:
        write_clip_report(scored, report, "score")
        print(f"Wrote {report}", file=sys.stderr)
