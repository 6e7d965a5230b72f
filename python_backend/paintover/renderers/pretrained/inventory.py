"""Which pretrained renderers could start now. It loads nothing, and does not use the network."""

from dataclasses import dataclass

from paintover.renderers.pretrained import hub
from paintover.renderers.pretrained.catalog import MODELS
from paintover.renderers.pretrained.choice import parse
from paintover.renderers.user_data import may_run


@dataclass(frozen=True)
class ModelStatus:
    """`fix` is the command that would make it `ready`."""

    name: str
    ready: bool
    detail: str
    fix: str | None = None


def _status(name: str) -> ModelStatus:
    if missing := hub.missing_packages():
        return ModelStatus(name, False, f"needs {', '.join(missing)}", hub.INSTALL)
    if not may_run(MODELS[name]):
        return ModelStatus(name, False, "licence not accepted", f"paintover fetch {name} --accept-licence")
    components = hub.components_of(parse(name))
    absent = [component.role for component in components if component.lacks()]
    if not absent:
        return ModelStatus(name, True, "on disk")
    detail = "not downloaded" if len(absent) == len(components) else f"lacks {', '.join(absent)}"
    return ModelStatus(name, False, detail, f"paintover fetch {name}")


def models() -> list[ModelStatus]:
    return [_status(name) for name in MODELS]


def on_disk() -> list[str]:
    return [status.name for status in models() if status.ready]
