"""From a message that has come to the request in it, or to a refusal that names its frame."""

import re

from paintover.core.errors import PaintoverError
from paintover.core.frame import MAX_ENTITIES
from paintover.wire import messages as m
from paintover.wire.headers import Part, parse_request
from paintover.wire.zmtp import Message

# Twice what the most entities need. 8 MiB of tiny values would take the parser many seconds, and gigabytes.
_MAX_MARKS = {
    "values": (b",", 1 << 18),
    "fields": (b":", 1 << 16),
    "objects": (b"{", 1 << 14),
    "lists": (b"[", 1 << 14),
}
_INDEX = re.compile(rb'"index"\s*:\s*(\d{1,15})\s*[,}]')


def _too_dense(header: Part) -> PaintoverError | None:
    if len(header) > 32 << 10:
        text = bytes(header)
        for name, (mark, most) in _MAX_MARKS.items():
            if (found := text.count(mark)) > most:
                problem = f"header: it has about {found:,} {name}, and the limit is {most:,}."
                remedy = f"Send at most {MAX_ENTITIES:,} entities, and send images as parts."
                return PaintoverError(f"{problem} {remedy}", code="too_large", field="header")
    return None


def request_in(message: Message) -> m.ToServer:
    if (fault := message.fault or _too_dense(message.parts[0])) is None:
        return parse_request(message.parts)
    found = _INDEX.search(message.parts[0]) if message.parts and fault.code == "too_large" else None
    raise PaintoverError(str(fault), code=fault.code, field=fault.field, index=int(found[1]) if found else None)
