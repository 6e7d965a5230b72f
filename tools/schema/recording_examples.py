"""One of each recording message, for the same Z-up sender as the other golden messages."""

import numpy as np
from paintover.wire import messages as m
from paintover.wire import recording_messages as d


def directing_golden(frame: m.FrameHeader, images: list[bytes]) -> dict[str, tuple[m.Model, list[bytes]]]:
    site = d.Site(
        level="docks",
        walkable=d.Triangles(part=1),
        markers=[d.Marker(name="gate", position=[500, -250.5, 0])],
        splines=[d.Spline(name="lane", points=[[0, 0, 0], [800, 0, 0], [800, 600, 0]], closed=True)],
    )
    floor = np.array([0, 0, 0, 1000, 0, 0, 1000, 1000, 0], "<f4").tobytes()
    actor = d.Actor(
        **frame.entities[0].model_dump(), shape="capsule", asset="/Game/Raider", animation="Run", age_s=0.25
    )
    tick = d.Tick(
        clip=2, index=7, time_s=0.25, camera=frame.camera, cast=[actor], hour=15.5, sun_direction=frame.sun_direction,
        weather="fog", instructions={"weather": "fog"}, player_input={"attack": 1},
    )  # fmt: skip
    take = frame.model_dump(exclude={"type"}) | {"clip": 2, "target": {"part": 5, "format": "bgra8"}}
    return {
        "survey": (d.Survey(level="docks"), []),
        "site": (site, [floor]),
        "roll": (d.Roll(clip=2, frames=124, fps=24, width=3, height=2), []),
        "tick": (tick, []),
        "take": (d.Take.model_validate(take), [*images, bytes(range(100, 124))]),
        "wrap": (d.Wrap(clip=2), []),
        "finish": (d.Finish(), []),
    }
