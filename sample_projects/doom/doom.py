"""Freedoom, through ViZDoom, as a Paintover client. It uses only Paintover's public names.

`capture` is all that an engine has to supply: this tick's blockout, camera and entities. `record` stores those with
the finished picture, and `play` sends them to a backend and shows the answer.
"""

import argparse
import sys
from collections.abc import Iterator
from contextlib import chdir, closing, contextmanager, suppress
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import vizdoom as vzd
from blockout import UNIT_M, Level, entity_of
from paintover import Camera, Client, Frame, PaintoverError, write_clip

TICS = 2
FPS = 35 / TICS
SETTING = "The dim corridors and yards of a base overrun by monsters, in a first-person shooter of the 1990s"
OPTIONS = {
    "doom_game_path": str(Path(vzd.__file__).with_name("freedoom2.wad")), "window_visible": False,
    "screen_resolution": vzd.RES_320X240, "screen_format": vzd.RGB24, "episode_start_time": 20,
    "depth_buffer_enabled": True, "labels_buffer_enabled": True, "objects_info_enabled": True,
    "sectors_info_enabled": True, "render_hud": False, "render_corpses": False, "render_decals": False,
    "render_particles": False, "render_effects_sprites": False, "render_screen_flashes": False,
    "available_buttons": [vzd.MOVE_FORWARD_BACKWARD_DELTA, vzd.TURN_LEFT_RIGHT_DELTA, vzd.USE, vzd.ATTACK],
    "available_game_variables": [vzd.CAMERA_POSITION_X, vzd.CAMERA_POSITION_Y, vzd.CAMERA_POSITION_Z, vzd.CAMERA_ANGLE],
}  # fmt: skip


@contextmanager
def running(map_number: int, *, weapon: bool) -> Iterator[vzd.DoomGame]:
    with TemporaryDirectory() as scratch, closing(vzd.DoomGame()) as game:
        game.set_config(OPTIONS | {"doom_map": f"map{map_number:02}", "render_weapon": weapon})
        with chdir(scratch):  # The engine leaves its settings where it starts.
            game.init()
        yield game


def capture(state: vzd.GameState, level: Level, index: int) -> Frame:
    # Doom has x east, y north and z up. Paintover has metres and Y up, and its camera has Y down and Z forward.
    x, y, z, degrees = state.game_variables
    sin, cos = np.sin(np.radians(degrees)), np.cos(np.radians(degrees))
    pose = [[sin, 0, cos, x * UNIT_M], [0, -1, 0, z * UNIT_M], [cos, 0, -sin, -y * UNIT_M], [0, 0, 0, 1]]
    camera = Camera(fx=160, fy=192, cx=160, cy=120, world_from_camera=pose)  # 90 degrees wide; pixels are not square.
    entities = [entity for label in state.labels if (entity := entity_of(label))]
    color, depth_m, classes, instances = level.draw(state, camera, entities)
    weapon = np.isin(state.labels_buffer, [label.value for label in state.labels if label.object_category == "Self"])
    color[weapon] = state.screen_buffer[weapon]
    return Frame(
        index, index / FPS, color, depth_m, classes, instances, camera, entities,
        passthrough=weapon if weapon.any() else None, level=level.name,
    )  # fmt: skip


def wander(game: vzd.DoomGame, level: Level, rng: np.random.Generator) -> Iterator[tuple]:
    """Frames, finished pictures and their ids, from a bot. It starts on a pickup, facing monsters or open space."""
    things = game.get_state().objects
    spot = rng.choice([t for t in things if t.category in ("Ammo", "Armor", "Health", "Weapon", "Self")])
    game.send_game_command(f"god; warp {spot.position_x:.0f} {spot.position_y:.0f}")
    game.make_action([0, rng.uniform(0, 60), 0, 0])
    appeal = []
    for _ in range(6):
        game.make_action([0, 15, 0, 0], 4)
        state = game.get_state()
        monsters = sum(label.height for label in state.labels if label.object_category == "Monster")
        appeal.append(monsters + np.median(state.depth_buffer[120]))
    game.make_action([0, 15 * ((np.argmax(appeal) + 4) % 6 - 3), 0, 0], 4)
    for index in count():
        if (state := game.get_state()) is None:  # It has found the exit.
            return
        ids = np.zeros(256, np.uint32)
        ids[[label.value for label in state.labels]] = [label.object_id + 1 for label in state.labels]
        yield capture(state, level, index), state.screen_buffer, ids[state.labels_buffer]
        left, ahead, right = (part.mean() for part in np.array_split(state.depth_buffer[120], 3))
        turn = (1 if right > left else -1) * (3 if ahead < 20 else 0.7)
        game.make_action([18 * (ahead > 12), turn, index % 4 == 0, 0], TICS)


def record(output: Path, maps: list[int], clips: int, frames: int, seed: int) -> None:
    for number in maps:
        with running(number, weapon=False) as game:
            for clip in (n for n in range(clips) if not (output / f"map{number:02}-{n}").exists()):
                game.set_seed(seed + clip)
                game.new_episode()
                pairs = wander(game, Level(game), np.random.default_rng([seed, number, clip]))
                write_clip(output / f"map{number:02}-{clip}", islice(pairs, frames), fps=FPS, description=SETTING)
        print(f"Recorded map {number}", flush=True)


def play(address: str, style: str | None, map_number: int, frames: int | None, mode: str) -> None:
    """The arrow keys move, space opens and Ctrl fires. The window shows the blockout beside its paint."""
    import pygame as pg

    with Client(address, mode, style=style) as client, running(map_number, weapon=True) as game:
        pg.display.init()
        game.send_game_command("god")
        window, clock, level = pg.display.set_mode((640, 240), pg.SCALED | pg.RESIZABLE), pg.time.Clock(), Level(game)
        for index in islice(count(), frames):
            if pg.event.get(pg.QUIT) or (state := game.get_state()) is None:
                break
            client.send(frame := capture(state, level, index))
            client.flush()
            with suppress(TimeoutError):
                paint = client.receive(timeout_s=1.0 if mode == "live" else None).color
                pg.surfarray.blit_array(window, np.hstack([frame.color, paint]).swapaxes(0, 1))
            pg.display.flip()
            keys = pg.key.get_pressed()
            ahead, right = keys[pg.K_UP] - keys[pg.K_DOWN], keys[pg.K_RIGHT] - keys[pg.K_LEFT]
            game.make_action([25 * ahead, 3 * right, keys[pg.K_SPACE], keys[pg.K_LCTRL]], TICS)
            clock.tick(FPS)


def main() -> None:
    parser = argparse.ArgumentParser(description="Record Freedoom for training, or play it through a backend.")
    commands, maps = parser.add_subparsers(required=True), {"type": int, "choices": range(1, 33), "metavar": "1..32"}
    recording, playing = commands.add_parser("record"), commands.add_parser("play")
    recording.add_argument("output", type=Path)
    recording.add_argument("--maps", nargs="+", required=True, **maps)
    for name, default in (("--clips", 6), ("--frames", 12), ("--seed", 0)):
        recording.add_argument(name, type=int, default=default)
    recording.set_defaults(run=record)
    playing.add_argument("--address", default="tcp://127.0.0.1:5577")
    playing.add_argument("--style")
    playing.add_argument("--mode", choices=("live", "exact"), default="live", help="exact waits for each paint.")
    playing.add_argument("--map", dest="map_number", default=1, **maps)
    playing.add_argument("--frames", type=int, help="Stop after this many.")
    playing.set_defaults(run=play)
    arguments = vars(parser.parse_args())
    try:
        arguments.pop("run")(**arguments)
    except PaintoverError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
