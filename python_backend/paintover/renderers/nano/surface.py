"""What the depth around a pixel says of its surface."""

from collections.abc import Callable
from dataclasses import dataclass

from paintover.core.shaders.maths import Vec, ramp, transformed, vec
from paintover.core.shaders.pixels import Pixels, Wide
from paintover.renderers.nano.gbuffer import CX, CY, FX, FY, ORTHOGRAPHIC, depth_of

LEAST_TURN = 0.12
"""A gentler bend, in about radians, is no crease."""


@dataclass(frozen=True)
class Point:
    """In the camera's space. `facing` is the cosine of the angle to the eye, and `pixel_m` a pixel's width there."""

    position: Vec
    normal: Vec
    facing: Wide
    pixel_m: Wide


@dataclass(frozen=True)
class Surface(Point):
    """`slopes` are the field's, to the right and down, and `bends` are their changes."""

    ray: Vec
    field: Wide
    slopes: tuple[Wide, Wide]
    bends: tuple[Wide, Wide]
    field_per_pixel: Wide
    """How much the field changes over a pixel's width in depth."""


def surface_at(px: Pixels, column: Wide, row: Wide, field_at: Callable[[int, int], Wide]) -> Surface:
    """`field_at(down, right)` reads the field beside the pixel."""
    here, fx, fy = field_at(0, 0), px.uniform("lens", FX), px.uniform("lens", FY)
    orthographic = px.uniform("lens", ORTHOGRAPHIC) > 0.5
    slopes, bends = [], []
    for down, right in ((0, 1), (1, 0)):
        far_before, before, after, far_after = (field_at(step * down, step * right) for step in (-2, -1, 1, 2))
        back, on = here - before, after - here
        # The slope on whichever side continues this pixel's plane.
        slopes.append(back.where((before - far_before - back).abs() < (far_after - after - on).abs(), on))
        bends.append(back - on)
    x, y = column.float() + 0.5 - px.uniform("lens", CX), row.float() + 0.5 - px.uniform("lens", CY)
    away = (x * slopes[0] + y * slopes[1] - here).where(px.uniform("lens", ORTHOGRAPHIC) < 0.5, -1.0)
    normal, depth = Vec(0.0 - fx * slopes[0], 0.0 - fy * slopes[1], away).unit(), depth_of(px, here)
    one = px.constant(1.0)
    reach, per_fx = one.where(orthographic, depth), 1.0 / fx
    x, y = x * per_fx, y * (1.0 / fy)
    leans = px.constant(0.0).where(orthographic, one)
    ray = Vec(x * leans, y * leans, one).unit()
    return Surface(
        Vec(x * reach, y * reach, depth), normal, normal.dot(ray).abs(), reach * per_fx, ray, here,
        (slopes[0], slopes[1]), (bends[0], bends[1]), one.where(orthographic, here) * per_fx,
    )  # fmt: skip


def in_world(px: Pixels, direction: Vec) -> Vec:
    return transformed(px, "world_from_camera", direction)


def world_position(px: Pixels, surface: Point) -> Vec:
    return in_world(px, surface.position) + vec(px, "eye")


def edges_of(surface: Surface) -> tuple[Wide, Wide, Wide]:
    """How much of the pixel is on the near side of a silhouette, on an outer corner, and in an inner one.

    A crease bends the field at the pixels on both sides of it, by how near they are, so its line is anti-aliased.
    """
    scale = 1.0 / surface.field_per_pixel
    turns, steps = [], []
    for slope, bend in zip(surface.slopes, surface.bends, strict=True):
        steepness = (slope * scale).abs()
        turns.append(bend * scale / (steepness * 0.6 + 1.0))
        steps.append(bend * scale / (steepness * 0.25 + 1.0))
    outwards, inwards = turns[0].clamp(min=turns[1]), turns[0].clamp(max=turns[1])
    silhouette = ramp(6.0, 12.0, steps[0].clamp(min=steps[1]))
    convex = ramp(LEAST_TURN, 0.8, outwards) * (1.0 - silhouette)
    # The far side of a silhouette bends inwards too, but much more.
    concave = ramp(-LEAST_TURN, -0.8, inwards) * ramp(-14.0, -5.0, inwards)
    return silhouette, convex, concave
