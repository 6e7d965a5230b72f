"""Instructions that somebody on the page has put in the place of a live session's own."""

from collections.abc import Mapping
from dataclasses import replace

from paintover.core.frame import Frame


class Overrides:
    """`values` is replaced whole, from any thread. `asked` is what the client's last frame said."""

    def __init__(self) -> None:
        self.values: Mapping[str, str] = {}
        self.asked: Mapping[str, str] = {}
        self._denied: list[str] = []

    def applied(self, frame: Frame) -> tuple[Frame, list[str]]:
        """The frame as it is to be painted, and a notice when the client first fails to get what it asks for."""
        overrides, self.asked, before = self.values, frame.instructions, self._denied
        kept, self._denied = {}, []
        for given, value in self.asked.items():
            if (key := given.strip().lower()) not in overrides:
                kept[given] = value
            elif value.strip().lower() != overrides[key]:
                self._denied.append(f"The page has set this session's {key} to {overrides[key]}. Release it there.")
        fresh = [notice for notice in self._denied if notice not in before]
        return replace(frame, instructions={**kept, **overrides}) if overrides else frame, fresh
