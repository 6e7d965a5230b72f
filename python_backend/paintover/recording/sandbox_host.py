"""The sandbox as an engine: it connects to a recorder and plays ticks, as the plugins do."""

import json
import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from paintover.clips.scenarios.timeline import ActorState, TickState
from paintover.core.errors import PaintoverError
from paintover.core.frame import Array
from paintover.core.text_files import choices
from paintover.sandbox.level import Level
from paintover.sandbox.level_catalog import open_level, survey_level
from paintover.sandbox.playback import shot_of, substitution_notices
from paintover.sandbox.stage import DEFAULT_SUN, Stage
from paintover.sandbox.themes import THEMES
from paintover.wire import messages as m
from paintover.wire import recording_messages as d
from paintover.wire.client_socket import ClientSocket
from paintover.wire.frames import write_frame
from paintover.wire.headers import dump
from paintover.wire.records import camera_of, entity_of

log = logging.getLogger("paintover")

Levels = Callable[[str | None], Level]


def _moment(tick: d.Tick) -> TickState:
    assert tick.camera is not None
    cast = tuple(ActorState(entity_of(a), a.shape, a.asset, a.animation, a.age_s) for a in tick.cast)
    x, y, z = tick.sun_direction or DEFAULT_SUN
    return TickState(
        tick.index, tick.time_s, camera_of(tick.camera), cast, tick.hour, (x, y, z), tick.weather, tick.instructions,
        tick.player_input,
    )  # fmt: skip


class SandboxHost:
    """It has Paintover's own conventions. `levels` opens a level by the name in a survey."""

    def __init__(self, stage: Stage, levels: Levels = open_level) -> None:
        self._stage, self._levels, self._sun = stage, levels, DEFAULT_SUN

    def answer(self, message: d.ToEngine) -> list[bytes] | None:
        if isinstance(message, d.Survey):
            return self._survey(message.level)
        if isinstance(message, d.Roll):
            self._roll, self._look = message, message.look or next(iter(THEMES))
            if self._look not in THEMES:
                raise PaintoverError(f"look is {self._look!r}, which the sandbox lacks. {choices(self._look, THEMES)}")
        return self._take(message) if isinstance(message, d.Tick) else None

    def _survey(self, name: str | None) -> list[bytes]:
        level = self._levels(name)
        self._stage.load(level, self._sun)
        site = survey_level(level)
        header = d.Site(
            level=site.level[:256], walkable=d.Triangles(part=1), solids=d.Triangles(part=2),
            markers=[d.Marker(name=key[:256], position=at.tolist()) for key, at in list(site.markers.items())[:4096]],
            splines=[d.Spline(name=key, points=s.points.tolist(), closed=s.closed) for key, s in site.splines.items()],
        )  # fmt: skip
        return [dump(header), *(triangles.astype("<f4").tobytes() for triangles in (site.walkable, site.solids))]

    def _take(self, tick: d.Tick) -> list[bytes]:
        moment, roll = _moment(tick), self._roll
        if moment.sun_direction and moment.sun_direction != self._sun:
            self._sun = moment.sun_direction
            self._stage.light(self._sun)
        shot = shot_of(moment, (roll.width, roll.height))
        frame, finished = self._stage.blockout(shot), self._stage.finished(shot, [self._look], materials=roll.materials)
        extras: dict[str, tuple[str, Array]] = {"target": ("rgb8", finished.colors[self._look])}
        if labels := dict(finished.materials):
            extras["target_depth"] = "f32", labels.pop("depth_m")
            frame = replace(frame, **labels)  # type: ignore[arg-type]
        header, *parts = write_frame(frame)
        fields = json.loads(header) | {
            "type": "take",
            "clip": tick.clip,
            "notices": list(substitution_notices(moment))[:16],
        }
        for name, (layout, image) in extras.items():
            parts.append(image.tobytes())
            fields[name] = {"part": len(parts), "format": layout}
        return [json.dumps(fields).encode(), *parts]


def _play(address: str, token: str | None, levels: Levels, stop: threading.Event) -> None:
    link = ClientSocket(address)
    try:
        link.send([dump(m.Hello(protocol=m.PROTOCOL, client="sandbox", mode="record", token=token))])
        with Stage() as stage:
            host = SandboxHost(stage, levels)
            while not stop.is_set():
                parts = link.receive(time.monotonic() + 0.1)
                message = parts and d.TO_ENGINE.validate_json(parts[0])
                if isinstance(message, d.Finish | m.Error):
                    break
                if isinstance(message, m.Welcome):
                    link.keep_alive(message.heartbeat_s, float("inf"))
                elif message and (answer := host.answer(message)):
                    link.send(answer)
    except Exception as error:
        if not isinstance(error, PaintoverError):
            log.exception("The sandbox failed")
        link.send([dump(m.Error(code="render", message=str(error) or type(error).__name__))])
    finally:
        link.close(dump(m.Bye()))


@contextmanager
def sandbox_playing(address: str, token: str | None = None, levels: Levels = open_level) -> Iterator[None]:
    """Have the sandbox play for the recorder at `address`, on another thread, for the length of a block."""
    stop = threading.Event()
    thread = threading.Thread(target=_play, args=(address, token, levels, stop), name="paintover-sandbox", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
