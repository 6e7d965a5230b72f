"""Ways to divide a tile into pieces: bonds, Voronoi cells, herringbone, panels, and things strewn over each other."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np
from numpy.random import Generator
from scipy import fft

from paintover.core.frame import Array
from paintover.styles.materials.procedural.fields import SIDE, X, Y, box, length, noise, warp

_SQUASH = 0.75  # The rows of a honeycomb are closer than its columns, by the root of this.
_HOME, _CONTENDERS = 12, [n for n in range(25) if 0 < n % 5 < 4]  # Among the 5 x 5 sites about a pixel.


@dataclass(frozen=True, eq=False)
class Pieces:
    """For each pixel: its piece, its distance inside that piece's outline, and its offset from the centre."""

    rng: Generator
    index: Array
    edge: Array
    x: Array
    y: Array
    half_width: Array | float
    half_height: Array | float

    @cached_property
    def _count(self) -> int:
        return int(self.index.max()) + 1

    def _dealt(self) -> Array:
        return self.rng.permutation(np.linspace(-1, 1, self._count, dtype=np.float32))

    def each(self) -> Array:
        """A value from -1 to 1 for each piece. They are evenly spaced, so that no piece stands out as a landmark."""
        return np.asarray(self._dealt().take(self.index))

    def tones(self) -> Array:
        """`each`, for colours: of many deals, the one with the faintest clumps, since clumps show the repeat."""
        deals = np.array([self._dealt() for _ in range(48)])
        spectra = np.abs(fft.fft2(deals[:, self.index[4::16, 4::16]]))
        broad = [-2, -1, 0, 1, 2]
        return np.asarray(deals[(spectra[:, broad][..., broad] ** 4).sum((1, 2)).argmin()].take(self.index))

    def shuffled(self, field: Array) -> Array:
        """Each piece shows its own part of `field`, so that grain stops at a joint."""
        return warp(field, np.rint(self.each() * SIDE / 2), np.rint(self.each() * SIDE / 2))

    def tilt(self) -> Array:
        """A random plane for each piece, from about -1 to 1."""
        return np.asarray(0.7 * (self.each() * self.x / self.half_width + self.each() * self.y / self.half_height))

    def endless(self) -> "Pieces":
        """Courses of one piece each lose their ends."""
        return replace(self, edge=self.half_height - np.abs(self.y), x=0 * X)

    def upright(self) -> "Pieces":
        """Courses become columns."""
        index, edge, y, x = (np.ascontiguousarray(field.T) for field in (self.index, self.edge, self.x, self.y))
        return Pieces(self.rng, index, edge, x, y, np.transpose(self.half_height), np.transpose(self.half_width))


def whole(rng: Generator) -> Pieces:
    """One piece with no outline."""
    return Pieces(rng, np.zeros(X.shape, np.intp), 0 * X + SIDE, 0 * X, 0 * Y, 1.0, 1.0)


def _wobbled(rng: Generator, wobble_px: float, cycles: float) -> tuple[Array, Array]:
    if not wobble_px:
        return X, Y
    x, y = (axis + wobble_px * noise(rng, 0.8 * cycles, 90, 2.1) for axis in (X, Y))
    return x, y


def _cuts(rng: Generator, count: int, uneven: float) -> Array:
    widths = 1 + uneven * rng.permutation(np.linspace(-1, 1, count)) if count > 1 else np.ones(1)
    return np.asarray(np.append(0, widths.cumsum()) * SIDE / widths.sum(), np.float32)


def _wrapped(position: Array) -> Array:
    return np.asarray(position - np.floor(position / SIDE) * SIDE)


def bond(
    rng: Generator,
    rows: int,
    columns: int,
    *,
    stagger: float = 0.5,
    uneven: float = 0,
    uneven_rows: float = 0,
    wobble_px: float = 0,
    corner_px: float = 0,
) -> Pieces:
    """Courses of bricks or planks. Each is shifted by `stagger` of a piece, and lengths vary by `uneven`."""
    x, y = _wobbled(rng, wobble_px, max(3, columns))
    y, levels = _wrapped(y + 0.5), _cuts(rng, rows, uneven_rows)
    row = np.searchsorted(levels[1:-1], np.arange(SIDE + 1) + 0.5).take(y.astype(np.intp))
    levels = np.rint(levels)
    starts = (np.arange(rows) * stagger + uneven * rng.uniform(-0.4, 0.4, rows)) * SIDE / columns
    x = _wrapped(x + 0.5 + np.rint(starts).astype(np.float32).take(row))
    cuts = np.rint([_cuts(rng, columns, uneven) for _ in range(rows)])
    table = np.array([n * columns + np.searchsorted(cuts[n, 1:-1], np.arange(SIDE + 1) + 0.5) for n in range(rows)])
    index = table.take(row * (SIDE + 1) + x.astype(np.intp))
    half_width, half_height = (np.diff(cuts) / 2).take(index), (np.diff(levels) / 2).take(row)
    x, y = x - cuts[:, :-1].take(index) - half_width, y - levels.take(row) - half_height
    edge = box(x, y, half_width, half_height)
    pieces = Pieces(rng, index, edge, x, y, half_width, half_height)
    if corner_px:
        radius = np.minimum(corner_px * (1 + 0.6 * pieces.each() * np.sign(x * y)), half_height)
        beyond = (np.maximum(np.abs(at) - half + radius, 0) for at, half in ((x, half_width), (y, half_height)))
        np.copyto(edge, radius - length(*beyond), where=edge < radius)
    return pieces


