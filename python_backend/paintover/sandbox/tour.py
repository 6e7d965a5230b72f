"""The scripted walk that the demo, the benchmark and the evaluation play."""

from collections.abc import Iterator
from dataclasses import replace

from paintover.core.frame import Frame
from paintover.sandbox.generate import town
from paintover.sandbox.simulation import Simulation
from paintover.sandbox.stage import Shot, Stage

RATE = 24
DEMO_SEED = 1


def tour(stage: Stage, seed: int, size: tuple[int, int], frames: int, start_s: float = 0.0) -> Iterator[Shot]:
    """Load a town on the stage, and follow its player."""
    simulation = Simulation(town(seed), seed)
    stage.load(simulation.level)
    for index in range(frames):
        time_s = start_s + index / RATE
        yield Shot(simulation.tour(time_s, size), size, simulation.entities(time_s), index, time_s)


def back_and_forth(frames: list[Frame], count: int) -> Iterator[Frame]:
    """A few frames, played to and fro for as long as is wanted."""
    order = frames + frames[-2:0:-1]
    return (replace(order[index % len(order)], index=index, time_s=index / RATE) for index in range(count))
