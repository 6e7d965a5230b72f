"""What `serve` and `demo --live` hand to the backend's process."""

from pathlib import Path

from pydantic import BaseModel, Field

from paintover.serving.logs import Format
from paintover.wire.messages import DEFAULT_ADDRESS

DEFAULT_PAGE = "http://127.0.0.1:5579"
DEFAULT_STYLES, DEFAULT_SNAPSHOTS = Path("paintover-styles"), Path("paintover-snapshots")
DEFAULT_MEMORY = Path("paintover-memory")
PAGE_LINE = "The page is at "


class ServeSettings(BaseModel):
    """Without a `page`, it is at the default address, or else at any free port. `play` adds the sandbox."""

    renderer: str
    address: str = DEFAULT_ADDRESS
    styles: Path | None = None
    snapshots: Path = DEFAULT_SNAPSHOTS
    memory: Path | None = DEFAULT_MEMORY
    memory_mb: int = 256
    paint_delay_s: float = 0.0
    paint_timeout_s: float | None = None
    has_page: bool = True
    page: str | None = None
    page_names: list[str] = Field(default_factory=list)
    log_format: Format = "text"
    play: bool = False
    restarts: int = 0
    news: str | None = None
