"""The review sheet: a row for each snapshot, and a column for each style."""

import base64
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from html import escape
from pathlib import Path
from typing import Self

import cv2
import numpy as np

from paintover.core.errors import PaintoverError
from paintover.core.frame import Array, Frame
from paintover.core.instructions import attackers
from paintover.core.picture_encoding import encoded, shrunk
from paintover.serving.snapshots.store import Snapshot, read_snapshot

CELL_PX = 640
_LETTER_PX, _LINE_PX = 9, 18
_GAP_PX, _LABEL_PX, _BACKGROUND, _TEXT_COLOR = 8, 30, (23, 24, 27), (226, 227, 231)
_CSS = """
:root { color-scheme: dark; }
body { margin: 32px; background: #17181b; color: #e2e3e7; font: 14px/1.45 system-ui, sans-serif; }
h1 { margin: 0 8px; font-size: 20px; font-weight: 600; }
p, td { color: #9b9ea8; }
p { margin: 2px 8px 16px; }
table { width: 100%; table-layout: fixed; border-spacing: 8px 4px; }
th { position: sticky; top: 0; padding: 6px 0; background: #17181b; text-align: left; font-weight: 600; }
td[colspan] { padding-bottom: 14px; font-size: 12px; }
td.fault { color: #ff6b81; font-size: 12px; overflow-wrap: anywhere; }
img { display: block; width: 100%; border-radius: 4px; }
@media print { body { margin: 0; } tbody { break-inside: avoid; } }
"""


@dataclass(frozen=True, eq=False)
class Row:
    """A cell that could not be had holds the reason. A snapshot that could not be read has it as its caption."""

    caption: str
    cells: list[Array | str]

    @property
    def faults(self) -> list[str]:
        return [cell for cell in self.cells if isinstance(cell, str)] if self.cells else [self.caption]

    @classmethod
    def of(cls, folder: Path, styles: Sequence[str], paint: Callable[[Snapshot, Frame, str], Array]) -> Self:
        try:
            snapshot = read_snapshot(folder)
            record, frame = snapshot.record, snapshot.frame()
        except PaintoverError as error:
            return cls(str(error), [])
        facts = [snapshot.folder.name, frame.level, f"{record.style.name} by {record.renderer}", f"seed {record.seed}"]
        facts += [f"{key}: {value}" for key, value in frame.instructions.items()] + ["attacking"] * bool(
            attackers(frame)
        )
        if frame.camera:
            facts.append("camera at {:.1f}, {:.1f}, {:.1f} m".format(*frame.camera.world_from_camera[:3, 3]))
        cells = [shrunk(frame.color, CELL_PX), _cell(snapshot.picture)]
        cells += [_cell(partial(paint, snapshot, frame, style)) for style in styles]
        return cls("  |  ".join(filter(None, facts)), cells)


def _cell(picture: Callable[[], Array]) -> Array | str:
    try:
        return shrunk(picture(), CELL_PX)
    except PaintoverError as error:
        return str(error)


def _headings(styles: Sequence[str]) -> list[str]:
    return ["Blockout", "As taken", *styles]


def sheet_html(rows: Sequence[Row], styles: Sequence[str], renderer: str) -> str:
    """One file, with its pictures inside it."""
    headings = [escape(heading) for heading in _headings(styles)]

    def cell(heading: str, content: Array | str) -> str:
        if isinstance(content, str):
            return f'<td class="fault">{escape(content)}</td>'
        source = base64.b64encode(encoded(content, ".jpg")).decode()
        return f'<td><img alt="{heading}" src="data:image/jpeg;base64,{source}"></td>'

    def body(row: Row) -> str:
        cells = "".join(map(cell, headings, row.cells))
        return f'<tbody><tr>{cells}</tr><tr><td colspan="{len(headings)}">{escape(row.caption)}</td></tr></tbody>\n'

    return (
        f'<!doctype html>\n<html lang="en"><meta charset="utf-8"><title>Review sheet</title><style>{_CSS}</style>\n'
        f"<h1>Review sheet</h1><p>The styles are painted by {escape(renderer)}, from each snapshot's own seed.</p>\n"
        f"<table><thead><tr>{''.join(f'<th>{heading}</th>' for heading in headings)}</tr></thead>\n"
        f"{''.join(map(body, rows))}</table></html>\n"
    )


def sheet_picture(rows: Sequence[Row], styles: Sequence[str]) -> Array:
    pictures = [[cell for cell in row.cells if not isinstance(cell, str)] for row in rows]
    headings, heights = _headings(styles), [max(map(len, row), default=0) for row in pictures]
    pitch = max((cell.shape[1] for row in pictures for cell in row), default=CELL_PX) + _GAP_PX
    sheet = np.full(
        (sum(heights) + _LABEL_PX * (len(rows) + 1), pitch * len(headings) + _GAP_PX, 3), _BACKGROUND, np.uint8
    )

    def write(text: str, left: int, top: int) -> None:
        cv2.putText(sheet, text, (left, top + 19), cv2.FONT_HERSHEY_SIMPLEX, 0.5, _TEXT_COLOR, 1, cv2.LINE_AA)

    for column, heading in enumerate(headings):
        write(heading, _GAP_PX + column * pitch, 0)
    top = _LABEL_PX
    for row, height in zip(rows, heights, strict=True):
        for column, cell in enumerate(row.cells):
            left = _GAP_PX + column * pitch
            if isinstance(cell, str):
                for number, line in enumerate(textwrap.wrap(cell, max(1, pitch // _LETTER_PX))[: height // _LINE_PX]):
                    write(line, left, top + number * _LINE_PX)
            else:
                sheet[top:, left:][: cell.shape[0], : cell.shape[1]] = cell
        write(row.caption, _GAP_PX, top + height)
        top += height + _LABEL_PX
    return sheet
