"""The sandbox's input messages. It imports nothing of the game, since the page only passes these on."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

SIZES = ((256, 144), (384, 216), (512, 288), (640, 360), (960, 540), (1280, 720))

Axis = Annotated[float, Field(ge=-1, le=1)]
Radians = Annotated[float, Field(ge=-100, le=100)]


class InputMessage(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)


class Keys(InputMessage):
    """They stay held until the next `Keys`. Turning is to the right."""

    type: Literal["keys"] = "keys"
    forward: Axis = 0
    right: Axis = 0
    turn: Axis = 0
    run: bool = False
    attack: bool = False


class MouseLook(InputMessage):
    """A movement of the mouse."""

    type: Literal["glance"] = "glance"
    right: Radians = 0
    down: Radians = 0


class Action(InputMessage):
    """`watch` only says that somebody is looking. Without any input for a while, the game pauses."""

    type: Literal["action"] = "action"
    name: Literal["spawn", "remove", "camera", "town", "watch"]


class Resize(InputMessage):
    """Without a height, the game takes the largest of `SIZES` that it can keep up with."""

    type: Literal["resize"] = "resize"
    height: Literal[144, 216, 288, 360, 540, 720] | None = None


class GameStatus(BaseModel):
    """The game sends this whenever its state changes."""

    playable: bool = False
    notice: str | None = None


GameInput = Keys | MouseLook | Action | Resize
GAME_INPUT: TypeAdapter[GameInput] = TypeAdapter(Annotated[GameInput, Field(discriminator="type")])
