"""Exact mode's rate through the socket, beside another checkout's."""

import time
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
import psutil
import typer
from paintover.core.frame import Frame
from paintover.recording.planning import size_of
from paintover.sandbox.tour import back_and_forth
from paintover.serving.bench.nano import sample_play
from paintover.wire.client import Client

from tools.benchmarks.timing import served

app = typer.Typer()

_DRAWN, _WARM_UP = 24, 2
_INSTRUCTIONS: dict[str, dict[str, str]] = {"plain": {}, "dusk and rain": {"time": "dusk", "weather": "rain"}}


def _rate(address: str, frames: list[Frame], seconds: float) -> float:
    with Client(address) as client:
        list(client.stream(back_and_forth(frames, _WARM_UP)))
        start = time.perf_counter()
        endless = back_and_forth(frames, 1 << 30)
        due = iter(lambda: next(endless) if time.perf_counter() < start + seconds else None, None)
        return sum(1 for _ in client.stream(due)) / (time.perf_counter() - start)


@app.command()
def throughput(
    baseline: Annotated[Path | None, typer.Option(help="Another checkout, whose backend takes turns.")] = None,
    size: Annotated[list[str], typer.Option(metavar="WxH")] = ["1280x720", "512x288"],  # noqa: B006 - typer's default
    seconds: Annotated[float, typer.Option(min=0.5)] = 3,
    rounds: Annotated[int, typer.Option(min=1)] = 5,
) -> None:
    """Frames a second in exact mode on the sample walk, with and without an instruction, and the backend's memory."""
    checkouts: dict[str, dict[str, str]] = {"this": {}}
    if baseline:
        checkouts["baseline"] = {"PYTHONPATH": str(baseline / "python_backend")}
    with ExitStack() as stack:
        backends: dict[str, tuple[str, psutil.Process]] = {
            name: stack.enter_context(served(0, **environment)) for name, environment in checkouts.items()
        }
        for each in size:
            drawn, rates = sample_play(_DRAWN, size_of(each)), dict[tuple[str, str], list[float]]()
            memory_mb = dict.fromkeys(backends, 0.0)
            for _ in range(rounds):
                for name, (address, process) in reversed(backends.items()):
                    # In this order, the turns that are compared are neighbours.
                    for case in reversed(_INSTRUCTIONS) if name == "baseline" else _INSTRUCTIONS:
                        frames = [replace(frame, instructions=_INSTRUCTIONS[case]) for frame in drawn]
                        rates.setdefault((name, case), []).append(_rate(address, frames, seconds))
                        memory_mb[name] = max(memory_mb[name], process.memory_info().rss / 2**20)
            for name in backends:  # A machine's speed drifts, so ratios are taken within each round.
                plain, directed = (np.array(rates[name, case]) for case in _INSTRUCTIONS)
                ratio = f", {np.median(plain / rates['baseline', 'plain']):.2f}x the baseline" if baseline else ""
                print(
                    f"{each:10}{name:9}{np.median(plain):6.1f} frames/s{ratio}; under an instruction "
                    f"{np.median(directed / plain):.2f} of that; {memory_mb[name]:.0f} MB",
                    flush=True,
                )
