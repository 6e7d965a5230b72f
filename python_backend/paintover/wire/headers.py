"""Reads and writes the JSON part of a message, and words its faults."""

import json
from collections.abc import Sequence

from pydantic import BaseModel, ValidationError

from paintover.core.errors import PaintoverError
from paintover.wire import messages as m

Part = bytes | memoryview


def dump(message: BaseModel) -> bytes:
    return message.model_dump_json(exclude_none=True).encode()


def explain(error: ValidationError, *, skip: int = 0) -> PaintoverError:
    """The first fault, named by its field. `skip` drops leading parts of the field's path."""
    fault = error.errors()[0]
    path = "".join(f"[{step}]" if isinstance(step, int) else f".{str(step)[:40]}" for step in fault["loc"][skip:])
    field = path.lstrip(".") or ("type" if fault["type"].startswith("union_tag") else "header")
    value = fault["input"]
    found = f", but it is {str(value)[:60]!r}" if isinstance(value, str | int | float) else ""
    code = "too_large" if fault["type"] in ("too_long", "less_than_equal") else "invalid"
    return PaintoverError(f"{field}: {fault['msg'][:300]}{found}. Correct it and send again.", code=code, field=field)


def _loosely(header: Part) -> dict[str, object]:
    try:
        fields = json.loads(bytes(header))
    except (ValueError, RecursionError):
        return {}
    return fields if isinstance(fields, dict) else {}


def check_size(parts: Sequence[Part], index: int | None = None) -> None:
    total = sum(map(len, parts))
    if total > m.MAX_MESSAGE_BYTES:
        text = (
            f"message: it has {total:,} bytes, and the limit is {m.MAX_MESSAGE_BYTES:,}. Send smaller or fewer images."
        )
        raise PaintoverError(text, code="too_large", field="message", index=index)


def parse_request(parts: Sequence[Part]) -> m.ToServer:
    if len(parts[0]) > m.MAX_HEADER_BYTES:
        text = f"header: it has {len(parts[0]):,} bytes, and the limit is {m.MAX_HEADER_BYTES:,}. Send images as parts."
        raise PaintoverError(text, code="too_large", field="header")
    try:
        request = m.TO_SERVER.validate_json(bytes(parts[0]))
    except ValidationError as error:
        # Another version's hello may not even parse, and its version is then the fault to report.
        fields, fault = _loosely(parts[0]), explain(error, skip=1)
        if fields.get("type") == "hello" and isinstance(version := fields.get("protocol"), int):
            check_protocol(version)
        index = fields.get("index")
        fault.index = index if type(index) is int and abs(index) < 1 << 53 else None
        raise fault from None
    if isinstance(request, m.Hello):
        check_protocol(request.protocol)
    check_size(parts, request.index if isinstance(request, m.FrameHeader) else None)
    return request


def parse_answer(header: Part) -> m.ToClient | None:
    """The backend's message, or None for a type that a later release added."""
    try:
        return m.TO_CLIENT.validate_json(bytes(header))
    except ValidationError as error:
        if error.errors()[0]["type"] == "union_tag_invalid":
            return None
        text = f"The answer is not Paintover protocol {m.PROTOCOL} ({explain(error, skip=1).field}). Check the address."
        raise PaintoverError(text, code="protocol") from None


def check_protocol(theirs: int) -> None:
    if theirs != m.PROTOCOL:
        text = f"One end speaks protocol {theirs} and the other {m.PROTOCOL}: update the older of plugin and backend."
        raise PaintoverError(text, code="protocol", field="protocol")
