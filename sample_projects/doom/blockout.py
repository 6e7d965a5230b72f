"""Draws Doom's blockout from its depth and label buffers. An engine that can draw its own grey view needs none of this.

The depth buffer has 8 bits, in steps of 17 cm, which is too coarse to give normals. So it only chooses among the map's
own walls, floors and ceilings, and the chosen one gives the exact distance. Nothing here reads the finished picture.
"""

import numpy as np
import vizdoom as vzd
from numba import njit
from paintover import Camera, Entity
from scipy.ndimage import distance_transform_edt

UNIT_M = 3 / 128
"""Doom has no metres. This makes a person 1.3 m tall, and a 128-unit texture as wide as one of nano's patterns."""

# Map units for each step of the buffer, and at step 0 for walls and for floors: a least-squares fit against the maps'
# geometry at 320x240. From SATURATED up, a wall pixel is either far away or sky.
STEP, WALL_OFFSET, FLAT_OFFSET, SATURATED = 7.138, 9.0, 14.7, 127
SKY, LEDGE, FLOOR, WALL, CEILING, PROP, CHARACTER, PICKUP = 1, 2, 3, 4, 5, 6, 9, 11

MONSTERS = {"Zombieman": "green", "ShotgunGuy": "yellow", "ChaingunGuy": "orange", "DoomImp": "red", "Demon": "magenta"}
PICKUPS = {"Health": "cyan", "Armor": "green", "Ammo": "yellow", "Weapon": "orange", "Key": "blue", "Powerup": "purple"}
PROPS = ("Hazard", "Decoration", "LightSource", "Vegetation")
RGB = {
    "red": (224, 41, 36), "orange": (245, 133, 26), "yellow": (245, 219, 36), "green": (36, 173, 66),
    "cyan": (31, 204, 219), "blue": (41, 87, 235), "purple": (133, 56, 214), "magenta": (235, 51, 184),
}  # fmt: skip
GREYS = np.array([0, 225, 175, 130, 205, 150, 165], np.float32)


def entity_of(label: vzd.Label) -> Entity | None:
    """A sprite's proxy, or None for mere dressing."""
    category = label.object_category
    if category == "Monster":
        kind, color, width, height = "character", MONSTERS.get(label.object_name, "purple"), 36, 60
    elif category in PICKUPS:
        kind, color, width, height = "pickup", PICKUPS[category], 20, 20
    elif category in PROPS:
        kind, color, width, height = "prop", "#969696", 22, 36
    else:
        return None
    sin, cos = np.sin(np.radians(label.object_angle)), np.cos(np.radians(label.object_angle))
    x, y, z = (
        np.array([label.object_position_x, label.object_position_y, label.object_position_z + height / 2]) * UNIT_M
    )
    pose = [[-sin, 0, cos, x], [0, 1, 0, z], [-cos, 0, -sin, -y], [0, 0, 0, 1]]
    size_m = width * UNIT_M, height * UNIT_M, width * UNIT_M
    return Entity(label.object_id + 1, kind, color, pose, size_m, group=label.object_name)


