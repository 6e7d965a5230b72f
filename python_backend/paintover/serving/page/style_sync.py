"""Keeps each live session painted in its style's present file and draft, and remembers what was refused."""

import threading
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from paintover.core.errors import PaintoverError
from paintover.serving.page.catalog import LiveStyle, StyleCatalog, listed_name
from paintover.serving.server import Server
from paintover.serving.session import Session
from paintover.styles.style import Style


@dataclass(frozen=True)
class _Attempt:
    number: int
    style: LiveStyle
    outcome: Future[None]


def client_adjustments(style: Style | None) -> dict[str, Any]:
    """The values that a live session's client has put in the place of its style's."""
    if not isinstance(style, LiveStyle) or style.source is None:
        return {}
    source = style.source.style
    return {key: getattr(style, key) for key in ("strength", "prompt") if getattr(style, key) != getattr(source, key)}


class StyleSync:
    def __init__(self, server: Server, catalog: StyleCatalog) -> None:
        self._server, self._catalog, self._lock, self._numbers = server, catalog, threading.Lock(), count(1)
        self._attempts: dict[int, _Attempt] = {}

    def choose(self, session: Session, name: str) -> None:
        with self._lock:
            self._apply(session, self._catalog.live_style(name))

    def update(self) -> None:
        with self._lock:
            sessions = {session.number: session for session in self._server.sessions() if session.live}
            self._attempts = {number: attempt for number, attempt in self._attempts.items() if number in sessions}
            for session in sessions.values():
                with suppress(PaintoverError):  # The page says what is wrong with the file, and the paint goes on.
                    self._update(session)

    def describe(self, session: Session) -> dict[str, Any]:
        attempt = self._attempts.get(session.number)
        if attempt and not attempt.outcome.done():
            return {"applying": listed_name(attempt.style)}
        if attempt and (error := attempt.outcome.exception()):
            return {"refused": {"number": attempt.number, "name": listed_name(attempt.style), "text": str(error)}}
        return {}

    def _update(self, session: Session) -> None:
        attempt = self._attempts.get(session.number)
        if session.jobs.has_style_change() or (attempt and not attempt.outcome.done()):
            return
        if not isinstance(current := session.applied.style, LiveStyle):
            return
        latest = self._catalog.live_style(listed_name(current))
        assert current.source and latest.source
        if latest.source == current.source:
            if attempt and attempt.style.name == current.name:
                del self._attempts[session.number]
        elif not (attempt and attempt.outcome.exception() and attempt.style.source == latest.source):
            # A client's own value stays until somebody changes that very field on the page.
            before, after = current.source.edit, latest.source.edit
            kept = {
                key: value
                for key, value in client_adjustments(current).items()
                if getattr(after, key) in (None, getattr(before, key))
            }
            self._apply(session, replace(latest, **kept, own_text=latest.own_text or "prompt" in kept), current)

    def _apply(self, session: Session, style: LiveStyle, replacing: Style | None = None) -> None:
        outcome = self._server.restyle(session, style, replacing)
        self._attempts[session.number] = _Attempt(next(self._numbers), style, outcome)
