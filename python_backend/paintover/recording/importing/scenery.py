"""Draws the scenery that the inverse renderer sees in footage, as grey solids."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import distance_transform_edt

from paintover.core.frame import Array, Camera, Class
from paintover.recording.importing.shapes import SKY_COLOR, RayCastImage
from paintover.renderers.inverse import planes as p
from paintover.renderers.inverse.estimate import Estimate
from paintover.renderers.inverse.odometry import floor_depth
from paintover.sandbox.looks import BlockoutLook

# In the camera's space, so that no side of a solid that can be seen is left unlit.
_LIGHT = np.array((-0.45, -0.7, -0.55), np.float32)
_GREYS = (255 * BlockoutLook().albedo[:, 0]).astype(np.float32)


def _emptied(estimate: Estimate, boxes: Sequence[Array], size: tuple[int, int]) -> Estimate:
    """With the nearest scenery in place of each actor. A proxy stands for an entity, and its outline must not show."""
    cells = estimate.cells.copy()
    hidden = cells[..., p.ACTORS].sum(axis=2) > 0.2
    for box in boxes:
        corners = (box.reshape(2, 2) * cells.shape[1::-1] / size).clip(0)
        (left, top), (right, bottom) = corners[0].astype(int), np.ceil(corners[1]).astype(int)
        hidden[top:bottom, left:right] = True
    if not hidden.all():
        cells = cells[tuple(distance_transform_edt(hidden, return_distances=False, return_indices=True))]
    cells[..., p.ACTORS] = 0
    return Estimate(cells, estimate.view)


def raise_scenery(
    canvas: RayCastImage, camera: Camera, estimate: Estimate, picture: Array, boxes: Sequence[Array]
) -> None:
    """Stand the picture's solids on a canvas that is still bare, and give its floor and sky their classes."""
    empty = _emptied(estimate, boxes, picture.shape[1::-1])
    labels = empty.labels(picture)
    buffers = empty.buffers(picture, labels)
    sky, floor = labels == Class.SKY, np.isin(labels, p.FLOORS)
    solid, floor = ~(sky | floor), floor & (canvas.classes != Class.SKY)
    scale = empty.scale_to(floor_depth(camera, np.arange(len(picture)) + 0.5))
    grey = _GREYS[buffers["classes"][solid]] * (0.75 + 0.3 * buffers["normals"][solid] @ _LIGHT)
    canvas.color[solid], canvas.color[sky] = grey[:, None], SKY_COLOR
    canvas.depth_m[solid] = np.minimum(scale * buffers["depth_m"][solid], canvas.depth_m[solid])
    canvas.depth_m[sky] = np.inf
    canvas.classes[sky | solid | floor] = buffers["classes"][sky | solid | floor]
