"""Cuts a clip into what nano learns from: two moments of one small window, conditioned whole as serving does it."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.random import Generator

from paintover.clips.clip import Clip
from paintover.core.camera import pixel_from_world
from paintover.core.frame import Array, Camera, Frame
from paintover.renderers import sizing
from paintover.renderers.nano import conditioning
from paintover.renderers.nano.conditioner import Conditioner, is_measured
from paintover.renderers.nano.conditioning import Conditions
from paintover.renderers.nano.depth_estimate import blockout_light
from paintover.renderers.nano.figures import Figures, Rays
from paintover.renderers.nano.renderer import NanoRenderer
from paintover.renderers.nano.segmenter import Segmenter
from paintover.renderers.stream import continues
from paintover.training.nano.batch import SIDE, window_centre
from paintover.training.nano.custom_figures import portraits
from paintover.training.nano.figure_rays import COLUMNS, LAYER, PIXEL, PROXY_COLOR, SPAN, VOLUME
from paintover.training.nano.patterns import swatches
from paintover.training.objective import Example, Pairs, Tensors, fitted_picture

BYTES_PER_PAIR = 2 * 33 * SIDE**2
_MAX_PAIRS, _WINDOWS_TO_A_PAIR, _SWATCH_FRAMES, _PORTRAIT_FRAMES = 200, 4, 3, 12


def pairs_in(clip: Clip) -> int:
    area = clip.manifest.frames * clip.size[0] * clip.size[1]
    return min(_MAX_PAIRS, math.ceil(area / SIDE**2 / _WINDOWS_TO_A_PAIR))


@dataclass(frozen=True, eq=False)
class ConditionedFrame:
    """A whole conditioned frame. `trust` is 0 where the target is not the model's to paint: a HUD, or padding."""

    frame: Frame
    planes: Conditions
    light: Array | None
    target: Array
    trust: Array

    def window(self, centre: Array) -> Tensors:
        frame, planes = self.frame, self.planes
        assert frame.depth_m is not None and frame.camera is not None
        size = np.minimum(frame.size, SIDE)
        left, top = (np.clip(centre - size / 2, 0, frame.size - size) // 2 * 2).astype(int)
        rows, columns = slice(top, top + size[1]), slice(left, left + size[0])
        halves = np.s_[:, top // 2 : rows.stop // 2, left // 2 : columns.stop // 2]
        camera = frame.camera
        lens = camera.fx, camera.fy, camera.cx - left, camera.cy - top, camera.orthographic
        arrays = {
            "fine": planes.fine[: conditioning.FIGURE.start, rows, columns].astype(np.float16),
            "coarse": planes.coarse[halves].astype(np.float16), "surface": planes.surface[rows, columns],
            "place": planes.place[:, rows, columns], "proxy": planes.proxy[rows, columns],
            "depth_m": frame.depth_m[rows, columns], "camera": np.r_[lens, camera.world_from_camera.ravel()],
            "target": self.target[rows, columns], "trust": self.trust[rows, columns],
            "rays": self._rays(np.array([top, left]), size[::-1]),
        }  # fmt: skip
        if self.light is not None:
            arrays["light"] = self.light[rows, columns].astype(np.float16)
        return {name: torch.from_numpy(np.array(array, order="C")) for name, array in arrays.items()}

    def _rays(self, corner: Array, shape: Array) -> Array:
        """The window's table of rays, with the columns that `figure_rays` names."""
        found, ids = [np.zeros((0, COLUMNS), np.float32)], self.frame.instances
        for layer, rays in enumerate(self.planes.rays):
            inside = ((rays.pixels >= corner) & (rays.pixels < corner + shape)).all(axis=1)
            if not len(pixels := rays.pixels[inside]):
                continue
            shown = np.zeros(len(pixels)) if ids is None else ids[tuple(pixels.T)]
            seen = (shown == 0) | (shown == rays.id)
            fixed = np.tile([rays.volume, *rays.proxy_color], (len(pixels), 1))
            found.append(
                np.column_stack([rays.spans[inside], fixed, pixels - corner, np.full(len(pixels), layer), seen])
            )
        return np.concatenate(found, dtype=np.float32)


def layers_of(rays: Array) -> Iterator[Rays]:
    for layer in np.unique(rays[:, LAYER]):
        own = rays[rays[:, LAYER] == layer]
        yield Rays(
            0, int(own[0, VOLUME]), own[0, PROXY_COLOR].copy(), own[:, PIXEL].astype(np.int32), own[:, SPAN].copy()
        )


def camera_of(values: Array) -> Camera:
    fx, fy, cx, cy, orthographic = values[:5]
    return Camera(fx, fy, cx, cy, values[5:].reshape(4, 4), orthographic=bool(orthographic))


def _followed(window: Tensors, camera: Camera | None) -> Array:
    """Where the middle of an earlier window lies in a later view."""
    assert camera is not None
    before, depth = camera_of(window["camera"].numpy()), min(float(window["depth_m"].median()), 1e4)
    middle = np.array(window["depth_m"].shape[::-1]) / 2 * (1 if before.orthographic else depth)
    x, y, z, _ = pixel_from_world(camera) @ np.linalg.solve(pixel_from_world(before), [*middle, depth, 1])
    return np.asarray(np.array([x, y]) / (1 if camera.orthographic else max(z, 1e-3)))


def _frame_pairs(frames: int, count: int, rng: Generator) -> dict[int, list[int]]:
    """For each earlier frame, its later ones. To them it is mostly the last frame, else an older view or the anchor."""
    plan = defaultdict(list)
    for later in rng.integers(min(1, frames - 1), frames, count).tolist():
        gap = rng.choice(np.array([1, rng.integers(2, 13), later]), p=(0.75, 0.17, 0.08))
        plan[max(later - int(gap), 0)].append(later)
    return plan


def _example(earlier: Tensors, later: Tensors) -> Example:
    tensors = {
        f"{timepoint}.{name}": value for timepoint, own in enumerate((earlier, later)) for name, value in own.items()
    }
    return Example("{}x{}".format(*earlier["surface"].shape[::-1]), tensors)


def cut(
    clip: Clip, pairs: Pairs, segmenter: Segmenter, figures: Figures, rng: Generator, *, init_examples: bool = True
) -> Iterator[Example]:
    """The `init_examples` are portraits and swatches, from which a new style is initialised."""
    spec = NanoRenderer.spec
    conditioner, fit = Conditioner(segmenter), sizing.fit_for(clip.size, spec)
    plan, waiting, last = _frame_pairs(clip.manifest.frames, pairs_in(clip), rng), defaultdict(list), None
    swatched = np.linspace(0, clip.manifest.frames - 1, _SWATCH_FRAMES).round()
    portrayed = math.ceil(clip.manifest.frames / _PORTRAIT_FRAMES)
    for number, ((given, target), ids) in enumerate(zip(pairs, clip.images("target_instances"), strict=True)):
        if last and not continues(last, given):
            given = replace(given, cut=True)
            # Nothing of the view before a cut may be left, so those windows stand for a still camera.
            yield from (
                _example(window, {name: value.clone() for name, value in window.items()})
                for windows in waiting.values()
                for window in windows
            )
            waiting.clear()
        frame, planes = conditioner(sizing.fitted(last := given, fit, spec), figures)
        trust = np.zeros(planes.surface.shape, bool)
        trust[: fit.scaled[1], : fit.scaled[0]] = True
        if given.passthrough is not None:
            trust &= fitted_picture(given.passthrough, fit, spec) == 0
        view = ConditionedFrame(
            frame,
            planes,
            None if is_measured(given) else blockout_light(planes),
            fitted_picture(target, fit, spec),
            trust,
        )
        for later in plan[number]:
            waiting[later].append(view.window(window_centre(planes, rng) + rng.normal(0, 14, 2)))
        yield from (_example(w, view.window(_followed(w, frame.camera))) for w in waiting.pop(number, []))
        if init_examples and ids is not None and number % portrayed == 0:
            ids = sizing.fitted(Frame(0, 0.0, target, instances=ids), fit, spec).instances * trust
            yield from (Example(None, one) for one in portraits(frame, planes, view.target, ids))
        if init_examples and number in swatched:
            yield from (Example(None, swatch) for swatch in swatches(planes, view.target, trust))
