"""What passes between the thread that answers frames and the thread that paints them. Neither changes any of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from paintover.frame import Array, Frame
from paintover.history.sheets import Sheet
from paintover.presenting.scenery import Fill
from paintover.presenting.wardrobe import Wardrobe
from paintover.renderers.following import Followed


@dataclass(frozen=True, eq=False)
class Tick:
    """A frame as it arrived. `clock_s` follows the frames' time but never runs back, and `shot` rises at each cut.

    With `travel_m`, it stands for the view from that much further on.
    """

    frame: Frame
    clock_s: float
    shot: int
    travel_m: Array | None = None


@dataclass(frozen=True, eq=False)
class Canvas:
    """The paint on offer for one level. `picture` is the whole of the newest, which was made for `painted`.

    `sheets` are newest first. `edition` rises when those that were offered before must go at once. `others` has
    the level's remembered paint under other `instructions`.
    """

    style: str = ""
    revision: int = 0
    level: str | None = None
    edition: int = 0
    painted: Tick | None = None
    picture: Array | None = None
    sheets: Sequence[Sheet] = ()
    pins: Sequence[Sheet] = ()
    fill: Fill | None = None
    wardrobe: Wardrobe = field(default_factory=Wardrobe)
    instructions: Followed = ()
    others: Mapping[Followed, "Canvas"] = field(default_factory=dict)
