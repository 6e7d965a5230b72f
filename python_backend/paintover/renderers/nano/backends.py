"""Ways to run the painter. Each is checked against the plain one before it is used."""

import copy
import logging
import os
import time
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import numpy as np
import torch

from paintover.core.errors import PaintoverError
from paintover.core.frame import Array
from paintover.renderers.gpu.accelerators import accelerators
from paintover.renderers.nano.composing import composed
from paintover.renderers.nano.gpu import OnGpu
from paintover.renderers.nano.int8.products import HAS_AVX2
from paintover.renderers.nano.network import UNet

log = logging.getLogger("paintover")

Backend = Callable[[Array, Array, Array | None], tuple[Array, Array, bool]]
"""Takes fine, coarse and path planes; gives the picture and matte as uint8, and whether every value was finite."""

SETTING = "PAINTOVER_BACKEND"


def _in_torch(painter: UNet, device: str = "cpu", *, fast: bool = False) -> Backend:
    """The whole painter in torch. As called with no options, this is the plain path."""
    model = painter if device == "cpu" else copy.deepcopy(painter).to(device)

    @torch.inference_mode()
    def run(*inputs: Array | None) -> tuple[Array, Array, bool]:
        with torch.autocast(device, torch.float16, enabled=fast):
            picture, matte = model(*(None if x is None else torch.from_numpy(x)[None].to(device) for x in inputs))
        color, cover = ((x[0] * 255).round().clamp(0, 255).byte() for x in ((picture + 1) / 2, matte))
        return color.permute(1, 2, 0).contiguous().cpu().numpy(), cover[0].cpu().numpy(), bool(picture.sum().isfinite())

    return run


def _channels_last(painter: UNet, dtype: torch.dtype) -> Backend:
    model = copy.deepcopy(painter).to(dtype=dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]

    @torch.inference_mode()
    def run(fine: Array, coarse: Array, path: Array | None) -> tuple[Array, Array, bool]:
        inputs = (
            None if x is None else torch.from_numpy(x)[None].to(dtype, memory_format=torch.channels_last)
            for x in (fine, coarse, path)
        )
        return composed(model.corrections(*inputs)[0].contiguous().float().numpy(), fine)

    return run


def _onnx(painter: UNet) -> Backend:
    import onnxruntime

    from paintover.renderers.nano.onnx_graph import onnx_graph

    @lru_cache(maxsize=8)
    def session(height: int, width: int, with_path: bool) -> Any:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        # There is a session for each style and size, so none may hold on to working memory.
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        # Spinning would take the core on which the next frame is being conditioned.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.add_session_config_entry("session.dynamic_block_base", "4")
        return onnxruntime.InferenceSession(
            onnx_graph(painter, height, width, with_path), options, ["CPUExecutionProvider"]
        )

    def run(fine: Array, coarse: Array, path: Array | None) -> tuple[Array, Array, bool]:
        feed = {name: x[None] for name, x in (("fine", fine), ("coarse", coarse), ("path", path)) if x is not None}
        return composed(session(*fine.shape[1:], path is not None).run(None, feed)[0][0], fine)

    return run


def _int8(painter: UNet) -> Backend:
    from paintover.renderers.nano.int8.painter import Int8Painter

    # Integers cannot hold NaN, so broken weights are left to a path that shows them.
    return Int8Painter(painter) if all(weight.isfinite().all() for weight in painter.parameters()) else _onnx(painter)


BACKENDS: dict[str, Callable[[UNet], Backend]] = {
    "plain": _in_torch,
    "torch": partial(_channels_last, dtype=torch.float32),
    "bf16": partial(_channels_last, dtype=torch.bfloat16),
    "onnx": _onnx,
    "int8": _int8,
    "tensorrt": partial(OnGpu, methods=frozenset({"tensorrt"})),
    "compiled": partial(OnGpu, methods=frozenset({"compile", "graphs"})),
    "graphs": partial(OnGpu, methods=frozenset({"graphs"})),
    "cuda": partial(_in_torch, device="cuda", fast=True),
    "mps": partial(_in_torch, device="mps"),
}


def cpu_has_bf16() -> bool:
    return bool(torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported())


def _time_backend(name: str, painter: UNet, fine: Array, coarse: Array, expected: Array) -> float | None:
    """The backend's best time, or None with a warning if it fails or disagrees with the plain path."""
    try:
        backend, times = BACKENDS[name](painter), []
        if isinstance(backend, OnGpu) and not backend.tuned_for(fine, coarse):
            return None
        for _ in range(6):
            start = time.perf_counter()
            color = backend(fine, coarse, None)[0]
            times.append(time.perf_counter() - start)
    except Exception as error:  # A driver or a runtime can fail in any way.
        log.warning("The %s backend failed (%s), so it is not used.", name, error)
        return None
    if (difference := np.abs(color.astype(np.int16) - expected).mean()) > 1.5:
        log.warning("The %s backend differs from the plain one by %.1f levels, so it is not used.", name, difference)
        return None
    return min(times)


def choose_backend(painter: UNet, fine: Array, coarse: Array, *, integers: bool = True) -> str:
    """The best backend that works here, tried on the planes given. Without `integers`, the best in floats."""
    expected, requested = BACKENDS["plain"](painter)(fine, coarse, None)[0], os.environ.get(SETTING)
    if requested and requested not in BACKENDS:
        raise PaintoverError(f"{SETTING} is {requested!r}. Set it to one of {', '.join(BACKENDS)}, or unset it.")
    cuda, installed = torch.cuda.is_available(), {a.name: a.present for a in accelerators()}
    present = {
        "tensorrt": cuda and installed["tensorrt"], "compiled": cuda and installed["compile"], "graphs": cuda,
        "cuda": cuda, "mps": torch.backends.mps.is_available(), "bf16": cpu_has_bf16(), "int8": HAS_AVX2,
    }  # fmt: skip
    for name in [requested] if requested else [name for name, here in present.items() if here]:
        if (integers or name != "int8") and _time_backend(name, painter, fine, coarse, expected) is not None:
            return name
    # torch must win clearly, or timing noise would change the choice, and pixels' last bits, between runs.
    penalties = {"onnx": 1.0, "torch": 1.3}
    times = {
        name: t * factor
        for name, factor in penalties.items()
        if (t := _time_backend(name, painter, fine, coarse, expected))
    }
    return min(times, key=times.__getitem__, default="plain")
