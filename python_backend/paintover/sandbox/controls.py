"""The inputs of the sandbox and of an opened level. It imports neither, since the page only passes these on."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

SIZES = ((256, 144), (384, 216), (512, 288), (640, 360), (960, 540), (1280, 720))

Axis = Annotated[float, Field(ge=-1, le=1)]
Radians = Annotated[float, Field(ge=-100, le=100)]


class InputMessage(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)


class Keys(InputMessage):
    """They stay held until the next `Keys`. Turning is to the right. Only a level takes the last three."""

    type: Literal["keys"] = "keys"
    forward: Axis = 0
    right: Axis = 0
    turn: Axis = 0
    run: bool = False
    attack: bool = False
    tilt: Axis = 0
    up: Axis = 0
    jump: bool = False


class MouseLook(InputMessage):
    """A movement of the mouse."""

    type: Literal["glance"] = "glance"
    right: Radians = 0
    down: Radians = 0


class Action(InputMessage):
    """Each client ignores the other's.

    `watch` tells the sandbox that somebody is looking, or it would pause. `refresh` tells a level that its paint may
    have changed.
    """

    type: Literal["action"] = "action"
    name: Literal["spawn", "remove", "camera", "town", "watch", "fly", "restart", "record", "discard", "refresh"]


class Resize(InputMessage):
    """Without a height, the game takes the largest of `SIZES` that it can keep up with."""

    type: Literal["resize"] = "resize"
    height: Literal[144, 216, 288, 360, 540, 720] | None = None


class GameStatus(BaseModel):
    """The game sends this whenever its state changes."""

    playable: bool = False
    notices: list[str] = []


GameInput = Keys | MouseLook | Action | Resize
GAME_INPUT: TypeAdapter[GameInput] = TypeAdapter(Annotated[GameInput, Field(discriminator="type")])
