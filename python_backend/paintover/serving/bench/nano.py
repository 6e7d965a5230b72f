"""`paintover bench`. Every ratio compares passes of the same run over the same frames."""

import statistics
import time
from collections.abc import Callable, Iterable

import psutil
import torch

from paintover.clips.demo_clip import demo_frames
from paintover.core.frame import Frame
from paintover.core.progress import tracked
from paintover.renderers.nano.renderer import NanoRenderer
from paintover.renderers.stream import Stream
from paintover.sandbox.gl import NoOpenGLError
from paintover.sandbox.stage import Stage
from paintover.sandbox.tour import DEMO_SEED, back_and_forth, tour
from paintover.serving.server import Server
from paintover.styles.style import Library
from paintover.wire.addresses import ANY_LOCAL_PORT
from paintover.wire.client import Client

_SIZE, _ROUNDS, _MAX_DRAWN, _PLAIN_FRAMES = (512, 288), 3, 48, 2


def sample_play(count: int, size: tuple[int, int]) -> list[Frame]:
    try:
        with Stage() as stage:
            return [stage.blockout(shot) for shot in tour(stage, DEMO_SEED, size, min(count, _MAX_DRAWN))]
    except NoOpenGLError:
        print("There is no OpenGL, so the bundled recording is painted, at its own size.")
        return list(demo_frames())


def run_bench(count: int, size: tuple[int, int] = _SIZE) -> None:
    drawn, style, process = sample_play(count, size), Library().get(None), psutil.Process()
    plain, tuned = NanoRenderer(backend="plain"), NanoRenderer()
    with Server(tuned, ANY_LOCAL_PORT).running() as address, Client(address) as client:
        paths: dict[str, Callable[[Iterable[Frame]], Iterable[object]]] = {
            "plain": Stream(plain, style).paint_all,
            "tuned": Stream(tuned, style).paint_all,
            "socket": client.stream,
        }
        for paint in paths.values():
            list(paint(back_and_forth(drawn, 2)))
        rates: dict[str, list[float]] = {name: [] for name in paths}
        stages: dict[str, dict[str, float]] = {}
        # The paths take turns, so that a busy moment on the machine does not fall on one of them alone.
        for name in tracked(list(paths) * _ROUNDS, len(paths) * _ROUNDS, "Timing"):
            stopwatch = (plain if name == "plain" else tuned).stopwatch
            stopwatch.seconds.clear()
            start = time.perf_counter()
            painted = sum(1 for _ in paths[name](back_and_forth(drawn, _PLAIN_FRAMES if name == "plain" else count)))
            rates[name].append(painted / (time.perf_counter() - start))
            stages[name] = {stage: 1000 * seconds / painted for stage, seconds in stopwatch.seconds.items()}
        replies = tracked(client.stream(back_and_forth(drawn, 10 * count)), 10 * count, "Watching memory")
        memory = [process.memory_info().rss / 2**20 for _ in replies]

    rate = {name: statistics.median(values) for name, values in rates.items()}
    width, height = drawn[0].size
    print(f"nano at {width}x{height}, {torch.get_num_threads()} threads")
    print(f"\n{'ms a frame':12}{'plain':>8}{tuned.backend.name:>8}")
    for stage, plain_ms in stages["plain"].items():
        print(f"{stage:12}{plain_ms:8.1f}{stages['tuned'][stage]:8.1f}")
    print(f"\nplain, eager fp32   {rate['plain']:6.1f} frames/s")
    print(f"tuned, {tuned.backend.name:13}{rate['tuned']:6.1f} frames/s   {rate['tuned'] / rate['plain']:.2f}x plain")
    print(f"through the socket  {rate['socket']:6.1f} frames/s   {rate['socket'] / rate['tuned']:.0%} of tuned")
    early, late = max(memory[:count]), max(memory)
    print(
        f"peak memory         {early:6.0f} MB over {count} frames, "
        f"{late:.0f} MB over {10 * count}   {late / early:.2f}x"
    )
