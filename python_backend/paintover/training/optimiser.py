"""The optimiser for convolutions, and the schedule that every stage shares."""

from collections.abc import Iterable

import torch
from torch import Tensor


def rate_at(step: int, steps: int) -> float:
    """A short warm-up, a plateau, then a straight fall."""
    return min(1.0, (step + 1) / 100, 0.01 + (1 - step / steps) / 0.7)


def _orthogonal_update(gradient: Tensor, momentum: Tensor) -> Tensor:
    momentum.lerp_(gradient, 0.05)
    x = gradient.lerp(momentum, 0.95).flatten(1)
    tall = x.shape[0] > x.shape[1]
    x = (x.T if tall else x) / (x.norm() + 1e-12)
    for _ in range(5):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return (x.T if tall else x).reshape(gradient.shape)


class MuonAdamW(torch.optim.AdamW):
    """AdamW, but for the groups that say `"muon": True`."""

    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in (group for group in self.param_groups if group.get("muon")):
            for weight in (weight for weight in group["params"] if weight.grad is not None):
                momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
                update = _orthogonal_update(weight.grad, momentum)
                weight.data.mul_(1 - group["lr"] * group["weight_decay"]).sub_(update, alpha=group["lr"])
                weight.grad = None
        super().step(closure)


class Muon:
    """Momentum whose update is made orthogonal, which suits a short run.

    torch's own takes only matrices and works in bf16, which is very slow on CPUs that lack it. Its steps never shrink,
    so in a network without normalisation the weights would grow until the deep layers died: `growth` caps each
    weight's norm at a multiple of what it started with.
    """

    def __init__(self, weights: Iterable[Tensor], rate: float, decay: float = 0.01, growth: float = 1e9) -> None:
        self._weights, self._rate, self._decay = list(weights), rate, decay
        self._caps = [growth * float(weight.detach().norm()) for weight in self._weights]
        self.momenta = [torch.zeros_like(weight) for weight in self._weights]

    @torch.no_grad()
    def step(self, scale: float) -> None:
        for weight, momentum, cap in zip(self._weights, self.momenta, self._caps, strict=True):
            assert weight.grad is not None
            rate = self._rate * scale
            weight.mul_(1 - rate * self._decay).sub_(_orthogonal_update(weight.grad, momentum), alpha=rate)
            weight.mul_((cap / weight.norm()).clamp(max=1))
            weight.grad = None
