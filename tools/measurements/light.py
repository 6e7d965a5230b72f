"""`python -m tools measure light`: how near the network's light is to Cycles', beside screen-space occlusion."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer
from paintover.core.files import replacing
from paintover.renderers.nano import weights
from paintover.renderers.nano.conditions import IS_SKY
from paintover.renderers.nano.light_network import TINT, LightNetwork
from paintover.scoring.tables import laid_out
from PIL import Image
from torch import Tensor

from tools.recipes.light_examples import Examples, View, read_views

PLANES = ("occlusion", "sky", "bounce", "wear", "grime", "band")
_SHIPPED = Path(weights.__file__).parents[2] / "assets" / "nano" / weights.BASE_FILE
_LOOKS = 4


def _examples(views: Sequence[View], looks: int) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
    """Conditions, labels, and where there is no sky."""
    examples = Examples()
    for number, view in enumerate(views):
        for look in range(looks):
            made = examples(view, np.random.default_rng([number, look]))
            yield made["conditions"], made["labels"], made["conditions"][IS_SKY] == 0


def _terms(conditions: Tensor, solid: Tensor) -> Tensor:
    return torch.cat([conditions, torch.ones_like(conditions[:1])])[:, solid].T.double()


def linear_fit(views: Sequence[View]) -> Tensor:
    """Least squares from the planes that the network reads, which hold screen-space occlusion at three radii."""
    products = []
    for conditions, labels, solid in _examples(views, 1):
        terms = _terms(conditions, solid)
        products.append(terms.T @ torch.cat([terms, labels[:, solid].T], dim=1))
    square, wanted = torch.stack(products).sum(dim=0).tensor_split([-len(PLANES)], dim=1)
    return torch.linalg.pinv(square) @ wanted  # type: ignore[no-any-return]


def baselines(views: Sequence[View]) -> list[Tensor]:
    """Fitted to every view, and to those of level files alone, which are more like the test's."""
    of_files = [view for view in views if not view.name.startswith(("boxes", "sandbox"))]
    return [linear_fit(some) for some in (views, of_files) if some]


@torch.inference_mode()
def errors(network: LightNetwork, fits: Sequence[Tensor], views: Sequence[View]) -> tuple[Tensor, Tensor]:
    """Each plane's RMS error with no history: the network's, and the least of the fits'."""
    squares, pixels = torch.zeros(1 + len(fits), len(PLANES)), 0
    for conditions, labels, solid in _examples(views, _LOOKS):
        guesses = [network(conditions[None], None)[0][0, : TINT.start, solid].T]
        guesses += [(_terms(conditions, solid) @ fit).clamp(0, 1).float() for fit in fits]
        squares += (torch.stack(guesses) - labels[:, solid].T).square().sum(dim=1)
        pixels += int(solid.sum())
    rms = (squares / pixels).sqrt()
    return rms[0], rms[1:].amin(dim=0)


@torch.inference_mode()
def write_sheet(network: LightNetwork, views: Sequence[View], path: Path) -> None:
    rows = []
    for conditions, labels, _ in _examples(views, 1):
        rows += [torch.hstack(list(planes)) for planes in (labels, network(conditions[None], None)[0][0, : TINT.start])]
    with replacing(path) as partial:
        Image.fromarray((torch.vstack(rows).clamp(0, 1).sqrt() * 255).byte().numpy()).save(partial, "PNG")


def main(
    training: Annotated[Path, typer.Argument(help="The views that the network learned from. They fit the baseline.")],
    test: Annotated[Path, typer.Argument(help="Views of other levels, with many samples.")],
    base: Annotated[Path, typer.Option(help="The network's weights.", show_default=False)] = _SHIPPED,
    sheet: Annotated[Path | None, typer.Option(help="A PNG of each view's labels, over the network's planes.")] = None,
) -> None:
    """Measure the light network against Cycles. `recipe light-views` writes both folders."""
    network, views = LightNetwork(), read_views(test, denoise=False)
    network.load_state_dict(weights.read(base)[0])
    own, fitted = errors(network, baselines(read_views(training, denoise=False)), views)
    rows = [[name, f"{a:.4f}", f"{b:.4f}", f"{1 - a / b:.0%}"] for name, a, b in zip(PLANES, own, fitted, strict=True)]
    own, fitted = (each[:3].square().mean().sqrt() for each in (own, fitted))
    rows.insert(3, ["those three", f"{own:.4f}", f"{fitted:.4f}", f"{1 - own / fitted:.0%}"])
    typer.echo(laid_out([[f"RMS error, {len(views)} views", "network", "linear fit", "less by"], *rows]))
    if sheet:
        write_sheet(network, views, sheet)
