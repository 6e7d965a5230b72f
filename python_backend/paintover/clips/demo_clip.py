"""The short clip that stands in for the sandbox where there is no OpenGL, and that the page paints its swatches on."""

from collections.abc import Iterator

from paintover.clips.clip import Clip
from paintover.core.files import ASSETS
from paintover.core.frame import Frame

DEMO_CLIP = ASSETS / "demo_clip"


def demo_frames() -> Iterator[Frame]:
    return Clip(DEMO_CLIP).frames()
