"""What a player asks of the sandbox. It imports nothing of the game, since the page only passes these on."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

SIZES = ((256, 144), (384, 216), (512, 288), (640, 360), (960, 540), (1280, 720))

Axis = Annotated[float, Field(ge=-1, le=1)]
Radians = Annotated[float, Field(ge=-100, le=100)]


class Order(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)


class Keys(Order):
    """They stay held until the next `Keys`. Turning is to the right."""

    type: Literal["keys"] = "keys"
    forward: Axis = 0
    right: Axis = 0
    turn: Axis = 0
    run: bool = False
    attack: bool = False


class Glance(Order):
    """A movement of the mouse."""

    type: Literal["glance"] = "glance"
    right: Radians = 0
    down: Radians = 0


class Action(Order):
    """`watch` only says that somebody is looking. Without any order for a while, the game pauses."""

    type: Literal["action"] = "action"
    name: Literal["spawn", "remove", "camera", "town", "watch"]


class Resize(Order):
    """Without a height, the game takes the largest of `SIZES` that it can keep up with."""

    type: Literal["resize"] = "resize"
    height: Literal[144, 216, 288, 360, 540, 720] | None = None


class GameStatus(BaseModel):
    """What the game says of itself, whenever that changes."""

    playable: bool = False
    notice: str | None = None


AnyOrder = Keys | Glance | Action | Resize
ORDER: TypeAdapter[AnyOrder] = TypeAdapter(Annotated[AnyOrder, Field(discriminator="type")])
