"""Scripted sandbox walks. Drawing them takes longer than presenting them, so their images are kept in a folder."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from pathlib import Path

import numpy as np
from paintover.core.camera import look_at
from paintover.core.files import replacing
from paintover.core.frame import Array, Camera, Frame
from paintover.sandbox.generate import town
from paintover.sandbox.shapes import rotation
from paintover.sandbox.simulation import Simulation, perspective
from paintover.sandbox.stage import DEFAULT_SUN, Shot, Stage
from paintover.styles.style import DEFAULT_STYLE

RATE = 30
SCORED_EVERY = 10
_IMAGES = ("color", "depth_m", "classes", "instances")


@dataclass(frozen=True)
class ScriptedWalk:
    """A camera that follows the player or stands, and turns: steadily, or to `sweep_deg` each way and back."""

    folder: Path
    seed: int
    seconds: float
    turn_deg_s: float
    walking: bool
    sweep_deg: float = 0.0
    size: tuple[int, int] = (512, 288)

    @cached_property
    def shots(self) -> list[Shot]:
        simulation = Simulation(town(self.seed), self.seed)
        times = np.arange(round(self.seconds * RATE)) / RATE
        return [
            Shot(self._camera(simulation, t), self.size, simulation.entities(t), index, t)
            for index, t in enumerate(times.tolist())
        ]

    @cached_property
    def frames(self) -> list[Frame]:
        drawn: list[Frame] = []

        def draw(name: str) -> Array:
            if not drawn:
                with self._stage() as stage:
                    drawn.extend(stage.blockout(shot) for shot in self.shots)
            return np.stack([getattr(frame, name) for frame in drawn])

        color, depth, classes, ids = (self.kept(name, draw) for name in _IMAGES)
        x, y, z = (np.array(DEFAULT_SUN) / np.linalg.norm(DEFAULT_SUN)).tolist()
        return [
            Frame(i, s.time_s, color[i], depth[i], classes[i], ids[i], s.camera, s.entities, sun_direction=(x, y, z))
            for i, s in enumerate(self.shots)
        ]

    @cached_property
    def targets(self) -> Array:
        """The finished look of every `SCORED_EVERY`th frame."""

        def draw(_: str) -> Array:
            with self._stage() as stage:
                shots = self.shots[::SCORED_EVERY]
                return np.stack([stage.finished(shot, [DEFAULT_STYLE]).colors[DEFAULT_STYLE] for shot in shots])

        return self.kept("target", draw)

    def kept(self, name: str, make: Callable[[str], Array]) -> Array:
        settings = self.seed, self.seconds, self.turn_deg_s, self.walking, self.sweep_deg, *self.size
        path = self.folder / "-".join(f"{value:g}" for value in settings) / f"{name}.npy"
        if not path.exists():
            with replacing(path) as partial:
                np.save(partial, make(name))
        return np.asarray(np.load(path, mmap_mode="c"))

    def endless(self) -> Iterator[Frame]:
        """The walk to and fro. Each round trip is a kilometre from the last, so that it is new to the memory."""
        order = self.frames + self.frames[-2:0:-1]
        for index in count():
            lap, at = divmod(index, len(order))
            frame, shift = order[at], np.zeros((4, 4))
            shift[0, 3] = 960.0 * lap
            assert frame.camera
            yield replace(
                frame,
                index=index,
                time_s=index / RATE,
                camera=replace(frame.camera, world_from_camera=frame.camera.world_from_camera + shift),
                entities=[replace(e, world_from_entity=e.world_from_entity + shift) for e in frame.entities],
            )

    def _stage(self) -> Stage:
        stage = Stage()
        stage.load(town(self.seed))
        return stage

    def _camera(self, simulation: Simulation, time_s: float) -> Camera:
        pose = simulation.tour(time_s if self.walking else 0.0, self.size).world_from_camera
        angle = self.turn_deg_s * time_s
        if self.sweep_deg:
            angle = self.sweep_deg * np.sin(angle / self.sweep_deg)
        ahead = rotation(np.radians(angle)) @ pose[:3, 2]
        return perspective(self.size, 72.0, look_at(pose[:3, 3], pose[:3, 3] + ahead))
