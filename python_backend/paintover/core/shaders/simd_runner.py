"""Compiles a shader for this processor when it is first run, and shares its rows among the cores."""

import ctypes
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import torch
from llvmlite import binding as llvm
from numba.core.compiler_lock import global_compiler_lock

from paintover.core.row_bands import in_bands
from paintover.core.shaders.pixels import Images, Shader, Uniforms, is_rgb
from paintover.core.shaders.simd_pixels import FUNCTION, Signature, traced

_Function = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p, *[ctypes.c_int64] * 3)


@cache
def _compiled(shader: Shader, signature: Signature) -> tuple[Callable[..., None], Any]:
    """The function, and the engine that owns its code."""
    source = traced(shader, signature)
    with global_compiler_lock:
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
            llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten(), opt=2, jit=True
        )
        engine = llvm.create_mcjit_compiler(llvm.parse_assembly(source), machine)
        engine.finalize_object()
        return _Function(engine.get_function_address(FUNCTION)), engine


def _descriptor(image: torch.Tensor) -> tuple[int, int, int]:
    strides = image.stride()
    if is_rgb(image) or len(strides) < 3:
        return image.data_ptr(), 0, strides[0]
    return image.data_ptr(), strides[0], strides[1]


class SimdRunner:
    device = torch.device("cpu")

    def __call__(
        self, shader: Shader, size: tuple[int, int], images: Images, uniforms: Uniforms, factor: int = 1
    ) -> None:
        values = [(value,) if isinstance(value, float | int) else value for value in uniforms.values()]
        signature = Signature(
            tuple((name, "rgb" if is_rgb(x) else str(x.dtype).removeprefix("torch.")) for name, x in images.items()),
            tuple(zip(uniforms, map(len, values), strict=True)),
            factor,
        )
        function = _compiled(shader, signature)[0]
        descriptors = np.array([*map(_descriptor, images.values())], np.int64)
        numbers = np.array([number for value in values for number in value], np.float32)
        arguments = descriptors.ctypes.data, numbers.ctypes.data, size[0]
        in_bands(lambda top, bottom: function(*arguments, top, bottom), size[1], 2 * size[0])
