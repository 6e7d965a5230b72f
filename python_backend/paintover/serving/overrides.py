"""Instructions that somebody on the page has put in the place of a live session's own."""

from collections.abc import Mapping
from dataclasses import replace

from paintover.core.frame import Frame


class Overrides:
    """`wishes` is replaced whole, from any thread. `asked` is what the client's last frame said."""

    def __init__(self) -> None:
        self.wishes: Mapping[str, str] = {}
        self.asked: Mapping[str, str] = {}
        self._denied: list[str] = []

    def applied(self, frame: Frame) -> tuple[Frame, list[str]]:
        """The frame as it is to be painted, and a notice when the client first fails to get what it asks for."""
        wishes, self.asked, before = self.wishes, frame.instructions, self._denied
        kept, self._denied = {}, []
        for given, wish in self.asked.items():
            if (key := given.strip().lower()) not in wishes:
                kept[given] = wish
            elif wish.strip().lower() != wishes[key]:
                self._denied.append(f"The page has set this session's {key} to {wishes[key]}. Release it there.")
        fresh = [notice for notice in self._denied if notice not in before]
        return replace(frame, instructions={**kept, **wishes}) if wishes else frame, fresh
