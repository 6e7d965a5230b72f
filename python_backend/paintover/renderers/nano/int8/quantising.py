"""Chooses the integers: a range for each channel of each image, and a scale for each filter."""

from dataclasses import dataclass

import numpy as np
from torch import Tensor

from paintover.core.frame import Array
from paintover.renderers.nano.int8.layers import QuantisedLayer
from paintover.renderers.nano.int8.products import LANES, MAX_SUM, RUN

# Room for what calibration did not meet, and the least range of a channel as a share of its image's mean one.
_HEADROOM, _MIN_RANGE = 1.15, 0.25


@dataclass(frozen=True, eq=False)
class Quantisation:
    """For each channel, a byte stands for (byte - zero) * step. `mean` is its mean value in calibration."""

    step: Array
    zero: Array
    mean: Array

    @staticmethod
    def covering(values: Tensor) -> "Quantisation":
        """For B x C x H x W values. After a ReLU zero is byte 0, so clamping to a byte is the ReLU."""
        low, high = (values.amin((0, 2, 3)).clamp(max=0).numpy(), values.amax((0, 2, 3)).clamp(min=0).numpy())
        span = np.maximum(high - low, 1e-12)
        step = _HEADROOM * np.maximum(span, _MIN_RANGE * span.mean()) / 255
        return Quantisation(step, np.round(-255 * low / span), values.mean((0, 2, 3)).numpy())

    @property
    def zero_words(self) -> Array:
        return self.zero.astype(np.uint8).view(np.int32)


def _integer_weights(exact: Array) -> tuple[Array, Array]:
    """The integers for N filters, and each one's scale: the finest at which no 16-bit sum can overflow."""

    def largest(weights: Array) -> Array:
        halves = weights.reshape(len(weights), -1, RUN, 2, 2)
        return np.asarray(np.max([(sign * halves).clip(0).sum(axis=(2, 4)) for sign in (1, -1)], axis=(0, 2, 3)))

    scale = np.maximum(largest(exact), 1e-30) / (MAX_SUM - 1)
    while (over := largest(integers := np.round(exact / scale[:, None])) > MAX_SUM).any():
        scale[over] *= 1.01
    return integers, scale


def quantised(
    weight: Tensor, bias: Tensor, source: Quantisation, out: Quantisation | None, skip: Quantisation | None = None
) -> QuantisedLayer:
    """A convolution from one quantisation to another, or with no `out` to floats."""
    count, side = len(weight), weight.shape[2]
    step, zero, mean = (np.tile(values, side**2) for values in (source.step, source.zero, source.mean))
    exact = weight.detach().permute(0, 2, 3, 1).flatten(1).double().numpy() * step
    integers, scale = _integer_weights(exact)
    # The bias takes up what rounding does to the mean input.
    offset = bias.detach().numpy() + exact @ (mean / step) - scale * (integers @ (mean / step + zero))
    factors = np.stack([scale, offset - skip.zero * skip.step, skip.step] if skip else [scale, offset, 0 * scale])
    if out:
        factors /= out.step
        factors[1] += out.zero + 0.5  # The kernels round down.
    words = np.ascontiguousarray(integers, np.int8).view(np.int32).reshape(count // LANES, LANES, -1, RUN)
    tiled = factors.astype(np.float32).reshape(3, -1, LANES)
    return QuantisedLayer(words.swapaxes(1, 2).copy(), tiled.swapaxes(0, 1).copy(), side, skip is not None)
