"""Reads footage that has no geometry as frames."""

import logging
from collections import deque
from collections.abc import Iterator

from paintover.clips.cuts import STREAMING
from paintover.clips.footage_in import FootageReader
from paintover.clips.overlay.overlay import SAMPLES, Layers, Overlay
from paintover.clips.video_in import Picture
from paintover.core.frame import Array, Frame

log = logging.getLogger("paintover")


def plain_frames(video: FootageReader, *, whole_frame: bool = False) -> Iterator[tuple[Frame, Picture, Layers]]:
    """Each picture, with the frame that its scene makes. Cuts are marked. `whole_frame` looks for no bars or HUD."""
    if video.is_hdr:
        log.warning("%s is HDR and is read without tone mapping. Export it as SDR for truer light.", video.path)
    overlay = Overlay() if whole_frame else Overlay.found(video.samples(SAMPLES))
    if str(overlay):
        log.warning(
            "%s has %s, taken for no part of the scene. If that is wrong, pass --whole-frame.", video.path, overlay
        )
    recent: deque[Array] = deque(maxlen=2)
    for index, picture in enumerate(video):
        layers = overlay.split(picture.color)
        recent.append(STREAMING.thumbnail(layers.scene))
        cut = STREAMING.starts_shot(recent, len(recent) - 1)
        yield Frame(index, float(picture.pts * video.layout.time_base), layers.scene, cut=cut), picture, layers