class Level:
    def __init__(self, game: vzd.DoomGame) -> None:
        self.name, sectors = f"freedoom2-{game.get_doom_map()}", game.get_state().sectors
        # A line between two sectors is listed under each. A sector that starts with no height is a door.
        self._sectors = np.array([number for number, sector in enumerate(sectors) for _ in sector.lines])
        self._lines = np.array([
            (line.x1, line.y1, line.x2, line.y2, line.is_blocking, sector.floor_height >= sector.ceiling_height)
            for sector in sectors for line in sector.lines
        ])  # fmt: skip

    def draw(self, state: vzd.GameState, camera: Camera, entities: list[Entity]) -> tuple[np.ndarray, ...]:
        """Colour, depth in metres, classes and entity ids."""
        # Labels are 0 on walls and 1 on floors and ceilings. Behind a sprite, the nearest scenery carries on.
        nearest = tuple(distance_transform_edt(state.labels_buffer > 1, return_distances=False, return_indices=True))
        heights = np.array([(sector.floor_height, sector.ceiling_height) for sector in state.sectors])[self._sectors]
        across, down = (np.arange(320) + 0.5 - camera.cx) / camera.fx, (np.arange(240) + 0.5 - camera.cy) / camera.fy
        buffers = state.depth_buffer[nearest], state.labels_buffer[nearest] == 1
        units, classes, light = _snap(*buffers, state.game_variables, across, -down, self._lines, heights)
        depth_m, instances = units * np.float32(UNIT_M), np.zeros(classes.shape, np.uint32)
        color = np.repeat((GREYS[classes] * light)[..., None], 3, axis=2)
        for entity in entities:
            # An upright cylinder: where each column's ray enters and leaves its circle, and each row's its height.
            x, y, z, _ = np.linalg.inv(camera.world_from_camera) @ entity.world_from_entity[:, 3]
            radius, half, length = entity.size_m[0] / 2, entity.size_m[1] / 2, 1 + across**2
            middle = (across * x + z) / length
            chord = np.sqrt(np.maximum(middle**2 - (x**2 + z**2 - radius**2) / length, 0))
            ends = np.sort([(y - half) / down, (y + half) / down], axis=0)[..., None]
            enter, leave = np.maximum(middle - chord, ends[0]), np.minimum(middle + chord, ends[1])
            hit = (enter < leave) & (enter > 0.05) & (enter < depth_m)
            shade = np.broadcast_to(0.6 + 0.4 * chord / radius, hit.shape)[hit, None]
            color[hit], depth_m[hit], instances[hit] = shade * RGB.get(entity.color, (150,) * 3), enter[hit], entity.id
            classes[hit] = {"character": CHARACTER, "pickup": PICKUP, "prop": PROP}[entity.kind]
        return color.astype(np.uint8), depth_m, classes, instances


@njit(cache=True, error_model="numpy")
def _snap(steps, flat, view, across, rises, lines, heights):
    """Each pixel's distance in map units, its class, and a shade by the way it faces."""
    units, light = np.full(steps.shape, np.inf, np.float32), np.ones(steps.shape, np.float32)
    classes, eye = np.full(steps.shape, SKY, np.uint8), view[2]
    sin, cos = np.sin(np.radians(view[3])), np.cos(np.radians(view[3]))
    ex, ey = lines[:, 2] - lines[:, 0], lines[:, 3] - lines[:, 1]
    px, py = lines[:, 0] - view[0], lines[:, 1] - view[1]
    for column, u in enumerate(across):
        dx, dy = cos + u * sin, sin - u * cos
        reach, along = (px * ey - py * ex) / (dx * ey - dy * ex), (px * dy - py * dx) / (dx * ey - dy * ex)
        crossed = np.flatnonzero((reach > 0) & (along >= 0) & (along <= 1))
        crossed = crossed[np.argsort(reach[crossed])]
        for row, rise in enumerate(rises):
            far = steps[row, column] >= SATURATED and not flat[row, column]
            guess, best = STEP * steps[row, column] + (FLAT_OFFSET if flat[row, column] else WALL_OFFSET), np.inf
            for k in crossed:
                (floor, ceiling), z = heights[k], eye + rise * reach[k]
                solid = lines[k, 4] > 0 or not floor <= z <= ceiling
                if flat[row, column]:
                    distance, kind = ((ceiling if rise > 0 else floor) - eye) / rise, CEILING if rise > 0 else FLOOR
                    miss = abs(distance - guess) + 50 * (distance > reach[k] + 1) if distance > 0 else np.inf
                else:
                    distance, kind = reach[k], PROP if lines[k, 5] else LEDGE if z < floor else WALL
                    miss = max(abs(distance - guess) - STEP * 0.7, 0) + 12 * (not solid)
                if far and not solid:
                    continue
                if far and (distance < 0.97 * STEP * SATURATED or z > _highest(crossed, reach, heights, k)):
                    break
                if miss < best:
                    best, units[row, column], classes[row, column] = miss, distance, kind
                    light[row, column] = 1 if flat[row, column] else 0.8 + 0.2 * abs(ex[k]) / np.hypot(ex[k], ey[k])
                if far:
                    break
    return units, classes, light


@njit(cache=True)
def _highest(crossed, reach, heights, line):
    """The higher of the ceilings on a line's two sides. What shows above it is sky."""
    return max([heights[k, 1] for k in crossed if abs(reach[k] - reach[line]) < 1e-3])
