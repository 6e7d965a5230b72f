"""Which pretrained renderers could start now. It loads nothing, and does not use the network."""

from dataclasses import dataclass

from paintover.renderers.home import may_run
from paintover.renderers.pretrained import hub
from paintover.renderers.pretrained.catalog import MODELS
from paintover.renderers.pretrained.choice import parse


@dataclass(frozen=True)
class Holding:
    """`fix` is the command that would make it `ready`."""

    name: str
    ready: bool
    detail: str
    fix: str | None = None


def _holding(name: str) -> Holding:
    if missing := hub.missing_packages():
        return Holding(name, False, f"needs {', '.join(missing)}", hub.INSTALL)
    if not may_run(MODELS[name]):
        return Holding(name, False, "licence not accepted", f"paintover fetch {name} --accept-licence")
    parts = hub.parts_of(parse(name))
    absent = [part.role for part in parts if part.lacks()]
    if not absent:
        return Holding(name, True, "on disk")
    detail = "not downloaded" if len(absent) == len(parts) else f"lacks {', '.join(absent)}"
    return Holding(name, False, detail, f"paintover fetch {name}")


def models() -> list[Holding]:
    return [_holding(name) for name in MODELS]


def on_disk() -> list[str]:
    return [holding.name for holding in models() if holding.ready]