def _sites_around(sites: Array) -> tuple[Array, Array, Array, Array]:
    """For each cell of a honeycomb, the number, x, y and bias of every site within two rows and columns."""
    _, rows, columns = sites.shape
    to_row, to_column = np.mgrid[-2:3, -2:3].reshape(2, -1, 1)
    row, column = np.indices((rows, columns)).reshape(2, -1)
    row, column = row + to_row, column + to_column
    number = row % rows * columns + column % columns
    right, down, bias = sites.reshape(3, -1)[:, number]
    x, y = column + 0.5 + 0.5 * (row & 1) + right, row + 0.5 + down
    return number, x.astype(np.float32), y.astype(np.float32), (0.25 * bias).astype(np.float32)


def cells(
    rng: Generator, columns: int, rows: int, *, jitter: float = 0.8, wobble_px: float = 0, corner_px: float = 0
) -> Pieces:
    """Voronoi cells of varied size about a honeycomb."""
    assert rows % 2 == 0, "an odd number of staggered rows would not wrap round"
    x, y = _wobbled(rng, wobble_px, columns)
    width, height = SIDE / columns, SIDE / rows
    sites = rng.uniform(-0.5, 0.5, (3, rows, columns)) * jitter
    y = _wrapped(y) / height
    row = np.minimum(y.astype(np.intp), rows - 1)
    indent = 0.5 * (row & 1).astype(np.float32)
    x = _wrapped(x - indent * width) / width
    home, x = row * columns + np.minimum(x.astype(np.intp), columns - 1), x + indent
    around = _sites_around(sites)
    numbers, xs, ys, biases = (table[_CONTENDERS] for table in around)
    nearest, winner = np.full_like(x, np.inf), np.zeros(x.shape, np.uint8)
    for n in range(len(numbers)):
        power = (xs[n].take(home) - x) ** 2 + _SQUASH * (ys[n].take(home) - y) ** 2 + biases[n].take(home)
        winner, nearest = np.maximum(winner, (power < nearest) * np.uint8(n)), np.minimum(nearest, power)
    won = winner.astype(np.intp) * rows * columns + home
    index, x, y = numbers.take(won), (x - xs.take(won)) * width, (y - ys.take(won)) * height
    # A cell is what its nearest borders leave. Each is a line, at some distance along its own normal.
    _, xs, ys, biases = (np.delete(table - table[_HOME], _HOME, 0) for table in around)
    normal_x, normal_y = 2 * xs / width, 2 * _SQUASH * ys / height
    borders = np.array([xs**2 + _SQUASH * ys**2 + biases, normal_x, normal_y]) / length(normal_x, normal_y)
    closest = np.argsort(xs**2 + _SQUASH * ys**2, 0)[None, :14]
    edge = np.full_like(x, SIDE)
    for distance, right, down in np.take_along_axis(borders, closest, 1).swapaxes(0, 1):
        border = distance.take(index) - right.take(index) * x - down.take(index) * y
        rounding = np.maximum(corner_px - np.abs(edge - border), 0) ** 2 / (4 * corner_px) if corner_px else 0
        edge = np.minimum(edge, border) - rounding
    return Pieces(rng, index, np.maximum(edge, -corner_px), x, y, width / 2, height / 2)


def herringbone(rng: Generator, count: int) -> Pieces:
    """Two-by-one bricks on a grid of `count` squares a side, which is a multiple of 4."""
    unit = SIDE / count
    column, row = ((X + 0.5) / unit).astype(np.intp), ((Y + 0.5) / unit).astype(np.intp)
    phase = (column - row) & 3
    column, row = column - (phase == 1), row - (phase == 2)
    half_width, half_height = (np.where(long, unit, unit / 2).astype(np.float32) for long in (phase < 2, phase >= 2))
    x = X + 0.5 - column.astype(np.float32) * unit - half_width
    y = Y + 0.5 - row.astype(np.float32) * unit - half_height
    index = row % count * count + column % count
    return Pieces(rng, index, box(x, y, half_width, half_height), x, y, half_width, half_height)


