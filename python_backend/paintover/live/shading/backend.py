"""What a shader may ask of the backend that runs it: the CPU's vector units, or torch.

A value here is many pixels wide: a `Vector` or a tensor. So there is no `if`, and `only_if` is a shortcut that a
backend may ignore; the result must not depend on it.
"""

from collections.abc import Iterator
from enum import IntEnum, auto
from typing import Any, Protocol

Wide = Any
TILE = 16


class ViewUniform(IntEnum):
    """The numbers that hold for a whole view. `UP` and `SHADE` are three each."""

    FX = 0
    FY = auto()
    CX = auto()
    CY = auto()
    PERSPECTIVE = auto()
    WIDTH = auto()
    HEIGHT = auto()
    TRANSIENT_WEIGHT = auto()
    BLEND = auto()
    UP = 9
    SHADE = 12


class LayerUniform(IntEnum):
    """The numbers of one layer. They follow a 4 x 4 matrix from (x, y, field, 1) to (u w, v w, depth / reach, w)."""

    WIDTH = 16
    HEIGHT = auto()
    PITCH = auto()
    OPACITY = auto()
    MIN_SHARP = auto()
    BIT = auto()  # A layer whose bit is 0 is drawn whatever the plan.


class Layer(Protocol):
    def number(self, which: int) -> Wide: ...
    def depths(self, at: Wide) -> tuple[Wide, Wide]: ...
    def texels(self, at: Wide) -> tuple[Wide, Wide]: ...
    def emit(self, value: Wide) -> None: ...


class Variable(Protocol):
    value: Wide


class ShaderBackend(Protocol):
    x: Wide
    y: Wide

    def given(self, which: int) -> Wide: ...
    def depth(self, down: int, right: int) -> Wide: ...
    def texel(self) -> Wide: ...
    def tile(self) -> Wide: ...
    def table(self, at: Wide) -> Wide: ...
    def as_floats(self, bits: Wide) -> Wide: ...
    def variable(self, start: float) -> Variable: ...
    def layers(self, among: Wide = None) -> Iterator[Layer]:
        """A layer whose `BIT` is not `among` those given may be left out. They are the same across a tile."""

    def only_if(self, wanted: Wide) -> Iterator[None]: ...
    def emit(self, value: Wide) -> None: ...
