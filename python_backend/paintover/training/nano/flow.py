"""The flow-matching loss that trains nano's base and its styles."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from paintover.renderers.nano.light_network import NOISE, path_planes
from paintover.training.objective import Sample

# Serving takes one step from t = 0, so most of the training is there.
_LATER_SHARE = 0.1


def flow_loss(
    predict: Callable[[Tensor | None], Tensor],
    loss_of: Callable[[Tensor], Tensor],
    samples: Sequence[Sample],
    clean: Tensor,
) -> Tensor:
    """`loss_of` the light that is predicted from a random point on each sample's path from noise to `clean`.

    `predict` is given the path planes, as in `lambda path: network(conditions, history, path)[0]`. `clean` is
    B x 9 x h x w. Where only the shaded picture is known, give the network's own prediction at t = 0.
    """
    times = [sample.rng.random() if sample.rng.random() < _LATER_SHARE else 0.0 for sample in samples]
    # Zeros mean the same as no path, and keep every weight in the graph, as several processes need.
    if not any(times) and not torch.distributed.is_initialized():
        return loss_of(predict(None))
    shape, t = clean.shape[1:], clean.new_tensor(times)
    noise = torch.stack(
        [one.noise(shape) if at else torch.zeros(shape) for one, at in zip(samples, times, strict=True)]
    )
    return loss_of(predict(path_planes((NOISE * noise.to(clean)).lerp(clean.detach(), t.view(-1, 1, 1, 1)), t)))
