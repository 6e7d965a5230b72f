"""What a level's file says about the surface under a click."""

from typing import Any

import numpy as np

from paintover.levels.collision import collider_of
from paintover.serving.page.level.messages import PickedSurface
from paintover.serving.page.level.watcher import Loaded

_LONGEST_NAME, _MAX_PARENTS = 200, 8
_EITHER_SIDE = np.array([False, True])


def picked(level: Loaded, pick: PickedSurface) -> dict[str, Any]:
    """Nothing if the level no longer has the part. A part is shared by copies, so only the ray can tell the node."""
    scene, labels = level.scene, level.labels
    if pick.part not in labels.part_names:
        return {}
    part = labels.part_names.index(pick.part)
    found: dict[str, Any] = {"classed": labels.why(part)}
    hit = collider_of(scene).cast(pick.origin, pick.direction)
    # Where faces coincide, the ray may not hit the one that was drawn.
    if hit.found and part in labels.meshes[int(hit.mesh)].part_at(hit.instance, hit.triangle, from_below=_EITHER_SIDE):
        mesh = scene.meshes[int(hit.mesh)]
        node, *parents = [name[:_LONGEST_NAME] for name in mesh.nodes[int(hit.instance)][: 1 + _MAX_PARENTS]] or [""]
        found |= {"node": node, "material": mesh.material.name[:_LONGEST_NAME]}
        found["parents"] = " / ".join(filter(None, reversed(parents)))
    return found
