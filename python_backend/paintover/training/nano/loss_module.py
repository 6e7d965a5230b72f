"""nano with a peft LoRA, as a loss. A sample's second window has the model's own paint of its first as history."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.func import functional_call

from paintover.core.frame import Array, Frame
from paintover.core.surfaces import Surface
from paintover.history.keyframes import History
from paintover.renderers.nano import atlas, figures
from paintover.renderers.nano import conditioning as planes
from paintover.renderers.nano.conditioning import Conditions
from paintover.renderers.nano.network import NOISE, Nano, UNet, compose, path_planes
from paintover.training.nano.batch import Batch, Lookup, drifted, picture_loss
from paintover.training.nano.custom_figures import MAX_CUSTOM_FIGURES
from paintover.training.nano.figure_rays import PIXEL, VISIBLE, render_rays
from paintover.training.nano.lora_file import lora_config
from paintover.training.nano.targets import adapt_target
from paintover.training.nano.windows import camera_of, layers_of
from paintover.training.objective import Sample

TABLES = {"atlas": atlas.FEATURES, "figures": figures.FEATURES}
_MAX_RAYS, _CHARACTERS = 512, figures.POSES + 1
# The columns that follow PIXEL in a table of sampled rays.
_WINDOW, _WEIGHT, _JITTER = range(PIXEL.stop, PIXEL.stop + 3)
_NO_TINT = np.ones((len(Surface), 3), np.float32)


@dataclass(eq=False)
class Window:
    """One moment of a sample, with all its planes but history filled in as serving would fill them."""

    frame: Frame
    given: Conditions
    light: Array
    rays: Array
    moving: Array
    adapted: Array
    truth: Array
    trust: Array


def window_of(sample: Sample, timepoint: int, levels: Array, drawn_figures: figures.Figures) -> Window:
    own = {name[2:]: value.numpy() for name, value in sample.tensors.items() if name.startswith(f"{timepoint}.")}
    fine = np.zeros((planes.FINE_PLANES, *own["surface"].shape), np.float32)
    given = Conditions(fine, own["coarse"].astype(np.float32), own["surface"], own["place"], own["proxy"])
    fine[: planes.FIGURE.start], given.coarse[planes.LOCAL] = own["fine"], 0
    layers = list(layers_of(own["rays"]))
    for rays in layers:
        drawn_figures.draw(rays, fine[planes.FIGURE], given.coarse[planes.LOCAL])
    atlas.sample(levels, given.surface, given.place, _NO_TINT, fine[planes.TEXTURE])
    target, colors = own["target"] * np.float32(1 / 127.5), atlas.mean_colors(levels) + 1
    adapted = adapt_target(
        target, given, own["trust"], colors, has_custom_figure=any(map(drawn_figures.has_custom, layers))
    )
    frame = Frame(timepoint, 0.0, own["target"], own["depth_m"], camera=camera_of(own["camera"]))
    light = own.get("light", np.ones(given.surface.shape)).astype(np.float32)
    return Window(frame, given, light, own["rays"], planes.moving(given), adapted.picture, adapted.truth, own["trust"])


def reprojected_history(earlier: Window, picture: Array, later: Window) -> Array:
    """The history planes of the later window, through serving's own history. `picture` is from -1 to 1."""
    history, out = History(), np.empty((4, *later.moving.shape), np.float32)
    history.add(earlier.frame, np.ascontiguousarray((picture * 127.5 + 128).clip(0, 255), np.uint8), earlier.moving)
    history.reproject(later.frame, ~later.moving, out)
    return out


def merged_weights(painter: Any) -> dict[str, Tensor]:
    """Merging takes microseconds, where running each factor as a convolution would take a third longer."""
    weights: dict[str, Tensor] = {}
    for name, layer in painter.named_children():
        up, down = (factor["default"].weight.flatten(1) for factor in (layer.lora_B, layer.lora_A))
        weights |= {f"{name}.{key}": value for key, value in layer.base_layer.named_parameters()}
        weights[f"{name}.weight"] = layer.weight + (up @ down).view_as(layer.weight) * layer.scaling["default"]
    return weights


