"""`paintover score`, `paintover suite` and `paintover train-detector`."""

import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from pathlib import Path

from paintover.cli.progress import counting, tracked
from paintover.cli.record import Wishes, jobs_of, record_jobs
from paintover.cli.render import painted_clip
from paintover.clips.clip import Clip, find_clips
from paintover.clips.manifest import TARGET
from paintover.clips.sightings import Sighting
from paintover.clips.video_out import steady_layout, write_video
from paintover.core.errors import PaintoverError
from paintover.core.files import ASSETS
from paintover.core.outputs import check_outputs, write_marked_json
from paintover.renderers.pretrained.choice import name_of
from paintover.renderers.registry import load_renderer
from paintover.renderers.stream import Stream
from paintover.scoring.detection.choice import load_detector
from paintover.scoring.detection.examples import LabelledPicture, example
from paintover.scoring.detection.own import SHIPPED, load_spotter, save_spotter, working_scale
from paintover.scoring.report import write_clip_report, write_index
from paintover.scoring.score import Scored, results, score
from paintover.scoring.tables import as_text
from paintover.styles.style import Library, Style
from paintover.training.detector import fit_detector

SUITE = ASSETS / "suite"
_MOST_EXAMPLES, _RETRAINING_RATE = 6000, 0.4


def _print(scores: Sequence[Scored], as_json: bool) -> None:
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
    _print([scored], as_json)
    if report:
        write_clip_report(scored, report, "score")
        print(f"Wrote {report}", file=sys.stderr)


def run_suite(
    output: Path,
    renderer_name: str,
    videos: Path | None,
    detector_name: str,
    as_json: bool,
    suite: Path = SUITE,
    *,
    style: Style | None = None,
    clips: int | None = None,
    force: bool = False,
) -> None:
    """Clips are kept between runs. Paint is always made afresh, so a score is never of an earlier model.

    A `style` is used for every clip, in place of its own look. `clips` is how many of each genre to take.
    """
    if style and videos:
        raise PaintoverError("The videos are painted already. Leave out --style or --videos.")
    jobs = [
        job
        for path in sorted(suite.glob("*.toml"))
        for job in jobs_of(path, Wishes(output / "clips" / path.stem))[:clips]
    ]
    title = videos.resolve().name if videos else name_of(renderer_name) + (f"-{style.name}" if style else "")
    paths = [(videos or output / title) / f"{job.file.stem}-{job.number}.mp4" for job in jobs]
    reports = [output / title / video.with_suffix(".html").name for video in paths]
    index, totals = output / title / "index.html", output / title / "results.json"
    check_outputs([*(() if videos else paths), *reports, index, totals], "suite", paths if videos else (), force=force)
    detector_for = load_detector(detector_name)
    renderer = None if videos else load_renderer(renderer_name)
    with redirect_stdout(sys.stderr):
        record_jobs(jobs, force=force)
    if videos and (missing := [path for path in paths if not path.is_file()]):
        raise PaintoverError(
            f"{len(missing)} videos are missing, such as {missing[0]}. Paint each clip in {output / 'clips'}."
        )
    pages = {}
    for job, video, page in tracked(
        zip(jobs, paths, reports, strict=True), len(jobs), "Scoring" if videos else "Painting and scoring"
    ):
        clip = Clip(job.folder)
        if renderer:
            stream = Stream(renderer, style or Library().get(clip.manifest.look))
            write_video(video, steady_layout(clip.size, clip.manifest.fps), painted_clip(clip, stream), made_by="suite")
        pages[page] = score(clip, video, detector_for(clip.manifest.subjects))
        write_clip_report(pages[page], page, "suite")
    write_index(pages, f"{title} on the held-out suite", index)
    write_marked_json(totals, results(list(pages.values())), "suite")
    _print(list(pages.values()), as_json)
    print(f"Wrote {index}", file=sys.stderr)


def _examples(clips: Sequence[Clip]) -> Iterator[LabelledPicture]:
    every = -(-sum(clip.manifest.frames for clip in clips) // _MOST_EXAMPLES)
    for clip in tracked(clips, len(clips), "Reading"):
        for frame, (picture, records) in enumerate(zip(clip.pictures(TARGET), clip.records(), strict=True)):
            if frame % every == 0:
                # The detector searches a large picture at two sizes, so it learns from both.
                scale = min(1.0, working_scale(picture) * (1 + frame // every % 2))
                seen = [Sighting(r.box, r.pixels, r.visible) for r in records]
                yield example(picture, [r.color for r in records], seen, scale)


def run_detector_training(folder: Path, output: Path, steps: int, *, force: bool = False) -> None:
    if output.suffix != ".safetensors" or output.is_dir():
        raise PaintoverError(f"Cannot write a detector to {output}. Give a file name that ends in .safetensors.")
    check_outputs([output], "train-detector", [SHIPPED], force=force)
    clips = [Clip(path) for path in find_clips(folder)]
    for clip in (clip for clip in clips if clip.target is None):
        print(f"{clip.folder} is left out: it has no target, and a detector learns from true renders only.")
    sources = list(_examples([clip for clip in clips if clip.target]))
    if not any(source.labels[:, 5].any() for source in sources):
        raise PaintoverError(f"{folder} has no clip with a target and a clearly seen entity. Record a scenario first.")
    model = load_spotter(SHIPPED)
    losses = list(tracked(fit_detector(model, sources, steps, _RETRAINING_RATE), steps, "Training"))
    save_spotter(model, output, "train-detector")
    tenth = max(1, steps // 10)
    first, last = (sum(part) / tenth for part in (losses[:tenth], losses[-tenth:]))
    print(f"Wrote {output}, from {len(sources)} frames. The loss went from {first:.2f} to {last:.2f}.")
