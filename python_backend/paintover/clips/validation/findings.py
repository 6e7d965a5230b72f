"""What a validation reports."""

from typing import Literal

from pydantic import BaseModel


class ValidationFinding(BaseModel):
    """An error means that the clip cannot be trusted; a warning, that it teaches less than it might."""

    severity: Literal["error", "warning"]
    check: Literal["alignment", "records", "schedule", "buried", "off_screen", "depth_unit"]
    subject: str
    frame: int | None = None
    message: str


class Report(BaseModel):
    """`proven` has, for each pass, the number of frames in which motion showed it to be of the same tick as depth."""

    version: int = 1
    passed: bool
    proven: dict[str, int]
    findings: list[ValidationFinding]
