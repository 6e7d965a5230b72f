"""One clip's scenario, with every range and choice settled. docs/reference/scenarios.md explains the keys."""

import math
from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic_core import PydanticCustomError

from paintover.core.frame import MAX_ENTITIES, MAX_SIDE_PX, Vec3
from paintover.core.proxies import SIZES_M, Shape, shape_of
from paintover.levels.building import MAX_COORDINATE_M
from paintover.levels.units import MAX_SCALE, MIN_SCALE
from paintover.wire.recording_messages import Weather

VERSION = 1
MAX_LIST_ENTRIES, MAX_REPEATS, MAX_ARRIVALS = 4096, 100_000, 1_000_000
MAX_TOUR_S = 3000

Color = Literal["red", "orange", "yellow", "yellow-green", "green", "cyan", "blue", "purple", "magenta"]
Kind = Literal["character", "vehicle", "pickup", "prop"]
Move = Literal["wander", "path", "chase", "stand"]
Formation = Literal["scatter", "line", "row", "grid", "wedge", "ring"]
How = Literal["spawn", "enter", "die", "exit"]
CameraKind = Literal["orbit", "follow", "first_person", "top_down", "tour"]
Time = Literal["day", "dawn", "dusk", "night"]
COLORS: tuple[Color, ...] = get_args(Color)

Name = Annotated[str, Field(min_length=1, max_length=200)]
Text = Annotated[str, Field(max_length=4000)]
Count = Annotated[int, Field(ge=0, le=MAX_ENTITIES)]
Seconds = Annotated[float, Field(ge=0, le=1e6)]
Span = Annotated[float, Field(ge=0.001, le=1e6)]
Metres = Annotated[float, Field(ge=0.05, le=500)]
Times = Annotated[int, Field(ge=1, lt=1 << 53)]
Side = Annotated[int, Field(ge=64, le=MAX_SIDE_PX)]


def _place(value: object) -> str | Vec3:
    if isinstance(value, str) and 1 <= len(value) <= 200:
        return value
    is_point = isinstance(value, list | tuple) and len(value) == 3
    if is_point and all(type(n) in (int, float) and abs(n) <= MAX_COORDINATE_M for n in value):  # type: ignore[attr-defined]
        x, y, z = map(float, value)  # type: ignore[call-overload]
        return x, y, z
    raise PydanticCustomError("place", "It should be a marker's name, or three numbers of metres, as in [2, 0, -5.5]")


Place = Annotated[str | Vec3, BeforeValidator(_place)]
"""A marker's name, or a point."""


class Table(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False, frozen=True)


class Change(Table):
    """It sets the `count`, or adds to it or removes from it. With `every_s` it comes in waves."""

    at_s: Seconds
    count: Count | None = None
    add: Count | None = None
    remove: Count | None = None
    how: How | None = None
    every_s: Span | None = None
    times: Times | None = None


class Instruction(Table):
    """What it leaves out stays as it was."""

    at_s: Seconds
    time: Time | None = None
    weather: Weather | None = None


class Attack(Table):
    """The key is held for `for_s`. With `every_s` it is pressed again and again."""

    at_s: Seconds
    for_s: Span = 0.5
    every_s: Span | None = None
    times: Times | None = None
    animation: Annotated[str, Field(max_length=1024)] | None = None


class Body(Table):
    """What the player and a group have in common."""

    kind: Kind = "character"
    shape: Shape | None = None
    size_m: Annotated[list[Metres], Field(min_length=3, max_length=3)] | None = None
    scale: Annotated[float, Field(ge=0.05, le=50)] = 1.0
    speed_m_s: Annotated[float, Field(ge=0, le=150)] | None = None
    path: Name | None = None
    via: Annotated[list[Place], Field(min_length=2)] | None = None
    asset: Annotated[str, Field(max_length=1024)] | None = None
    animation: Annotated[str, Field(max_length=1024)] | None = None
    description: Text | None = None

    @property
    def size(self) -> Vec3:
        width, height, depth = (side * self.scale for side in self.size_m or SIZES_M[self.kind])
        return width, height, depth

    @property
    def proxy(self) -> Shape:
        return self.shape or shape_of(self.kind)

    @property
    def speed(self) -> float:
        return (6.0 if self.kind == "vehicle" else 1.6) if self.speed_m_s is None else self.speed_m_s


class Player(Body):
    attacks: list[Attack] | None = None


class Group(Body):
    name: Name
    color: Color | None = None
    count: Count = 1
    schedule: list[Change] = []
    move: Move | None = None
    formation: Formation | None = None
    gap_m: Metres | None = None
    spread_m: Metres | None = None
    at: Place | None = None

    @property
    def movement(self) -> Move:
        if self.move is None and (self.path or self.via):
            return "path"
        if self.move is None and self.kind in ("pickup", "prop"):
            return "stand"
        return self.move or ("wander" if self.formation in (None, "scatter") else "path")


class Scenario(Table):
    version: int = VERSION
    seed: Annotated[int, Field(ge=0, lt=1 << 53)] = 0
    clips: Annotated[int, Field(ge=1, le=100_000)] = 1
    frames: Annotated[int, Field(ge=1, le=1_000_000)] = 124
    fps: Annotated[float, Field(ge=1, le=240)] = 24.0
    width: Side = 1344
    height: Side = 768
    genre: Name = "other"
    description: Text | None = None
    style: Text | None = None
    absent_cast: Annotated[int, Field(ge=0, le=8)] = 2
    level: Annotated[str, Field(min_length=1, max_length=4000)] | None = None
    scale: Annotated[float, Field(ge=MIN_SCALE, le=MAX_SCALE)] | None = None
    up: Literal["y", "z"] | None = None
    level_seed: Annotated[int, Field(ge=0, lt=1 << 53)] | None = None
    look: Name | None = None
    materials: bool = False
    hour: Annotated[float, Field(ge=0, le=24)] | None = None
    weather: Weather | None = None
    instructions: list[Instruction] | None = None
    camera: CameraKind = "orbit"
    focus: Place | None = None
    size_px: Annotated[float, Field(ge=4, le=MAX_SIDE_PX)] | None = None
    fov_deg: Annotated[float, Field(ge=10, le=130)] | None = None
    pitch_deg: Annotated[float, Field(ge=-30, le=90)] | None = None
    orbit_deg_s: Annotated[float, Field(ge=-360, le=360)] | None = None
    orthographic: bool = False
    player: Player | None = None
    group: list[Group] = []

    @model_validator(mode="before")
    @classmethod
    def _tour_if_empty(cls, fields: Any) -> Any:
        has_cast = fields.get("group") or fields.get("player") is not None
        return fields if has_cast else {"camera": "tour"} | fields

    @property
    def has_player(self) -> bool:
        return self.player is not None or self.camera in ("follow", "first_person")

    @property
    def attacks(self) -> list[Attack]:
        return (self.player.attacks if self.player else None) or []

    @property
    def cast(self) -> list[Group]:
        """Every group with a colour of its own, the player's first."""
        body = (self.player or Player()).model_dump(exclude={"attacks"})
        player = Group(**body, name="player", color="blue", move="path")
        spare = (color for color in COLORS if color != "blue" and color not in [g.color for g in self.group])
        colored = [group.model_copy(update={"color": group.color or next(spare, "blue")}) for group in self.group]
        return [player, *colored] if self.has_player else colored

    def frame_at(self, time_s: float) -> int:
        """The first frame whose time is at least `time_s`, forgiving rounding in the product."""
        return math.ceil(time_s * self.fps - 1e-6)
