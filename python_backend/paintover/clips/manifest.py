"""The JSON in a clip: clip.json, and a line of frames.jsonl and of entities.jsonl."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from paintover.core.frame import MAX_ENTITIES, MAX_SIDE_PX, Vec3
from paintover.wire.messages import CameraRecord, EntityRecord, Instructions, PlayerInput

VERSION = 1
MAX_FRAMES = 100_000_000
MANIFEST, FRAMES, ENTITIES = "clip.json", "frames.jsonl", "entities.jsonl"
BLOCKOUT, TARGET, CAPTION, SHEET, VALIDATION = (
    "blockout.mp4",
    "target.mp4",
    "caption.txt",
    "sheet.png",
    "validation.json",
)

Side = Annotated[int, Field(ge=1, le=MAX_SIDE_PX)]
FileName = Annotated[str, Field(pattern=r"^\w+\.\w+$")]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Subject(Record):
    """A group as the caption binds it."""

    name: str
    kind: str
    color: str
    shape: str
    description: str | None = None


class PlannedCount(Record):
    """From `frame` on, the group is to have `count` members."""

    frame: int
    group: str
    count: int
    how: str = "start"


class Origin(Record):
    """What a clip is of. `recipe` is a hash of its settings, by which a run knows its own clips.

    `inputs` has the SHA-256 of each file that the settings name, such as a glTF level.
    """

    source: Literal["scenario", "play", "footage"]
    engine: str
    fps: Annotated[float, Field(ge=1e-3, le=1000)]
    level: str | None = None
    seed: int = 0
    clip: int = 0
    genre: str = "other"
    look: str | None = None
    recipe: str | None = None
    inputs: dict[str, str] = {}
    scenario: dict[str, Any] | None = None
    subjects: list[Subject] = []
    plan: list[PlannedCount] = []


class Manifest(Origin):
    """`hashes` has the SHA-256 of every file but the caption, the sheet and the validation, which may be made anew."""

    version: int = VERSION
    frames: Annotated[int, Field(ge=1, le=MAX_FRAMES)]
    width: Side
    height: Side
    hashes: dict[FileName, str]


class FrameLine(Record):
    frame: int
    time_s: float
    camera: CameraRecord | None = None
    sun_direction: Vec3 | None = None
    cut: bool = False
    player_input: PlayerInput = {}
    instructions: Instructions = {}


class EntityLine(EntityRecord):
    """Lengths are in metres. The last three fields are a `Visibility`."""

    box: tuple[int, int, int, int] | None
    pixels: int
    visible: float


class EntitiesLine(Record):
    frame: int
    entities: Annotated[list[EntityLine], Field(max_length=MAX_ENTITIES, fail_fast=True)]