class _UncomposedUNet(UNet):
    """A painter that stops before composing, so that autograd need not give a gradient for every input plane."""

    forward = UNet.corrections  # type: ignore[assignment]


class NanoLossModule(nn.Module):
    def __init__(self, base: Nano, rank: int) -> None:
        from peft import inject_adapter_in_model

        super().__init__()
        self.config = lora_config(rank, TABLES)
        self.nano = inject_adapter_in_model(self.config, base)
        for name, features in TABLES.items():
            # At full rank the second factor adds nothing, and as the identity it lets each row learn by itself.
            up = self.nano.get_submodule(name).lora_embedding_B["default"].requires_grad_(False)
            up.copy_(torch.eye(features))
        # In a tuple, since it is only a shape for the merged weights and none of this module's parameters.
        self._meta_unet = (_UncomposedUNet().to("meta"),)
        # Fitted before the first step, and parameters so that checkpoints hold them. A kind of -1 is a free slot.
        self.nano.lora_wearers = nn.Parameter(torch.full((MAX_CUSTOM_FIGURES, 4), -1.0), requires_grad=False)
        self.nano.lora_volumes = nn.Parameter(
            torch.zeros(MAX_CUSTOM_FIGURES, figures.VOXELS, figures.FEATURES), requires_grad=False
        )

    @cached_property
    def _custom(self) -> figures.CustomFigures:
        figure_keys = [tuple(key) for key in self.nano.lora_wearers.int().tolist()]
        return figures.CustomFigures(figure_keys, figures.Figures(self.nano.lora_volumes.cpu().numpy()))

    def change_of(self, table: str) -> Tensor:
        """Features x rows."""
        change: Tensor = self.nano.get_submodule(table).lora_embedding_A["default"]
        return change

    def forward(self, samples: list[Sample]) -> Tensor:
        change = self.change_of("figures")
        with torch.autocast(change.device.type, enabled=False):
            weights, levels = (
                merged_weights(self.nano.painter),
                atlas.pyramid(self.nano.atlas.weight + self.change_of("atlas").T),
            )
        table = self.nano.figures.weight + change.detach().T
        looked_up, drawn_figures = levels.detach().cpu().numpy(), figures.Figures(table.cpu().numpy(), self._custom)
        timepoints = [
            [window_of(sample, timepoint, looked_up, drawn_figures) for sample in samples] for timepoint in (0, 1)
        ]
        gradients = self._figure_gradients(table, timepoints[0] + timepoints[1], samples * 2).chunk(2)
        first_targets = [window.adapted for window in timepoints[0]]
        first_loss, paint = self._paint(weights, levels, gradients[0], timepoints[0], samples, first_targets, 0.0)
        steady = []
        for sample, earlier, later, picture in zip(samples, *timepoints, paint, strict=True):
            history = later.given.fine[planes.HISTORY] = reprojected_history(earlier, picture, later)
            steady.append(
                later.adapted + (history - reprojected_history(earlier, earlier.adapted, later))[:3].transpose(1, 2, 0)
            )
            if sample.rng.random() < 0.5:  # A model that trusts its own past for light would lock its errors in.
                later.given.fine[planes.HISTORY] = reprojected_history(earlier, drifted(picture, sample.rng), later)
        return (first_loss + self._paint(weights, levels, gradients[1], timepoints[1], samples, steady, 0.5)[0]) / 2

    def _figure_gradients(self, table: Tensor, windows: list[Window], samples: list[Sample]) -> Tensor:
        """Zeros, B x 4 x H x W, through which some of each window's rays send a gradient to the volumes."""
        chosen = []
        for number, (window, sample) in enumerate(zip(windows, samples, strict=True)):
            seen = window.rays[window.rays[:, VISIBLE] * window.truth[tuple(window.rays[:, PIXEL].astype(int).T)] == 1]
            rays = seen[sample.rng.permutation(len(seen))[:_MAX_RAYS]]
            extras = np.full((len(rays), 2), (number, len(seen) / max(len(rays), 1)))
            chosen.append(np.column_stack([rays[:, : PIXEL.stop], extras, sample.rng.random(len(rays))]))
        picked, change = (
            torch.from_numpy(np.concatenate(chosen, dtype=np.float32)).to(table.device),
            self.change_of("figures"),
        )
        zeros = table.new_zeros((len(windows), *windows[0].moving.shape, 4))
        if not len(picked):
            return zeros.permute(0, 3, 1, 2) + 0 * change[0, 0]
        volumes = _SharedPoses.apply(change, table).view(1, figures.FEATURES, -1, *figures.GRID[1:])  # type: ignore[no-untyped-call]
        color, alpha = render_rays(volumes, picked, picked[:, _JITTER, None])
        drawn = torch.column_stack([color, alpha]).float() * picked[:, _WEIGHT, None]
        at = tuple(picked[:, [_WINDOW, *range(PIXEL.start, PIXEL.stop)]].long().T)
        return zeros.index_put(at, drawn - drawn.detach(), accumulate=True).permute(0, 3, 1, 2)

    def _paint(
        self, weights: dict[str, Tensor], levels: Tensor, figure_gradient: Tensor, windows: list[Window],
        samples: list[Sample], steady: list[Array], steadiness: float,
    ) -> tuple[Tensor, Array]:  # fmt: skip
        """The windows' loss, and their paint as B x H x W x 3."""

        def images(values: list[Array]) -> Tensor:
            stacked = torch.from_numpy(np.stack(values)).float()
            return (stacked.permute(0, 3, 1, 2) if stacked.ndim == 4 else stacked[:, None]).contiguous()

        for window, sample in zip(windows, samples, strict=True):
            if sample.rng.random() < 0.1:
                planes.forget_sun(window.given)
        fine, coarse, surface, place = (
            np.stack([getattr(w.given, name) for w in windows]) for name in ("fine", "coarse", "surface", "place")
        )
        given, device = torch.from_numpy(fine), levels.device
        batch = Batch(
            given, torch.from_numpy(coarse), surface, place, np.stack([_NO_TINT] * len(windows)),
            images([w.adapted for w in windows]), given[:, planes.FIGURE][:, 3:], images(steady),
            images([w.trust for w in windows]),
        )  # fmt: skip
        texture = Lookup.apply(levels, batch)  # type: ignore[no-untyped-call]
        texture = texture.detach().lerp(texture, images([w.truth for w in windows]).to(device))
        light = images([w.light for w in windows]).to(device)
        texture = torch.cat([(texture[:, :3] + 1) * light - 1, texture[:, 3:]], dim=1)
        inputs = given.to(device, copy=True)
        inputs[:, planes.TEXTURE] = texture.detach()
        # Most samples sit at t = 0, where one-step painting starts.
        t = torch.tensor([0.8 * s.rng.random() * (s.rng.random() < 0.15) for s in samples]).view(-1, 1, 1, 1)
        noisy = t * batch.target + (1 - t) * NOISE * torch.stack([s.noise(batch.target.shape[1:]) for s in samples])
        fed = tuple(
            x.to(device, memory_format=torch.channels_last) for x in (inputs, batch.coarse, path_planes(noisy, t))
        )
        head = functional_call(self._meta_unet[0], weights, fed).float()
        picture, matte = compose(head, inputs[:, planes.FIGURE] + figure_gradient, texture, inputs[:, planes.HISTORY])
        # A clip has no matte of its finished figures, so the network's own correction of it is only held near zero.
        loss = picture_loss(batch, picture, matte - figure_gradient[:, 3:], steadiness)
        return loss, picture.detach().permute(0, 2, 3, 1).cpu().numpy()


class _SharedPoses(torch.autograd.Function):
    """The merged table, features first. Poses differ only in their limbs, so each also gets the others' gradient."""

    @staticmethod
    def forward(_context: object, _change: Tensor, table: Tensor) -> Tensor:
        return table.T.contiguous()

    @staticmethod
    def backward(_context: object, *gradients: Tensor) -> tuple[Tensor, None]:
        gradient = gradients[0].clone()
        poses = gradient.view(figures.FEATURES, figures.VOLUMES, -1)[:, :_CHARACTERS]
        poses += poses.sum(dim=1, keepdim=True)
        return gradient, None
