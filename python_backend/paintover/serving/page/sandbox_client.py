"""`python -m paintover.serving.page.sandbox_client` plays the game as a live client, as an engine would."""

import sys
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from dataclasses import replace
from itertools import count
from queue import Empty, Queue

from paintover.clips.demo_clip import demo_frames
from paintover.core.frame import Frame
from paintover.core.instructions import ATTACK
from paintover.sandbox.controls import GAME_INPUT, Action, GameInput, GameStatus, Keys, MouseLook, Resize
from paintover.sandbox.game import Game
from paintover.sandbox.generate import town
from paintover.sandbox.gl import NoOpenGLError
from paintover.sandbox.level_catalog import HELD_OUT_SEEDS
from paintover.sandbox.stage import Stage
from paintover.sandbox.tour import DEMO_SEED, back_and_forth
from paintover.serving.page import steered
from paintover.serving.page.steered import LONGEST_STEP_S, TICK_S, ResolutionScaler

_UNWATCHED_S = 3.0
_ACTIONS, _KEYS = ("spawn", "remove", "camera", "town"), {"forward", "right", "turn", "run", "attack"}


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
            elif game_input.name in _ACTIONS:
                self._act(game_input)
                pressed[game_input.name] = 1.0
        self.game.advance(self._keys, elapsed_s)
        held = {name: float(value) for name, value in self._keys.model_dump(include=_KEYS).items()}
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


def _ticks(inputs: Queue[GameInput]) -> Iterator[tuple[list[GameInput], float]]:
    """The inputs since the last tick, and the time since it. There are no ticks while nobody watches."""
    last_input_at = last = time.monotonic()
    while True:
        time.sleep(max(0.0, last + TICK_S - time.monotonic()))
        given: list[GameInput] = []
        with suppress(Empty):
            while True:
                given.append(inputs.get(block=not given and time.monotonic() - last_input_at > _UNWATCHED_S))
        now = time.monotonic()
        last_input_at, elapsed_s, last = now if given else last_input_at, min(now - last, LONGEST_STEP_S), now
        yield given, elapsed_s


def play(address: Future[str], inputs: Queue[GameInput]) -> None:
    with ExitStack() as stack:
        game_loop, replayed, no_opengl = None, iter(list[Frame]()), ""
        try:
            game_loop = GameLoop(stack.enter_context(Stage()))
        except NoOpenGLError as error:
            no_opengl = f"{error} Until then this is a short recording, which cannot be played."
            replayed = back_and_forth(list(demo_frames()), sys.maxsize)
        client, other_style = steered.connect(address.result(), "sandbox")
        stack.enter_context(client)
        steered.report(GameStatus(playable=game_loop is not None, notices=list(filter(None, (no_opengl, other_style)))))
        for index, (given, elapsed_s) in zip(count(), _ticks(inputs)):
            started = time.monotonic()
            client.send(game_loop.frame(index, given, elapsed_s) if game_loop else next(replayed))
            if index:  # One frame stays in flight, so that the next is drawn while it is presented.
                client.receive()
            if game_loop:
                game_loop.scaler.note(time.monotonic() - started)


if __name__ == "__main__":
    steered.run(play, GAME_INPUT)
