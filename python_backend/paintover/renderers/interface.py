"""The one interface that serving, offline rendering and previews use: a chunk of frames in, a chunk of paint out."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from paintover.core.frame import Array, Frame
from paintover.history.keyframes import History
from paintover.styles.style import Style


@dataclass(frozen=True)
class RendererSpec:
    """What a renderer needs. The stream resizes, pads and strips frames to suit, and undoes that afterwards.

    With `whole_chunks`, every chunk has exactly `chunk_frames` frames. Without, a chunk may be shorter, and the paint
    must not depend on where chunks are split. `inputs` names the optional images of a frame that it reads.
    With `enlarges`, small frames are scaled up to `max_pixels`. `patience_s` is the time limit for one chunk.
    One that reads no text but is `directable` follows the instructions that `core.instructions` names.
    Without `reads_history`, its paint is not kept for it, and its history has only pins.
    """

    name: str
    chunk_frames: int
    whole_chunks: bool
    size_multiple: int
    max_pixels: int
    inputs: frozenset[str]
    reads_text: bool
    enlarges: bool = False
    patience_s: float = 60.0
    directable: bool = False
    reads_history: bool = True


@dataclass(frozen=True, eq=False)
class Painted:
    """One frame's paint, as sRGB uint8.

    `matte` (uint8) is how much of each pixel is an entity, and `moving` marks the pixels that must not be remembered
    as scenery. `guessed` is the frame with the depth and camera that the renderer assumed, if it had to.
    """

    color: Array
    matte: Array | None = None
    moving: Array | None = None
    guessed: Frame | None = None


class RendererSession(ABC):
    """One session's use of a renderer. It holds all that changes, so sessions are independent."""

    @abstractmethod
    def set_style(self, style: Style) -> None:
        """Switch style, or raise PaintoverError and keep the old one."""

    @abstractmethod
    def paint(self, frames: Sequence[Frame], history: History) -> Iterator[Painted]:
        """Paint frames of one size. Each result joins `history` before the next is asked for."""

    def take_notices(self) -> list[str]:
        """What the user should be told, since the last call. The stream passes each on once."""
        return []


class Renderer(ABC):
    """A loaded model. Others register a factory under the entry point group `paintover.renderers`."""

    spec: RendererSpec
    weights_hash: str = ""
    """Saved paint is reopened only by a renderer with the same one."""
    ships_weights: bool = False
    """Its weights come with Paintover and are not the user's choice, so pins outlast a change of them."""

    @abstractmethod
    def open_session(self, seed: int) -> RendererSession:
        """A new session; `set_style` is called before it paints."""

    @abstractmethod
    def warm_up(self) -> None:
        """Do the work that would otherwise delay the first frame."""
