"""`paintover bench` for a pretrained renderer: our path and diffusers' own, with the same weights, in one run."""

import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import psutil
import torch

from paintover.core.errors import PaintoverError
from paintover.core.frame import Array, Frame
from paintover.core.progress import tracked
from paintover.renderers import sizing
from paintover.renderers.gpu.placement import explaining_memory
from paintover.renderers.pretrained import loading
from paintover.renderers.pretrained.adapters import Adapters
from paintover.renderers.pretrained.choice import Choice
from paintover.renderers.pretrained.renderer import ModelSet, PretrainedRenderer, PretrainedSession
from paintover.renderers.pretrained.stock import pipelines
from paintover.renderers.pretrained.stock.random_models import random_models
from paintover.renderers.stream import Stream
from paintover.sandbox.tour import back_and_forth
from paintover.serving.bench.nano import sample_play
from paintover.styles.style import Library, Style

_WAN_WINDOW = 81


def _memory_gb(models: ModelSet) -> float:
    """On a GPU the peak since the last call, and otherwise all that the process holds."""
    if models.place.device.type != "cuda":
        return float(psutil.Process().memory_info().rss / 1e9)
    peak = torch.cuda.max_memory_allocated(models.place.device)
    torch.cuda.reset_peak_memory_stats(models.place.device)
    return peak / 1e9


def _timed(models: ModelSet, paint: Callable[[], list[Array]]) -> tuple[list[Array], float, float]:
    """The pictures, frames a second, and memory. Pictures reach the host, so the GPU has finished."""
    _memory_gb(models)
    start = time.perf_counter()
    pictures = paint()
    return pictures, len(pictures) / (time.perf_counter() - start), _memory_gb(models)


def _style(renderer: PretrainedRenderer, steps: int | None, random: bool) -> Style:
    """The default style's prompt, with the renderer's steps and guidance spelt out for the stock pipeline."""
    style, session = Style("bench", Library().get(None).prompt, steps=steps), renderer.open_session(0)
    if random and renderer.spec.name.startswith("image"):  # As with the few-step LoRA, which costs nothing merged.
        style = replace(style, steps=steps or 4, guidance=1)
    assert isinstance(session, PretrainedSession)
    session.set_style(style)
    return replace(style, steps=session.steps, guidance=session.guidance)


def _window(choice: Choice, chunk_frames: int, count: int) -> int:
    if choice.model.family == "wan":
        return (min(count, _WAN_WINDOW if choice.name == "wan-stream" else chunk_frames) - 1) // 4 * 4 + 1
    if choice.name == "h3" and chunk_frames < pipelines.MIN_H3_FRAMES:
        raise PaintoverError(f"diffusers' H3 takes {pipelines.MIN_H3_FRAMES} frames or more. Leave out frames=.")
    return chunk_frames if choice.name == "h3" else count


def _stock(
    models: ModelSet, plain: PretrainedRenderer, frames: Sequence[Frame], style: Style
) -> tuple[list[Array], float, float]:
    adapters = Adapters(merge=not models.place.offload)
    with explaining_memory(models.choice), adapters.applied(plain.stack(style)):
        pipelines.paint(models, frames if plain.spec.whole_chunks else frames[:1], replace(style, steps=1), 0)
        result = _timed(models, partial(pipelines.paint, models, frames, style, 0))
    with adapters.applied(()):
        return result


def _streamed(
    models: ModelSet, renderer: PretrainedRenderer, drawn: list[Frame], style: Style, count: int
) -> tuple[float, float, str]:
    """Frames a second once the context is full, the peak memory, and how the last chunks compare with the first."""
    stream, length = Stream(renderer, style), renderer.spec.chunk_frames
    filling, chunks = models.choice.recent + 1, max(2, count // length)
    frames, seconds, memory = back_and_forth(drawn, (filling + chunks) * length), [], []
    for _ in tracked(range(filling + chunks), filling + chunks, "Streaming"):
        chunk = [next(frames) for _ in range(length)]
        _, rate, peak_gb = _timed(models, lambda chunk=chunk: [p.color for p in stream.paint(chunk)])  # type: ignore[misc]
        seconds.append(length / rate)
        memory.append(peak_gb)
    span = max(1, chunks // 5)
    first, last = (1000 * statistics.median(run) for run in (seconds[filling:][:span], seconds[-span:]))
    return (
        chunks * length / sum(seconds[filling:]),
        max(memory),
        (
            f"{chunks} chunks of {length}: {first:.0f} ms each and {max(memory[filling:][:span]):.2f} GB in the first "
            f"fifth, {last:.0f} ms and {max(memory[-span:]):.2f} GB in the last"
        ),
    )


def run_pretrained_bench(choice: Choice, count: int, steps: int | None, random: bool) -> None:
    models = loading.checked_models(choice, partial(random_models if random else loading.load_models, choice))
    plain = loading.renderer_of(models, borrowed=True)
    style, spec, place = _style(plain, steps, random), plain.spec, models.place
    drawn = [sizing.fitted(f, sizing.fit_for(f.size, spec), spec) for f in sample_play(count, choice.size)]
    frames = list(back_and_forth(drawn, _window(choice, spec.chunk_frames, count)))
    print("Timing diffusers' pipeline, then Paintover's.", flush=True)
    theirs, stock_rate, stock_gb = _stock(models, plain, frames, style)
    renderer, rows, notes = loading.renderer_of(models), {}, []

    def painted(remember: bool) -> list[Array]:
        return [p.color for p in Stream(renderer, style, remember=remember).paint_all(frames)]

    if choice.name == "wan-stream":
        renderer.warm_up()
        rate, peak_gb, note = _streamed(models, renderer, drawn, style, count)
        rows["paintover"], notes = (rate, peak_gb), [note, f"diffusers paints {len(frames)} frames at once."]
    else:
        renderer.tune(replace(style, steps=1), frames if spec.whole_chunks else frames[:1])
        ours, rate, peak_gb = _timed(models, partial(painted, False))
        rows["paintover"] = rate, peak_gb
        if spec.whole_chunks:
            levels = np.abs(np.stack(ours).astype(np.int16) - np.stack(theirs)).mean()
            notes.append(f"Their pictures differ by {levels:.2f} levels of 255.")
        else:
            rows["  with history"] = _timed(models, partial(painted, True))[1:]

    device = torch.cuda.get_device_name(place.device) if place.device.type == "cuda" else "the CPU"
    print(
        "{} at {}x{}, {} steps, {} weights, on {}".format(
            choice.name, *frames[0].size, style.steps, "random" if random else "loaded", device
        )
    )
    print(f"{str(place.dtype).removeprefix('torch.')}, {renderer.attention}{', offloaded' if place.offload else ''}")
    for step in renderer.steps:
        print(f"  {step.label}: {', '.join(step.methods) or 'plain'}")
    print(f"\n{'stock diffusers':16}{stock_rate:9.3f} frames/s {stock_gb:6.1f} GB")
    for label, (rate, peak_gb) in rows.items():
        print(f"{label:16}{rate:9.3f} frames/s {peak_gb:6.1f} GB   {rate / stock_rate:.2f}x stock")
    print("\n".join(notes))
