"""`image` behind the renderer interface: it paints what history does not know, and refines what has worn."""

import inspect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import cv2
import numpy as np
import torch
from torch import Tensor

from paintover.core.frame import Array, Frame
from paintover.history.keyframes import History, Keyframe
from paintover.renderers.following import redirected
from paintover.renderers.interface import Painted, RendererSession, RendererSpec
from paintover.renderers.pretrained.controls import DepthScale
from paintover.renderers.pretrained.image import carrying
from paintover.renderers.pretrained.image.parts import Controlled, Decoder, ImageParts
from paintover.renderers.pretrained.image.regions import MOST_REGIONS
from paintover.renderers.pretrained.renderer import (
    Habits,
    PretrainedRenderer,
    PretrainedSession,
    Tensors,
    alike,
    sample_frames,
)
from paintover.renderers.pretrained.underpainting import FREE, KEPT, LOOSE, WORN, Underpainting, from_history
from paintover.styles.style import Style

_FEW_STEPS = Habits(steps=4, fewest_steps=2, most_steps=50, guidance=1.0, reads_reference=False)
MANY_STEPS = Habits(steps=25, fewest_steps=10, most_steps=100, guidance=6.0, reads_reference=False)


@dataclass(frozen=True, eq=False)
class Question:
    """What one step asks of the U-Net. Whatever it answers, `held` cells then become the `known` ones, with `noise`."""

    noisy: Tensor
    timestep: Tensor
    conditions: Tensors
    text: Tensors
    held: Tensor
    known: Tensor
    noise: Tensor


class ImageRenderer(PretrainedRenderer):
    def __init__(self, parts: ImageParts, *, borrowed: bool = False) -> None:
        choice = parts.choice
        spec = RendererSpec(
            choice.name, choice.frames, whole_chunks=False, size_multiple=parts.size_multiple,
            max_pixels=choice.size[0] * choice.size[1], inputs=frozenset({"depth_m", "classes", "instances"}),
            reads_text=True, enlarges=True, patience_s=1800,
        )  # fmt: skip
        super().__init__(parts, spec, borrowed=borrowed)
        self.parts = parts
        self.denoisers = {
            kind: self.accelerated(
                f"{choice.name}'s U-Net with {kind}", Controlled(parts.denoiser, net, choice.control_scale),
                engine="adapted",
            )
            for kind, net in parts.controlnets.items()
        }  # fmt: skip
        self.decoder = self.accelerated(f"{choice.name}'s decoder", Decoder(parts.vae), engine="fixed")

    def open_session(self, seed: int) -> RendererSession:
        return ImageSession(self, seed)

    def warm_up(self) -> None:
        self.rehearse(Style("warm-up", steps=2), sample_frames(self.parts.choice.size, 1))


