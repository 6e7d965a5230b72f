"""Which of a frame's instructions a renderer follows. Paint cannot be reused once those change."""

from collections.abc import Mapping

from paintover.core.frame import Frame
from paintover.core.instructions import understood
from paintover.renderers.interface import RendererSpec

Followed = tuple[tuple[str, str], ...]


def followed(instructions: Mapping[str, str], spec: RendererSpec) -> Followed:
    """Those that change the paint, in one spelling and order. A renderer that reads text follows any."""
    if not instructions or not (spec.reads_text or spec.directable):
        return ()
    known, unknown = understood(instructions)
    free_text = {key: instructions[key] for key in unknown if spec.reads_text and instructions[key].strip()}
    return tuple(sorted((free_text | known).items()))


def redirected(earlier: Frame, later: Frame, spec: RendererSpec) -> bool:
    """Whether the two ask this renderer for different looks."""
    before, after = earlier.instructions, later.instructions
    return before != after and followed(before, spec) != followed(after, spec)
