"""What passes between the page and a level's process, beside the sandbox's keys. None of it names a path."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, TypeAdapter

from paintover.sandbox.controls import GameInput, GameStatus, InputMessage

PlaceKind = Literal["saved", "camera", "marker"]
_Name = Annotated[str, Field(max_length=4096)]


class GoTo(InputMessage):
    type: Literal["go"] = "go"
    kind: PlaceKind
    name: _Name


class SaveView(InputMessage):
    """The picture's camera, or else the fly-through that was just recorded."""

    type: Literal["save_view"] = "save_view"
    name: _Name
    recording: bool = False
    replace: bool = False


class RenameView(InputMessage):
    type: Literal["rename_view"] = "rename_view"
    name: _Name
    new_name: _Name
    replace: bool = False


class DeleteView(InputMessage):
    type: Literal["delete_view"] = "delete_view"
    name: _Name


class PickedSurface(InputMessage):
    """What a ray hits. `part` is the name that the picture has there."""

    type: Literal["pick"] = "pick"
    origin: list[float]
    direction: list[float]
    part: str


class SeenFrom(InputMessage):
    """A picture's camera. An orthographic one has no field of view."""

    world_from_camera: list[list[float]]
    fov_y_deg: float | None


PlaceRequest = GoTo | SaveView | RenameView | DeleteView


class LevelCall(InputMessage):
    type: Literal["call"] = "call"
    id: int
    request: Annotated[PlaceRequest | PickedSurface, Field(discriminator="type")]
    seen_from: SeenFrom | None = None


class Answer(BaseModel, extra="forbid"):
    type: Literal["answer"] = "answer"
    id: int
    fields: dict[str, Any] = {}
    error: str | None = None
    code: str = "invalid"


class ListedView(BaseModel):
    """`options` make `paintover render` show it. `duration_s` is 0 unless it moves."""

    kind: PlaceKind
    name: str
    duration_s: float = 0.0
    options: str | None = None
    problem: str | None = None


class Places(BaseModel, extra="forbid"):
    """Sent apart from the status, since the list may be long. `unlisted` counts the cameras and markers left out."""

    type: Literal["places"] = "places"
    places: list[ListedView]
    unlisted: int = 0


class LevelStatus(GameStatus, extra="forbid"):
    """`recorded_s` is the length of a fly-through that is being recorded, or waits to be saved.

    `resting_at` is the index of the last frame, once no other will be sent until something changes.
    """

    flying: bool = False
    resting_at: int | None = None
    recording: bool = False
    recorded_s: int | None = None
    loads: int = 0


LevelInput = GameInput | LevelCall
Report = Places | Answer | LevelStatus
LEVEL_INPUT: TypeAdapter[LevelInput] = TypeAdapter(Annotated[LevelInput, Field(discriminator="type")])
REPORT: TypeAdapter[Report] = TypeAdapter(Report)
