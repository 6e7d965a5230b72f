"""`nano` behind the renderer interface."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

import cv2
import numpy as np
import torch

from paintover.core.camera import lens_of
from paintover.core.errors import PaintoverError
from paintover.core.files import ASSETS, hash_of
from paintover.core.frame import Array, Camera, Entity, Frame, images_of
from paintover.core.instructions import attackers, understood
from paintover.core.stopwatch import Stopwatch
from paintover.core.surfaces import Surface
from paintover.core.threads import own_pool
from paintover.history.keyframes import History
from paintover.renderers.interface import Painted, Renderer, RendererSession, RendererSpec
from paintover.renderers.nano import atlas, backends, conditioning, control, weights
from paintover.renderers.nano.conditioner import Conditioner, is_measured
from paintover.renderers.nano.conditioning import Conditions, LightMeter
from paintover.renderers.nano.custom_figures import read_custom_figures
from paintover.renderers.nano.depth_estimate import deepen_shading
from paintover.renderers.nano.figures import Figures, PosedFigures
from paintover.renderers.nano.network import NOISE, SIZE_MULTIPLE, Nano, UNet, path_planes
from paintover.renderers.stream import Stream, with_passthrough
from paintover.styles.style import Style, read_reference

MAX_STEPS = 8
# Two shapes cannot be blended, so a style's own figures take over at this strength.
CUSTOM_FIGURES_FROM = 0.5


@dataclass(frozen=True, eq=False)
class MergedModel:
    """The base with one LoRA merged in, ready to run."""

    painter: UNet
    backend: backends.Backend
    levels: Array
    figures: Figures
    figure_table: torch.Tensor
    control: control.Control

    @cached_property
    def attacking(self) -> Figures:
        return Figures(self.control.attack(self.figure_table).numpy())

    def figures_for(self, frame: Frame) -> Figures | PosedFigures:
        return PosedFigures(self.figures, self.attacking, ids) if (ids := attackers(frame)) else self.figures


class NanoRenderer(Renderer):
    spec = RendererSpec(
        "nano", chunk_frames=8, whole_chunks=False, size_multiple=SIZE_MULTIPLE, max_pixels=1920 * 1088,
        inputs=frozenset({"depth_m", "classes", "instances", "parts"}), reads_text=False, directable=True,
    )  # fmt: skip

    def __init__(self, base: Path = ASSETS / "nano" / weights.BASE_FILE, backend: str | None = None) -> None:
        self._tensors, self.weights_hash = weights.read(base)[0], hash_of(base)
        self._control = control.read_control(base.with_name(control.FILE), self.weights_hash)
        self._figures = Figures(self._tensors["figures.weight"].numpy())
        self.model = self._build_model(self._tensors)
        self.backend = backend or self._choose_backend()
        self.stopwatch = Stopwatch()
        self._cached_merge = lru_cache(maxsize=8)(self._merge)

    def open_session(self, seed: int) -> RendererSession:
        return NanoSession(self, seed)

    def warm_up(self) -> None:
        frame = _sample_frame()
        frames = [frame, replace(frame, color=frame.color // 2), Frame(0, 0.0, frame.color, cut=True)]
        frames[1] = replace(frames[1], parts=np.zeros(frame.color.shape[:2], np.uint16))
        list(Stream(self, Style("warm-up")).paint_all(frames))

    def merged_model(self, style: Style) -> MergedModel:
        lora = style.loras.get(self.spec.name)
        if lora is None or style.strength == 0:
            return self._cached_merge(None, 0.0, 0)
        file = lora / weights.LORA_FILE
        return self._cached_merge(lora, style.strength, file.stat().st_mtime_ns if file.exists() else 0)

    def _merge(self, lora: Path | None, strength: float, _modified: int) -> MergedModel:
        tensors = self._tensors if lora is None else weights.merged(self._tensors, self.weights_hash, lora, strength)
        model, table = self._build_model(tensors), tensors["figures.weight"]
        custom = read_custom_figures(lora) if lora and strength >= CUSTOM_FIGURES_FROM else None
        as_base = table is self._tensors["figures.weight"] and custom is None
        figures = self._figures if as_base else Figures(table.numpy(), custom)
        levels = atlas.pyramid(model.atlas.weight).numpy()
        return MergedModel(
            model.painter, backends.BACKENDS[self.backend](model.painter), levels, figures, table, self._control
        )

    def _choose_backend(self) -> str:
        planes = conditioning.condition(_sample_frame(), self._figures, LightMeter())
        planes.fine[conditioning.TEXTURE.start :] = np.random.default_rng(0).uniform(0, 0.5, (8, *planes.surface.shape))
        return backends.choose_backend(self.model.painter, planes.fine, planes.coarse)

    @staticmethod
    def _build_model(tensors: dict[str, torch.Tensor]) -> Nano:
        model = Nano()
        model.load_state_dict(tensors, assign=True)
        return model.eval().requires_grad_(False)


class NanoSession(RendererSession):
    def __init__(self, renderer: NanoRenderer, seed: int) -> None:
        self._renderer, self._seed = renderer, seed
        self._conditioner = Conditioner(renderer.model.reader)
        self._last_frame: Frame | None = None
        self._last_paint: Painted | None = None

    def set_style(self, style: Style) -> None:
        if style.steps is not None and style.steps > MAX_STEPS:
            raise PaintoverError(
                f"The style {style.name} asks for {style.steps} steps. nano takes 1 to {MAX_STEPS}.", code="style"
            )
        merged = self._renderer.merged_model(style)
        # Seed 0 gives the style's own colours; any other tints each material slightly.
        tint = np.exp(np.random.default_rng(self._seed).normal(0, 0.06 * bool(self._seed), (len(Surface), 3)))
        if style.reference is not None:
            tint *= self._renderer.model.reader.tints(read_reference(style.reference), atlas.mean_colors(merged.levels))
        self._merged, self._steps, self._tint, self._last_frame = (
            merged,
            style.steps or 1,
            tint.astype(np.float32),
            None,
        )
        self._sky = ((atlas.mean_colors(merged.levels) + 1) * self._tint - 1)[Surface.SKY]

    def paint(self, frames: Sequence[Frame], history: History) -> Iterator[Painted]:
        # The plain path is the reference for speed as well as for values, so it does one thing at a time.
        executor = None if self._renderer.backend == "plain" else own_pool("conditioning", 1)
        prefetch = executor.submit(self._prepare, frames[0]) if executor else None
        try:
            for i, frame in enumerate(frames):
                prepared = prefetch.result() if prefetch else self._prepare(frame)
                prefetch = executor.submit(self._prepare, frames[i + 1]) if executor and i + 1 < len(frames) else None
                if prepared is not None:
                    self._last_paint = self._paint(*prepared, history)
                assert self._last_paint is not None
                yield self._last_paint
        except Exception:
            if prefetch:
                prefetch.exception()
            self._last_frame = None
            raise

    def _prepare(self, frame: Frame) -> tuple[Frame, Conditions] | None:
        """All that does not depend on the previous frame's paint. None if nothing has changed since that frame."""
        if self._last_frame and _same(frame, self._last_frame):
            return None
        self._last_frame, stopwatch, measured = frame, self._renderer.stopwatch, is_measured(frame)
        with stopwatch("condition"):
            frame, planes = self._conditioner(frame, self._merged.figures_for(frame))
        with stopwatch("patterns"):
            atlas.sample(
                self._merged.levels, planes.surface, planes.place, self._tint, planes.fine[conditioning.TEXTURE]
            )
            if not measured:
                deepen_shading(planes)
        return frame, planes

    def _paint(self, frame: Frame, planes: Conditions, history: History) -> Painted:
        stopwatch, instructions = self._renderer.stopwatch, understood(frame.instructions)[0]
        if instructions:  # The base is trained without instructions, so only the control branch gets this history.
            planes.fine[conditioning.HISTORY] = 0
            with stopwatch("network"):
                color, matte = self._denoise(planes)
        with stopwatch("history"):
            moving = conditioning.moving(planes)
            history.reproject(frame, ~moving, planes.fine[conditioning.HISTORY])
        with stopwatch("network"):
            if instructions:
                color = self._merged.control.direct(
                    color, frame, planes, self._sky, control.instruction_tokens(instructions)
                )
            else:
                color, matte = self._denoise(planes)
        if frame.passthrough is not None and frame.passthrough.any():
            passthrough = cv2.multiply(frame.passthrough, 255 - matte, scale=1 / 255)
            color, moving = with_passthrough(color, replace(frame, passthrough=passthrough)), moving | (passthrough > 0)
        return Painted(color, matte, moving, frame)

    def _denoise(self, planes: Conditions) -> tuple[Array, Array]:
        """Euler steps along the straight path. The noise is the same in every frame, so it cannot flicker."""
        path: Array | None = None
        for step in range(self._steps):
            color, matte, finite = self._merged.backend(planes.fine, planes.coarse, path)
            if not finite:
                raise PaintoverError(
                    "nano's output held NaN. Lower the style's strength, or retrain its LoRA.", code="render"
                )
            if step + 1 < self._steps:
                clean = torch.from_numpy(color).permute(2, 0, 1)[None] / 127.5 - 1
                if step == 0:
                    sample = NOISE * torch.randn(clean.shape, generator=torch.Generator().manual_seed(self._seed))
                sample += (clean - sample) / (self._steps - step)
                path = path_planes(sample, torch.tensor((step + 1) / self._steps))[0].numpy()
        return color, matte


