"""`paintover repaint` and `paintover sheet`."""

import logging
import re
from pathlib import Path

from paintover.cli.progress import counting
from paintover.cli.serve_settings import DEFAULT_STYLES
from paintover.errors import PaintoverError
from paintover.frame import Array, Frame
from paintover.outputs import check_outputs, write_marked_html, write_marked_png
from paintover.renderers.interface import Renderer
from paintover.renderers.registry import load_renderer
from paintover.renderers.stream import Stream
from paintover.renderers.styles import DEFAULT_STYLE, Library, Style, find_style
from paintover.reviewing.pictures import encoded
from paintover.reviewing.sheet import Row, sheet_html, sheet_picture
from paintover.reviewing.snapshots import PICTURE, RECORD, Album, Snapshot, read_snapshot
from paintover.reviewing.style_edits import StyleFolder

log = logging.getLogger("paintover")


def _library(folder: Path | None) -> Library:
    return Library(folder) if folder else StyleFolder(DEFAULT_STYLES)


def _style(name_or_path: str, library: Library) -> Style:
    is_path = name_or_path not in library.paths() and (Path(name_or_path).exists() or Path(name_or_path).suffix)
    return find_style(name_or_path) if is_path else library.get(name_or_path)


def _check_output(path: Path, snapshots: list[Snapshot], *suffixes: str) -> None:
    if path.suffix.lower() not in suffixes or path.is_dir():
        raise PaintoverError(f"Cannot write to {path}. Give a file name that ends in {' or '.join(suffixes)}.")
    if any(path.resolve() == (snapshot.folder / PICTURE).resolve() for snapshot in snapshots):
        raise PaintoverError(f"{path} is part of a snapshot. Give another name after -o.")


def _painted(renderer: Renderer, frame: Frame, style: Style, seed: int, told: set[str]) -> Array:
    stream = Stream(renderer, style, seed)
    (painted,) = stream.paint_all([frame])
    for notice in set(stream.take_notices()) - told:
        log.warning(notice)
        told.add(notice)
    return painted.color


def run_repaint(
    path: Path, output: Path, renderer_name: str | None, style_name: str | None, seed: int | None, styles: Path | None,
    *, force: bool = False,
) -> None:  # fmt: skip
    snapshot, library = read_snapshot(path), _library(styles)
    _check_output(output, [snapshot], ".png")
    record, frame = snapshot.record, snapshot.frame()
    style = _style(style_name, library) if style_name else snapshot.style(library)
    check_outputs([output], "repaint", [style.reference], force=force)
    # Snapshots are passed around, and one must not be able to name a model to fetch or a folder to read.
    if renderer_name is None and not re.fullmatch(r"[\w-]+", record.renderer):
        raise PaintoverError(f"{snapshot.folder} names no plain renderer. Choose one with --renderer.")
    renderer = load_renderer(renderer_name or record.renderer, download=renderer_name is not None)
    if renderer.spec.name == record.renderer and renderer.weights_hash != record.base_sha256:
        log.warning("%s has other weights than when the snapshot was taken, so the picture differs.", record.renderer)
    picture = _painted(renderer, frame, style, record.seed if seed is None else seed, set())
    write_marked_png(output, encoded(picture, ".png"), "repaint")
    print(f"Wrote {output}")


def run_sheet(
    folder: Path, output: Path, renderer_name: str, style_names: list[str], styles: Path | None, *, force: bool = False
) -> None:
    library = _library(styles)
    paths = [folder] if (folder / RECORD).is_file() else [folder / name for name in Album(folder).names()]
    if not paths:
        raise PaintoverError(f"{folder} holds no snapshots. Take some on the page of `paintover demo --live`.")
    snapshots = list(map(read_snapshot, paths))
    _check_output(output, snapshots, ".html", ".png")
    for snapshot in snapshots:  # A damaged one shows now, and not after an hour of painting.
        Row.of(snapshot, [])
    chosen = [_style(name, library) for name in style_names or sorted(library.paths(), key=DEFAULT_STYLE.__ne__)]
    check_outputs([output], "sheet", [style.reference for style in chosen], force=force)
    renderer, rows, told = load_renderer(renderer_name), [], set[str]()
    with counting(len(snapshots) * len(chosen), "Painting") as advance:
        for snapshot in snapshots:
            frame, paints = snapshot.frame(), []
            for style in chosen:
                paints.append(_painted(renderer, frame, style, snapshot.record.seed, told))
                advance()
            rows.append(Row.of(snapshot, paints))
    names = [style.name for style in chosen]
    if output.suffix.lower() == ".png":
        write_marked_png(output, encoded(sheet_picture(rows, names), ".png"), "sheet")
    else:
        write_marked_html(output, sheet_html(rows, names, renderer.spec.name), "sheet")
    print(f"Wrote {output}")
