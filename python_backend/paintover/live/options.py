"""How a server presents live frames."""

from dataclasses import dataclass
from pathlib import Path

from paintover.live.memory import DEFAULT_BUDGET_BYTES
from paintover.live.shading.passes import Composer, compose


@dataclass(frozen=True)
class LiveOptions:
    """`memory_bytes` is each session's."""

    paint_delay_s: float = 0.0
    memory_bytes: int = DEFAULT_BUDGET_BYTES
    memory_folder: Path | None = None
    composer: Composer = compose
