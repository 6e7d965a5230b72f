"""passes.json: what the pictures of a sequence cannot say for themselves."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from paintover.clips.passes.roles import Role
from paintover.core import limits
from paintover.core.errors import PaintoverError
from paintover.core.text_files import read_text

SETTINGS = "passes.json"
_LIMIT = limits.FileLimit(SETTINGS, 64 * limits.MIB, "Split the sequence.")

Positive = Annotated[float, Field(ge=1e-6, le=1e9)]
Matrix = Annotated[list[float], Field(min_length=16, max_length=16)]


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, extra="forbid")


class DepthRange(_Record):
    """For depth from 0 to 1."""

    encoding: Literal["linear", "z_buffer", "reversed_z"]
    near_m: Annotated[float, Field(ge=0)]
    far_m: Positive

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.near_m >= self.far_m or (self.near_m == 0 and self.encoding != "linear"):
            raise ValueError("near_m must be less than far_m, and above 0 for a z-buffer")
        return self


class PassSettings(_Record):
    version: Literal[1] = 1
    fps: Annotated[float, Field(ge=1, le=240)] | None = None
    passes: dict[Role, str | None] = {}
    color_space: Literal["linear", "srgb"] = "linear"
    depth_unit_m: Positive | None = None
    depth_range: DepthRange | None = None
    radial_depth: bool | None = None
    fov_y_deg: Annotated[float, Field(ge=1, le=170)] | None = None
    world_from_camera: Annotated[list[Matrix], Field(min_length=1, fail_fast=True)] | None = None
    part_names: dict[str, str] = {}


def read_settings(path: Path) -> PassSettings:
    try:
        return PassSettings.model_validate_json(read_text(path, _LIMIT))
    except ValidationError as error:
        fault = error.errors()[0]
        raise PaintoverError(
            f"{path} is wrong at {'.'.join(map(str, fault['loc'])) or 'its JSON'} ({fault['msg']}). "
            f"Its keys are {', '.join(PassSettings.model_fields)}."
        ) from None