def _same(a: Frame, b: Frame) -> bool:
    def arrays(frame: Frame) -> Iterator[object]:
        yield from images_of(frame).values()
        yield from (lens_of(frame.camera), frame.camera.world_from_camera) if frame.camera else ()
        for entity in frame.entities:
            yield from vars(entity).values()

    def summary(frame: Frame) -> tuple[object, ...]:
        directions = frame.instructions, attackers(frame), tuple(frame.part_names)
        return list(images_of(frame)), frame.camera is None, len(frame.entities), frame.sun_direction, directions

    return summary(a) == summary(b) and all(map(np.array_equal, arrays(a), arrays(b)))  # type: ignore[arg-type]


def _sample_frame() -> Frame:
    """A floor, a sky and a character: enough to reach every kernel."""
    height, width = 144, 256
    below = np.tile(np.arange(height, dtype=np.float32)[:, None] - 49.5, width)
    depth = np.where(below > 0, 400 / below, np.inf).astype(np.float32)
    color, ids = np.full((height, width, 3), 200, np.uint8), np.zeros((height, width), np.uint32)
    color[50:], color[55:110, 117:139], ids[55:110, 117:139] = 110, (220, 40, 40), 1
    eye, stands = np.diag([-1.0, -1, 1, 1]), np.eye(4)
    eye[1, 3], stands[1:3, 3] = 2, (0.9, 6.5)
    return Frame(
        0,
        0.0,
        color,
        depth,
        None,
        ids,
        Camera(200, 200, 128, 50, eye),
        [Entity(1, "character", "red", stands, (0.7, 1.8, 0.7))],
    )
