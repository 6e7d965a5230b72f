"""`python -m paintover.serving.page.sandbox_client ADDRESS` plays the game as a live client, as an engine would.

It reads inputs as lines of JSON, until stdin closes. It is a process of its own since OpenGL calls hold the
interpreter, and on macOS want the main thread. Each line that it prints is a `GameStatus`.
"""

import math
import os
import statistics
import sys
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import count
from queue import Empty, Queue

from paintover.clips.demo_clip import demo_frames
from paintover.core.errors import PaintoverError
from paintover.core.frame import Frame
from paintover.core.instructions import ATTACK
from paintover.sandbox.controls import GAME_INPUT, SIZES, Action, GameInput, GameStatus, Keys, MouseLook, Resize
from paintover.sandbox.game import Game
from paintover.sandbox.generate import town
from paintover.sandbox.gl import NoOpenGLError
from paintover.sandbox.level_catalog import HELD_OUT_SEEDS
from paintover.sandbox.stage import Stage
from paintover.sandbox.tour import DEMO_SEED, back_and_forth
from paintover.styles.style import DEFAULT_STYLE, Library
from paintover.wire.client import Client

_TICK_S, _LONGEST_STEP_S, _UNWATCHED_S = 1 / 30, 0.25, 3.0
_SLOW_S, _FAST_S, _RETRY_S = 1 / 18, 1 / 28, 2.0

InputQueue = Queue[GameInput | None]


class ResolutionScaler:
    """Finds the largest size that plays smoothly. It does not return to one that was too slow."""

    def __init__(self) -> None:
        self._size_index, self._ceiling = 2, len(SIZES) - 1
        self._costs: deque[float] = deque(maxlen=20)
        self.height: int | None = None

    @property
    def size(self) -> tuple[int, int]:
        return next((size for size in SIZES if size[1] == self.height), SIZES[self._size_index])

    def note(self, cost_s: float) -> None:
        self._costs.append(cost_s)
        if self.height or len(self._costs) < 20:
            return
        usual_s, larger = statistics.median(self._costs), SIZES[min(self._size_index + 1, self._ceiling)]
        self._costs.clear()
        if usual_s > _SLOW_S and self._size_index > 1:  # The smallest is too coarse to be chosen unasked.
            self._size_index = self._ceiling = self._size_index - 1
        elif usual_s * math.prod(larger) / math.prod(self.size) < 1.5 * _FAST_S:
            self._size_index = SIZES.index(larger)


class GameLoop:
    """Applies each tick's inputs to the game, and draws its frame."""

    def __init__(self, stage: Stage) -> None:
        self._stage, self._keys, self.scaler = stage, Keys(), ResolutionScaler()
        self._open(DEMO_SEED)

    def _open(self, seed: int) -> None:
        self._seed, self.game = seed, Game(town(seed), seed)
        self._stage.load(self.game.level)

    def frame(self, index: int, inputs: list[GameInput], elapsed_s: float) -> Frame:
        pressed = {"look_x": 0.0, "look_y": 0.0}
        for game_input in inputs:
            if isinstance(game_input, Keys):
                self._keys = game_input
                pressed |= {ATTACK: 1.0} if game_input.attack else {}  # A tap may be over within one tick.
            elif isinstance(game_input, Resize):
                self.scaler.height = game_input.height
            elif isinstance(game_input, MouseLook):
                self.game.mouse_look(game_input)
                pressed |= {
                    "look_x": pressed["look_x"] + game_input.right,
                    "look_y": pressed["look_y"] + game_input.down,
                }
            elif game_input.name != "watch":
                self._act(game_input)
                pressed[game_input.name] = 1.0
        self.game.advance(self._keys, elapsed_s)
        held = {name: float(value) for name, value in self._keys.model_dump(exclude={"type"}).items()}
        frame = self._stage.blockout(self.game.shot(index, self.scaler.size))
        return replace(frame, player_input=held | pressed, cut="camera" in pressed)

    def _act(self, action: Action) -> None:
        if action.name == "spawn":
            self.game.spawn_wave()
        elif action.name == "remove":
            self.game.remove_wave()
        elif action.name == "camera":
            self.game.first_person = not self.game.first_person
        else:
            self._open((self._seed + 1) % HELD_OUT_SEEDS.start)


def _ticks(inputs: InputQueue) -> Iterator[tuple[list[GameInput], float]]:
    """The inputs since the last tick, and the time since it. There are no ticks while nobody watches."""
    last_input_at = last = time.monotonic()
    while True:
        time.sleep(max(0.0, last + _TICK_S - time.monotonic()))
        given: list[GameInput] = []
        try:
            while game_input := inputs.get(block=not given and time.monotonic() - last_input_at > _UNWATCHED_S):
                given.append(game_input)
            return
        except Empty:
            now = time.monotonic()
        last_input_at, elapsed_s, last = now if given else last_input_at, min(now - last, _LONGEST_STEP_S), now
        yield given, elapsed_s


def _report(notice: str, *, playable: bool = False) -> None:
    print(GameStatus(playable=playable, notice=notice or None).model_dump_json(), flush=True)


def _connect(address: str) -> tuple[Client, str]:
    """In the first shipped style that the backend takes, and with a notice if that is not the default.

    A user's file may have taken the place of any of them. If all are refused, this waits for one to be mended.
    """
    token, reported = os.environ.get("PAINTOVER_TOKEN"), None
    while True:
        refusal = None
        for name in sorted(Library().paths(), key=DEFAULT_STYLE.__ne__):
            try:
                client = Client(address, "live", style=name, token=token, name="sandbox")
            except PaintoverError as error:
                if error.code != "style":
                    raise
                refusal = refusal or str(error)
            else:
                return client, f"The sandbox started in {name}, not {DEFAULT_STYLE}. {refusal}" if refusal else ""
        if reported != (reported := refusal):
            _report(f"The sandbox is waiting for a style that works. {refusal}")
        time.sleep(_RETRY_S)


def play(address: str, inputs: InputQueue) -> None:
    with ExitStack() as stack:
        game_loop, replayed, no_opengl = None, iter(list[Frame]()), ""
        try:
            game_loop = GameLoop(stack.enter_context(Stage()))
        except NoOpenGLError as error:
            no_opengl = f"{error} Until then this is a short recording, which cannot be played."
            replayed = back_and_forth(list(demo_frames()), sys.maxsize)
        client, other_style = _connect(address)
        stack.enter_context(client)
        _report(f"{no_opengl} {other_style}".strip(), playable=game_loop is not None)
        for index, (given, elapsed_s) in zip(count(), _ticks(inputs)):
            started = time.monotonic()
            client.send(game_loop.frame(index, given, elapsed_s) if game_loop else next(replayed))
            if index:  # One frame stays in flight, so that the next is drawn while it is presented.
                client.receive()
            if game_loop:
                game_loop.scaler.note(time.monotonic() - started)


def _listen(inputs: InputQueue) -> None:
    # Not sys.stdin, whose lock this thread would still hold when Python closes it.
    for line in os.fdopen(os.dup(0), "rb"):
        inputs.put(GAME_INPUT.validate_json(line))
    inputs.put(None)


if __name__ == "__main__":
    queue: InputQueue = Queue(1024)
    threading.Thread(target=_listen, args=(queue,), daemon=True).start()
    try:
        play(sys.argv[1], queue)
    except PaintoverError as failure:
        _report(str(failure))
        sys.exit(1)
