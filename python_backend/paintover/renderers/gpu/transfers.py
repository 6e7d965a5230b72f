"""Moves pictures to and from the GPU through pinned memory, on a stream of their own, while it computes."""

import logging
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from paintover.core.frame import Array

log = logging.getLogger("paintover")


class DeviceTransfer:
    """Without `overlapped`, or if a test copy fails, these are plain blocking copies."""

    def __init__(self, device: torch.device, *, overlapped: bool) -> None:
        self._device = device
        self._stream: torch.cuda.Stream | None = None
        if overlapped and device.type == "cuda":
            sample = np.arange(1 << 20, dtype=np.float32)
            try:
                self._stream = torch.cuda.Stream(device)  # type: ignore[no-untyped-call]
                if not np.array_equal(self.download(self.upload(sample) + 1)(), sample + 1):
                    raise ValueError("the data came back changed")
            except (RuntimeError, ValueError) as error:
                log.warning("Pinned transfers failed (%s), so they are not used.", error)
                self._stream = None

    def upload(self, array: Array) -> Tensor:
        tensor = torch.from_numpy(np.require(array, requirements=("C", "W")))
        if self._stream is None:
            return tensor.to(self._device)
        compute_stream = torch.cuda.current_stream(self._device)
        with torch.cuda.stream(self._stream):
            on_device = tensor.pin_memory().to(self._device, non_blocking=True)
        compute_stream.wait_stream(self._stream)
        on_device.record_stream(compute_stream)
        return on_device

    def download(self, tensor: Tensor) -> Callable[[], Array]:
        """Start a copy. The function returned waits for it, and for nothing that is queued later."""
        if self._stream is None:
            return tensor.contiguous().cpu().numpy
        tensor, pinned = tensor.contiguous(), torch.empty(tensor.shape, dtype=tensor.dtype, pin_memory=True)
        self._stream.wait_stream(torch.cuda.current_stream(self._device))
        with torch.cuda.stream(self._stream):
            pinned.copy_(tensor, non_blocking=True)
        tensor.record_stream(self._stream)
        done = self._stream.record_event()

        def wait() -> Array:
            done.synchronize()
            return pinned.numpy().copy()  # History keeps pictures for long, and pinned memory is scarce.

        return wait