def panels(rng: Generator, count: int, splits: int, chamfer_px: float = 0) -> Pieces:
    """A grid of `count` squares a side, of which the larger are halved `splits` times in all."""
    unit = SIDE // count
    boxes = [(column * unit, row * unit, unit, unit) for row, column in np.ndindex(count, count)]
    for _ in range(splits):
        left, top, width, height = boxes.pop(int(np.argmax([w * h * rng.uniform(0.3, 1) for _, _, w, h in boxes])))
        share = rng.choice([0.25, 0.5, 0.5, 0.75]) if max(width, height) == unit else 0.5
        if width > height or (width == height and rng.random() < 0.5):
            cut = int(width * share)
            boxes += [(left, top, cut, height), (left + cut, top, width - cut, height)]
        else:
            cut = int(height * share)
            boxes += [(left, top, width, cut), (left, top + cut, width, height - cut)]
    index = np.zeros((SIDE, SIDE), np.intp)
    for number, (left, top, width, height) in enumerate(boxes):
        index[top : top + height, left : left + width] = number
    lefts, tops, widths, heights = (column.take(index) for column in np.array(boxes, np.float32).T)
    x, y = X + 0.5 - lefts - widths / 2, Y + 0.5 - tops - heights / 2
    return Pieces(rng, index, box(x, y, widths / 2, heights / 2, chamfer_px), x, y, widths / 2, heights / 2)


_TURN = np.linspace(0, 2 * np.pi, 9, endpoint=False)
PEBBLE = np.stack([np.cos(_TURN), np.sin(_TURN)], 1)
BLADE = np.array([(-1, -1), (0.2, -0.8), (1, 1.5), (0.1, 0.9), (-1, 0.2)])
_HALF_LEAF = np.array([(-1, 0), (-0.85, 0.55), (-0.5, 0.93), (-0.1, 1), (0.35, 0.72), (0.7, 0.3), (1, 0)])
LEAF = np.concatenate([_HALF_LEAF, _HALF_LEAF[-2:0:-1] * (1, -1)])


def strew(
    rng: Generator,
    outline: Array,
    count: int,
    half_size_px: tuple[float, float],
    *,
    heading: Array | float = 0,
    spread: float = np.pi,
    ragged: float = 0,
    density: Array | None = None,
) -> Pieces:
    """Copies of `outline`, each over the earlier ones. `index` counts them from 1, and `edge` is 1 on them, else 0.

    `x` runs along a piece and `y` across it, both from -1 to 1. `heading` is clockwise from the right, in radians.
    """
    strips = int(np.ceil(count**0.5))
    chosen = rng.permutation(strips**2)[:count]
    centres = (np.stack(np.divmod(chosen, strips), 1) + rng.random((count, 2))) * ((SIDE - 0.01) / strips)
    if density is not None:
        centres = centres[rng.random(count) < density[centres[:, 1].astype(int), centres[:, 0].astype(int)]]
    count, (columns, rows) = len(centres), centres.T.astype(int)
    angles = np.broadcast_to(heading, X.shape)[rows, columns] + rng.uniform(-spread, spread, count)
    sizes = rng.uniform(0.6, 1.3, (count, 1)) * half_size_px
    shapes = outline * (1 - ragged * rng.random((count, len(outline), 1))) * sizes[:, None]
    cos, sin = np.cos(angles), np.sin(angles)
    corners = shapes[..., :1] * np.stack([cos, sin], 1)[:, None] + shapes[..., 1:] * np.stack([-sin, cos], 1)[:, None]
    margin = int(np.abs(corners).max()) + 2
    drawn = np.zeros((SIDE + 2 * margin,) * 2, np.int32)
    for number, polygon in enumerate(((corners + centres[:, None] + margin) * 16).astype(np.int32), 1):
        cv2.fillPoly(drawn, [polygon], number, cv2.LINE_8, 4)
    for view in (drawn, drawn.T):  # What hangs over one border comes in at the other.
        view[SIDE : SIDE + margin] = np.maximum(view[SIDE : SIDE + margin], view[:margin])
        view[margin : 2 * margin] = np.maximum(view[margin : 2 * margin], view[-margin:])
    index = drawn[margin:-margin, margin:-margin].astype(np.intp)
    at_x, at_y, cos, sin, long, wide = (
        np.append(1, values).astype(np.float32).take(index) for values in (*centres.T, cos, sin, *sizes.T)
    )
    x, y = _wrapped(X - at_x + SIDE / 2) - SIDE / 2, _wrapped(Y - at_y + SIDE / 2) - SIDE / 2
    covered = (index > 0).astype(np.float32)
    along, aside = (x * cos + y * sin) / long, (y * cos - x * sin) / wide
    return Pieces(rng, index, covered, along.clip(-1, 1) * covered, aside.clip(-1, 1) * covered, 1.0, 1.0)
