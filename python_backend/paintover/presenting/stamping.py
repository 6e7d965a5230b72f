"""Draws the entities of a view over its scenery, each where its own transform puts it.

A figure's paint is not the shape of its proxy, so it is a card that faces the camera. Anything else wears its paint on
its proxy. What no sprite has seen shows as the proxy itself, as does a vehicle that has been painted only from
another side, since its card would point the wrong way.
"""

from functools import partial

import numpy as np

from paintover.frame import Array
from paintover.kernels import f32, inline, kernel
from paintover.lanes import blend
from paintover.presenting.bands import in_bands
from paintover.presenting.boxes import Boxes
from paintover.presenting.sprites import FIGURE_KINDS
from paintover.presenting.view import View, slot_of
from paintover.presenting.wardrobe import Wardrobe

_VEHICLE_FROM = 0.75  # The cosine between the side that was painted and the side that is seen.


def stamp(view: View, wardrobe: Wardrobe, picture: Array) -> Array:
    """Draw onto `picture`. Returns the number of each entity's main sprite, or -1 if it is shown as its proxy."""
    if not view.entities:
        return np.zeros(0, np.int64)
    boxes, packed, flat = Boxes(view.entities, view.scenery), wardrobe.packed, view.scenery.camera.orthographic
    eyes, scales = boxes.sightlines()
    chosen, mirrored = wardrobe.choose(view.entities, eyes, scales)
    local_from_pixel = np.linalg.inv(boxes.poses) @ view.scenery.unprojection
    centres = boxes.poses[:, :, 3] @ view.scenery.projection[2]
    signs = np.where(mirrored[..., None], (-1.0, 1.0, 1.0), 1.0)
    alike = (eyes * signs[:, 0] * packed.eyes[chosen[:, 0]]).sum(axis=1)
    chosen[(alike < _VEHICLE_FROM) & [entity.kind == "vehicle" for entity in view.entities]] = -1
    cards = (chosen[:, 0] >= 0) & (centres > boxes.halves.max(axis=1)) & [e.kind in FIGURE_KINDS for e in view.entities]

    halves, old_halves = boxes.halves[:, None], packed.halves[chosen]
    old_from_now = np.zeros((*chosen.shape, 4, 4))
    old_from_now[..., 3, 3] = 1
    old_from_now[..., :3, :3] = np.where(
        cards[:, None, None, None],
        _card_turns(eyes[:, None] * signs, halves, packed.eyes[chosen], old_halves) * signs[..., None, :],
        np.eye(3) * (signs * old_halves / halves)[..., None],
    )
    # For a card, slide each point along its ray to the plane through the entity's centre.
    camera, plane = local_from_pixel[:, :, 2 if flat else 3], np.concatenate([eyes, np.zeros((len(eyes), 1))], axis=1)
    slide = np.eye(4) - camera[:, :, None] * plane[:, None] / (camera * plane).sum(axis=1)[:, None, None].clip(
        *((None, -1e-6) if flat else (1e-6, None))
    )
    onto = np.where(cards[:, None, None], slide @ local_from_pixel, local_from_pixel)
    matrices = (packed.matrices[chosen] @ old_from_now @ onto[:, None]).astype(np.float32)

    reach = np.minimum(0.7 * boxes.halves[:, ::2].min(axis=1) * scales, 4096).astype(np.int64) + 2
    windows = view.spans[:, :4] + (cards * reach)[:, None] * (-2, -1, 2, 1) // 2
    windows = np.minimum(np.maximum(windows, 0), view.scenery.size * 2)
    ids = np.array([entity.id for entity in view.entities], np.uint32)
    jobs = np.column_stack([windows, cards])
    fronts = (centres - 0.5 * boxes.halves.min(axis=1)).astype(np.float32)
    sprites = packed.texels, packed.depth_m, packed.places[chosen], matrices
    images = view.ids, view.depth_m, view.color, picture
    area = int((windows[:, 2:] - windows[:, :2]).prod(axis=1).sum())
    draw = partial(_stamp, np.argsort(-centres), jobs, ids, fronts, *sprites, flat, *images)
    in_bands(draw, len(picture), 4 * area // len(picture))
    return chosen[:, 0]


def _card_turns(eyes: Array, halves: Array, old_eyes: Array, old_halves: Array) -> Array:
    """Takes a card that faces `eyes` to one that faces `old_eyes`, stretched from the one's outline to the other's."""
    # From overhead, the entity's own up is no guide to which way a card is rolled.
    overhead = np.minimum(np.abs(eyes[..., 1:2]), np.abs(old_eyes[..., 1:2])) > 0.85
    guide = np.where(overhead, (0.0, 0.0, 1.0), (0.0, 1.0, 1e-6))
    both, sizes = np.stack([eyes, old_eyes]), np.stack([np.broadcast_to(halves, old_halves.shape), old_halves])
    up = guide - both * (both * guide).sum(axis=-1, keepdims=True)
    up /= np.sqrt((up * up).sum(axis=-1, keepdims=True)) + 1e-12
    right = up[..., [1, 2, 0]] * both[..., [2, 0, 1]] - up[..., [2, 0, 1]] * both[..., [1, 2, 0]]
    axes = np.stack([right, up], axis=-2)
    extents = np.sqrt(((axes * sizes[..., None, :]) ** 2).sum(axis=-1, keepdims=True)) + 1e-9
    return np.asarray((axes[1] * extents[1]).mT @ (axes[0] / extents[0]))


@inline
def _sample(
    texels: Array, depths: Array, place: Array, m: Array, x: float, y: float, z: float, card: bool
) -> tuple[bool, tuple[float, float, float, float]]:
    """Whether the sprite knows this point, and its premultiplied paint."""
    nothing, width = (f32(0), f32(0), f32(0), f32(0)), place[1]
    shrink = f32(1) / (m[3, 0] * x + m[3, 1] * y + m[3, 2] * z + m[3, 3])
    u = (m[0, 0] * x + m[0, 1] * y + m[0, 2] * z + m[0, 3]) * shrink
    v = (m[1, 0] * x + m[1, 1] * y + m[1, 2] * z + m[1, 3]) * shrink
    if not (0 <= u < width and 0 <= v < place[2]):
        return False, nothing
    seen = depths[place[0] + int(v) * width + int(u)]
    # A point farther than what was seen there was on the far side.
    if seen == 0 or (not card and m[2, 0] * x + m[2, 1] * y + m[2, 2] * z + m[2, 3] > seen * f32(1.01) + f32(0.25)):
        return False, nothing
    u, v = max(u - f32(0.5), f32(0)), max(v - f32(0.5), f32(0))
    column, row = int(u), int(v)
    right, down, first = u - f32(column), v - f32(row), place[0] + row * width + column
    beside, below = int(column + 1 < width), width if row + 1 < place[2] else 0
    left, up = f32(1) - right, f32(1) - down
    rows = first, first + beside, first + below, first + below + beside
    red, green, blue, alpha = blend(texels, rows, (left * up, right * up, left * down, right * down))
    if card:
        return True, (red, green, blue, alpha)
    solid = f32(255) / max(alpha, f32(1))
    return alpha > 100, (red * solid, green * solid, blue * solid, f32(255))


@kernel
def _stamp(
    order: Array, jobs: Array, labels: Array, fronts: Array, texels: Array, depths: Array, places: Array,
    matrices: Array, flat: bool, ids: Array, depth: Array, blockout: Array, out: Array, first: int, last: int,
) -> None:  # fmt: skip
    for n in order:
        left, top, right, bottom, card = jobs[n]
        best_place, best_matrix = places[n, 0], matrices[n, 0]
        for y in range(max(top, first), min(bottom, last)):
            for x in range(left, right):
                own = ids[y, x] == labels[n]
                # Another's proxy does not hide a card: that entity's figure will, when its turn comes.
                if not own and not (
                    card and (depth[y, x] > fronts[n] or (ids[y, x] and slot_of(labels, ids[y, x]) >= 0))
                ):
                    continue
                z = f32(1) if card else depth[y, x]
                reach = f32(1) if flat else z
                px, py = (f32(x) + f32(0.5)) * reach, (f32(y) + f32(0.5)) * reach
                known, paint = _sample(texels, depths, best_place, best_matrix, px, py, z, card > 0)
                k = 1
                while own and not known and k < places.shape[1]:
                    known, paint = _sample(texels, depths, places[n, k], matrices[n, k], px, py, z, card > 0)
                    k += 1
                if own and not known:
                    for c in range(3):
                        out[y, x, c] = blockout[y, x, c]
                elif known and paint[3] > 0.5:
                    clear = f32(1) - paint[3] * f32(1 / 255)
                    for c in range(3):
                        out[y, x, c] = np.uint8(min(paint[c] + clear * f32(out[y, x, c]) + f32(0.5), f32(255)))
