"""The G-buffer at the reduced size, at which the network runs. A cell shows the pixel at its middle."""

import math
from enum import IntEnum

from paintover.core.shaders.maths import Vec, unpacked, vec
from paintover.core.shaders.pixels import Pixels, Wide
from paintover.renderers.nano.gbuffer import CLASS_SHIFT, FX, ORTHOGRAPHIC
from paintover.renderers.nano.surface import Point, in_world, surface_at

BORDER = 32
"""How far beside a cell its planes may be read."""

_MAX_CELLS = 368 * 208


class Cell(IntEnum):
    """The planes. Position and normal are in the camera's space, and `VALUE` is the blockout's brightest channel."""

    X, Y, DEPTH, NORMAL_X, NORMAL_Y, NORMAL_Z, UP, SUN, CLASS, VALUE, RED, GREEN, BLUE, FIELD = range(14)


def factor_for(size: tuple[int, int]) -> int:
    """A power of two, which lets the SIMD shader enlarge cells with fixed shuffles."""
    return min(8, 2 ** max(0, math.ceil(math.log2(size[0] * size[1] / _MAX_CELLS) / 2)))


def pixel_of_cell(px: Pixels) -> tuple[Wide, Wide]:
    """Cells that pad the picture repeat its edge."""
    factor = px.uniform("factor").int()
    column, row = (
        (at * factor).clamp(max=px.uniform("size", i).int() - factor) + (factor >> 1)
        for i, at in enumerate((px.column, px.row))
    )
    return column, row


def point_of_cell(px: Pixels) -> Point:
    position, normal = (Vec(*(px.read("cells", first + i) for i in range(3))) for first in (Cell.X, Cell.NORMAL_X))
    in_perspective = px.uniform("lens", ORTHOGRAPHIC) < 0.5
    facing = position.unit().dot(normal).where(in_perspective, normal.z).abs()
    return Point(position, normal, facing, position.z.where(in_perspective, 1.0) / px.uniform("lens", FX))


def sample_cells(px: Pixels) -> None:
    column, row = pixel_of_cell(px)
    surface = surface_at(px, column, row, lambda down, right: px.fetch("field", column + right, row + down))
    word = px.fetch("blockout", column, row)
    color, sun = unpacked(word), surface.normal.dot(vec(px, "to_sun")).clamp(min=0.0)
    up, label = in_world(px, surface.normal).y, (word >> CLASS_SHIFT).float()
    planes = (*surface.position, *surface.normal, up, sun, label, color.greatest(), *color, surface.field)
    for plane, value in zip(Cell, planes, strict=True):
        px.write("cells", value, plane)
