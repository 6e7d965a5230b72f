"""Whether a place looks the same after a minute of looking elsewhere."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np
from paintover.core.frame import Array, Frame
from paintover.live.entity_boxes import Boxes
from paintover.live.options import LiveOptions
from paintover.live.view import view_of
from paintover.renderers.interface import Renderer
from paintover.scoring.picture_metrics import psnr

from tools.benchmarks.replay import Replay
from tools.benchmarks.scenes import RATE, ScriptedWalk

_FIRST_S, _AWAY_S, _BACK_S = 5, 60, 6
_EVERY = 3


def _script(scene: ScriptedWalk) -> Iterator[Frame]:
    """Stand, turn away and look about with the first view out of sight, turn back, and stand. `scene` stands and turns.

    While the camera stands, a pixel in the corner blinks so that the painter never rests.
    """
    frames, lap = scene.frames, round(360 / scene.turn_deg_s * RATE)
    aside = list(range(lap // 4, 3 * lap // 4))
    about = (aside + aside[::-1]) * (_AWAY_S * RATE // (2 * len(aside)))
    turn = list(range(lap // 4))
    for index, at in enumerate([0] * (_FIRST_S * RATE) + turn + about + turn[::-1] + [0] * (_BACK_S * RATE)):
        if index % _EVERY == 0:
            frame = replace(frames[at], index=index, time_s=index / RATE, color=frames[at].color.copy())
            frame.color[0, 0] = 37 * index % 256
            yield frame


def on_return(scene: ScriptedWalk, renderer: Renderer, options: LiveOptions) -> tuple[dict[str, float], list[Array]]:
    """PSNR of the static scene against the first view, at moments after the return, and those pictures."""
    shown = [(s.timed.frame.time_s, s.color) for s, _ in Replay(renderer, options).play(_script(scene))]
    view = view_of(scene.frames[0])
    moving = Boxes(view.frame.entities, view.scenery).shadows(view.depth_m, view.frame.sun_direction)
    static = cv2.dilate(moving.view(np.uint8), np.ones((17, 17), np.uint8)) == 0  # Arms reach past a proxy.
    first = [color for time_s, color in shown if time_s < _FIRST_S][-1]
    back = [color for _, color in shown[-_BACK_S * RATE // _EVERY :] if color is not None]
    assert first is not None
    scores = [psnr(color[static], first[static]) for color in back]
    settled = len(back) // (3 * _BACK_S)
    found = {"on arrival": scores[0], "worst from 0.3 s": float(np.min(scores[settled:])), "6 s later": scores[-1]}
    return found, [first, back[0], back[-1]]