class ImageSession(PretrainedSession):
    def __init__(self, renderer: ImageRenderer, seed: int) -> None:
        super().__init__(renderer, seed, _FEW_STEPS if renderer.own_lora else MANY_STEPS)
        self._renderer, self._parts = renderer, renderer.parts
        self._scale, self._scheduler = DepthScale(), renderer.parts.sampler()
        self._wear: WeakKeyDictionary[Keyframe, Array] = WeakKeyDictionary()
        self._last: tuple[Frame, Painted, Array] | None = None

    def set_style(self, style: Style) -> None:
        super().set_style(style)
        self._last = None

    def paint(self, frames: Sequence[Frame], history: History) -> Iterator[Painted]:
        for frame in frames:
            if self._last and history.recent and history.recent[-1].index == self._last[0].index:
                self._wear[history.recent[-1]] = self._last[2]
                if alike(frame, self._last[0]) and not frame.cut:
                    self._last = frame, *self._last[1:]
                    yield self._last[1]
                    continue
            under = self._underpainting(frame, history)
            near = carrying.surroundings(frame)
            np.maximum(under.state, near.view(np.uint8) * np.uint8(LOOSE), out=under.state)
            color = under.color if (under.state == KEPT).all() else self._paint_over(frame, under)
            # Paint spills a little beyond an entity's proxy, and that is not scenery either.
            entities = None if frame.instances is None else (frame.instances > 0).view(np.uint8)
            moving = None if entities is None else cv2.dilate(entities, np.ones((5, 5), np.uint8)) > 0
            # What lies further out counts as worn, so that it is painted again once they have gone.
            wear = np.where(near, np.float32(WORN), under.wear * (under.state == KEPT))
            self._last = frame, Painted(color, None, moving), wear
            yield self._last[1]

    def _underpainting(self, frame: Frame, history: History) -> Underpainting:
        if self._last and redirected(self._last[0], frame, self._renderer.spec):
            self._last = None  # It shows other weather.
        same_shot = self._last and not frame.cut and self._last[0].size == frame.size
        last = self._last if same_shot and history.context(frame) else None
        if frame.depth_m is None or frame.camera is None:
            return carrying.from_motion(frame, last[0], last[1].color) if last else Underpainting.bare(frame)
        under = from_history(frame, history, self._wear)
        carrying.close_seams(under, frame)
        if last:
            carrying.carry_entities(under, frame, last[0], last[1].color)
        return under

    def _paint_over(self, frame: Frame, under: Underpainting) -> Array:
        parts, cell = self._parts, self._parts.cell
        cells = cv2.dilate(under.state, np.ones((cell, cell), np.uint8), anchor=(0, 0))[::cell, ::cell]
        with self._renderer.working(self.stack):
            conditions, regions = parts.conditions(frame, self.style, self._scale)
            text = parts.joined([self._encoded(prompt) for prompt in regions.prompts])
            latents = self._denoise(under.color, cells, conditions, text)
            arriving = parts.pictures(self._renderer.decoder(latents.to(parts.vae_dtype))[0])
        if frame.depth_m is None:
            self.tell(f"These frames have no depth, so {parts.choice.name} follows their edges.")
        if regions.left_out:
            self.tell(f"A frame has room for {MOST_REGIONS - 1} descriptions. Its smallest classes took the prompt.")
        # Kept paint does not pass through the autoencoder, which would wear it a little with each frame.
        fresh = (cv2.resize(cells, frame.size, interpolation=cv2.INTER_NEAREST) == FREE) | (under.state == LOOSE)
        share = np.maximum(fresh, cv2.blur(fresh.astype(np.float32), (5, 5)))
        return np.asarray(cv2.blendLinear(arriving()[0], under.color, share, 1 - share))

    def _encoded(self, prompt: str) -> Tensors:
        def encode(text: str) -> tuple[Tensors, bool]:
            return self._parts.encode_prompt(text), self._parts.too_long(text)

        encoded, cut_short = self._renderer.remembered(prompt, encode)
        if cut_short:
            self.tell(
                f"A description and the prompt together pass the {self._parts.tokenizers[0].model_max_length} tokens "
                f"that {self._parts.choice.name} reads, so the prompt's end is dropped. Shorten them."
            )
        return encoded

    def _denoise(self, color: Array, cells: Array, conditions: Tensors, text: Tensors) -> Tensor:
        """After each step, known cells are put back, with that step's noise. Drafts are let go for the last half."""
        parts, scheduler = self._parts, self._scheduler
        shape = (1, parts.denoiser.config.in_channels, *cells.shape)
        # Three draws, as diffusers' inpainting makes, so that a seed gives the same picture in both.
        spread, noise, _ = (parts.noise(shape, self.generator) for _ in range(3))
        known = torch.zeros_like(noise) if (cells == FREE).all() else parts.encode(color[None], spread)
        states = parts.ferry.up(cells)
        scheduler.set_timesteps(self.steps)
        seeded = {"generator": self.generator} if "generator" in inspect.signature(scheduler.step).parameters else {}
        latents: Tensor = noise * scheduler.init_noise_sigma
        for number, timestep in enumerate(timesteps := scheduler.timesteps, start=1):
            noisy = scheduler.scale_model_input(latents, timestep)
            held = states <= (LOOSE if 2 * number <= len(timesteps) or len(timesteps) == 1 else KEPT)
            output = self._output(Question(noisy, timestep, conditions, text, held, known, noise))
            latents = scheduler.step(output, timestep, latents, **seeded, return_dict=False)[0]
            upcoming = timesteps[number : number + 1]
            latents = torch.where(
                held, scheduler.add_noise(known, noise, upcoming) if len(upcoming) else known, latents
            )
        return latents

    def _output(self, asked: Question) -> Tensor:
        return self.guided(asked, self.style.negative, self.guidance)

    def guided(self, asked: Question, negative: str, guidance: float) -> Tensor:
        output = self._predict(asked, asked.text)
        if guidance == 1:
            return output
        unwanted = self._parts.joined([self._encoded(negative)] * MOST_REGIONS)
        return torch.lerp(self._predict(asked, unwanted), output, guidance)

    def _predict(self, asked: Question, text: Tensors) -> Tensor:
        kind, inputs = self._parts.inputs(asked.noisy, asked.timestep, asked.conditions, text)
        return self._renderer.denoisers[kind](*inputs)[0].float()


build = ImageRenderer
