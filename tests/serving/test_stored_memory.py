"""A designer's pins, rerolls, clears and saves, through the socket."""

import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pytest
from helpers import difference, serving
from paintover import Client, PaintoverError
from paintover.core.camera import look_at
from paintover.live.storage import sync
from paintover.serving.backend import live_options
from paintover.serving.server import Server
from paintover.styles.style import Library
from paintover.wire.addresses import ANY_LOCAL_PORT
from polling import Player, until
from safetensors import safe_open
from safetensors.numpy import load_file, save_file
from yard import WALL, Muralist, camera, mural, shoot

DOCKS = shoot(level="docks")
OTHER_GAME = shoot(walls=[((-9, 0, 14), (1, 5, 15)), ((2, 0, 4), (3, 2, 5))], level="docks")
REGION, LEFT, RIGHT = (0, 0, 64, 72), np.s_[:, :50], np.s_[:, 78:]
LARGE = (256, 144)  # Three of these keyframes fit in a megabyte.


@contextmanager
def backend(folder, *, painted=0, megabytes=64, **options):
    """No two chunks look alike, so paint that is seen again was remembered. `painted` is where the series starts."""
    renderer = Muralist(fickle=True)
    renderer.chunks += [[]] * painted
    with serving(renderer, live=live_options(0, folder, megabytes), **options) as address:
        yield address


@contextmanager
def playing(address, **options):
    with Client(address, "live", **options) as client:
        yield Player(client)


def visit(folder, frame=DOCKS, *edits, painted=0, **options):
    """Start a backend, look at the frame, make the edits, and stop. Returns what was seen before them."""
    with backend(folder, painted=painted) as address, playing(address, **options) as player:
        color = player.settle(frame).color
        for edit in edits:
            player.client.edit_memory(*edit)
    return color


def shows(player, frame, wanted, part=np.s_[:]):
    player.until(frame, lambda reply: difference(reply.color[part], wanted[part]) < 0.5)
    return difference(player.settle(frame).color[part], wanted[part]) < 0.5


def test_a_pin_outlasts_a_restart_with_no_save(tmp_path):
    first, later = visit(tmp_path, DOCKS, ("pin", REGION)), visit(tmp_path, painted=1)
    assert difference(later[LEFT], first[LEFT]) < 0.5 and difference(later[RIGHT], first[RIGHT]) > 8


def test_a_reroll_outlasts_a_restart_and_the_next_one_is_new(tmp_path):
    looks = [mural(DOCKS)]
    for _ in range(2):
        with serving(Muralist(), live=live_options(0, tmp_path, 64)) as address, playing(address) as player:
            assert difference((before := player.settle(DOCKS).color)[LEFT], looks[-1][LEFT]) < 1
            player.client.edit_memory("reroll", REGION)
            looks.append(player.settle(DOCKS).color)
        assert all(difference(looks[-1][LEFT], earlier[LEFT]) > 8 for earlier in looks[:-1])
        assert difference(looks[-1][RIGHT], before[RIGHT]) < 1


def test_a_clear_and_an_unpin_outlast_a_restart(tmp_path):
    first = visit(tmp_path, DOCKS, ("save",), ("pin",))
    visit(tmp_path, DOCKS, ("clear",), ("unpin", REGION), ("clear", REGION))
    later = visit(tmp_path, painted=1)
    assert difference(later[LEFT], first[LEFT]) > 8 and difference(later[RIGHT], first[RIGHT]) < 0.5
    visit(tmp_path, DOCKS, ("unpin",), ("clear",))
    assert difference(visit(tmp_path, painted=2)[RIGHT], first[RIGHT]) > 8


@pytest.mark.parametrize("same_backend", [True, False])
def test_edits_reach_a_session_that_is_already_playing(tmp_path, same_backend):
    renderer, live = Muralist(), live_options(0, tmp_path, 64)
    with (
        serving(renderer, live=live) as address, serving(renderer, live=live) as second, playing(address) as editor,
        playing(address if same_backend else second) as game,
    ):  # fmt: skip
        approved = editor.settle(DOCKS).color
        renderer.spoil = lambda color: color[:, ::-1].copy()
        own = game.settle(DOCKS).color
        renderer.spoil = lambda color: color
        assert difference(approved, own) > 8
        editor.client.edit_memory("pin", REGION)
        assert shows(game, DOCKS, approved, LEFT) and shows(game, DOCKS, own, RIGHT)
        editor.client.edit_memory("reroll", (64, 0, 128, 72))
        assert shows(game, DOCKS, rerolled := editor.settle(DOCKS).color, RIGHT)
        assert min(difference(rerolled[RIGHT], earlier[RIGHT]) for earlier in (own, approved)) > 8
        editor.client.edit_memory("clear")
        assert shows(game, DOCKS, approved)


def test_a_save_does_not_bring_back_what_another_has_cleared(tmp_path):
    with backend(tmp_path) as address, playing(address) as first, playing(address) as second:
        first.settle(DOCKS)
        second.settle(DOCKS), second.settle(shoot(level="mine"))
        first.client.edit_memory("clear")
        second.client.edit_memory("save")
    assert [path.parts[-3][:4] for path in tmp_path.glob("*/*/view-*")] == ["mine"]


def test_one_persons_save_keeps_anothers_paint_though_both_do_not_fit_in_memory(tmp_path):
    def view(yaw):
        return shoot(camera(yaw_deg=yaw, size=LARGE), size=LARGE)

    saved = {}
    for painted, yaws in ((0, (0, 120, 240)), (4, (60, 180, 300))):
        with backend(tmp_path, painted=painted, megabytes=1) as address, playing(address) as player:
            for yaw in yaws:
                saved[yaw] = player.settle(view(yaw)).color
                player.client.edit_memory("save")
    with backend(tmp_path, painted=11, megabytes=1) as address, playing(address) as player:
        middle = np.s_[60:, 40:-40]
        assert max(difference(player.settle(view(yaw)).color[middle], was[middle]) for yaw, was in saved.items()) < 1


def test_two_editors_that_store_at_once_both_keep_their_paint(tmp_path):
    views = [shoot(camera(yaw_deg=yaw)) for yaw in (0, 180)]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda view: visit(tmp_path, view, ("pin", REGION), *[("save",)] * 3), views))
    assert all(difference(visit(tmp_path, view, painted=1), mural(view)) < 0.5 for view in views)


def test_a_save_writes_every_level_and_style_and_names_what_had_been_dropped(tmp_path, caplog):
    mine = shoot(level="mine")
    with backend(tmp_path) as address, playing(address) as player:
        seen = [player.settle(frame).color for frame in (DOCKS, mine)]
        player.client.set_style("winter")
        player.settle(mine)
        player.client.edit_memory("save")
    for frame, color in zip((DOCKS, mine), seen, strict=True):
        np.testing.assert_array_equal(visit(tmp_path, frame, painted=5), color)
    with backend(tmp_path, megabytes=1) as address, playing(address) as player:
        for level in "abcd":
            player.settle(shoot(camera(size=LARGE), size=LARGE, level=level))
        player.client.edit_memory("save")
    assert "paint of a in village had been dropped" in caplog.text


def test_saved_paint_is_there_before_anything_is_painted_and_is_context_on_request(tmp_path):
    saved, renderer = visit(tmp_path, DOCKS, ("save",)), Muralist(fickle=True)
    renderer.chunks.append([])
    with serving(renderer, live=live_options(0, tmp_path, 64)) as address:
        renderer.gate.clear()
        with playing(address) as player:
            assert player.until(DOCKS, lambda reply: np.array_equal(reply.color, saved)).painted_index is None
            renderer.gate.set()
            np.testing.assert_array_equal(player.settle(DOCKS).color, saved)
        for asked in (None, True):
            with Client(address, memory=asked) as client:
                list(client.stream([DOCKS]))
            assert len(renderer.contexts[-1]) == bool(asked)


def test_a_session_without_memory_neither_shows_nor_clears_what_is_stored(tmp_path):
    first = visit(tmp_path, DOCKS, ("save",))
    assert difference(visit(tmp_path, DOCKS, ("clear",), ("clear", REGION), painted=1, memory=False), first) > 8
    np.testing.assert_array_equal(visit(tmp_path, painted=1), first)


def test_projects_have_their_own_memories(tmp_path):
    first = visit(tmp_path, DOCKS, ("save",), ("pin", REGION), project="Harbour")
    for other in ("Orchard", None):
        assert difference(visit(tmp_path, DOCKS, ("unpin",), ("clear",), painted=1, project=other), first) > 8
    np.testing.assert_array_equal(visit(tmp_path, painted=1, project="Harbour"), first)


def test_with_no_project_paint_of_other_geometry_is_neither_shown_nor_erased(tmp_path, caplog):
    first = visit(tmp_path, DOCKS, ("save",), ("pin", REGION))
    edits = ("unpin",), ("clear",), ("clear", REGION), ("reroll",), ("save",)
    assert difference(visit(tmp_path, OTHER_GAME, *edits, painted=1), mural(OTHER_GAME, 2.0)) < 0.5
    assert "give each a project" in caplog.text
    visit(tmp_path, shoot(camera(500, 500), level="docks"), ("unpin",), ("clear",))
    assert "places that this session has not seen" in caplog.text
    assert difference(visit(tmp_path, painted=2), first) < 0.5


def test_a_floor_in_common_does_not_make_two_games_one(tmp_path):
    first = visit(tmp_path, DOCKS, ("save",), ("pin", REGION))
    at_the_floor = replace(DOCKS.camera, world_from_camera=look_at(np.array((0, 1.7, 4.0)), np.array((0, 0, 4.4))))
    visit(tmp_path, shoot(at_the_floor, walls=(), level="docks"), ("unpin",), ("clear",), painted=1)
    assert difference(visit(tmp_path, painted=2), first) < 0.5


def test_a_pin_that_waits_behind_a_chunk_outlasts_its_session(tmp_path):
    renderer = Muralist()
    with (server := Server(renderer, ANY_LOCAL_PORT, live=live_options(0, tmp_path, 64))).running() as address:
        with playing(address) as player:
            player.settle(DOCKS)
            renderer.gate.clear(), renderer.started.clear()
            player.ask(shoot(camera(0.2), level="docks"))
            assert renderer.started.wait(30)
            player.client._connection.send([b'{"type": "edit_memory", "action": "pin"}'])
            player.ask(DOCKS)
        until(lambda: not server.sessions())
        renderer.gate.set()
        until(lambda: list(tmp_path.glob("*/*/pin-*")))


def test_every_piece_of_a_rerolled_view_is_loaded_again_after_it_was_evicted(tmp_path):
    def view(yaw):
        return shoot(camera(yaw_deg=yaw, size=LARGE), size=LARGE)

    with backend(tmp_path, megabytes=2) as address, playing(address) as player:
        player.settle(view(0))
        player.client.edit_memory("save")
        for left in (0, 90, 180):
            player.client.edit_memory("reroll", (left, 40, left + 60, 144))
        rerolled = player.settle(view(0)).color
    with backend(tmp_path, painted=7, megabytes=2) as address, playing(address) as player:
        for yaw in range(90, 271, 20):
            player.settle(view(yaw)), player.settle(shoot(camera(300 + 50 * yaw, size=LARGE), size=LARGE))
        back = player.settle(view(0)).color
    assert max(difference(back[50:, x + 8 : x + 52], rerolled[50:, x + 8 : x + 52]) for x in (0, 90, 180)) < 4


def test_a_level_that_cannot_be_saved_does_not_stop_the_others(tmp_path, monkeypatch):
    monkeypatch.setattr(sync, "MAX_STORED_VIEWS", 1)
    with backend(tmp_path) as address, playing(address) as player:
        for frame in (DOCKS, shoot(camera(yaw_deg=180), level="docks"), shoot(level="mine")):
            player.settle(frame)
        with pytest.raises(PaintoverError, match=r"docks .* limit of 1"):
            player.client.edit_memory("save")
    assert [path.parts[-3][:4] for path in tmp_path.glob("*/*/view-*")] == ["mine"]


def test_an_edited_level_is_not_taken_for_another_game(tmp_path):
    edited = shoot(walls=[WALL, ((-3, 0, 4), (-0.5, 2, 5))], level="docks")
    first = visit(tmp_path, DOCKS, ("pin",))
    assert difference(visit(tmp_path, edited, painted=1)[LEFT], first[LEFT]) < 0.5


@pytest.mark.parametrize(("line", "told"), [("strength = 0.95", "strength 1"), ("steps = 4", "steps unset")])
def test_other_settings_name_the_pins_and_changing_back_finds_them(tmp_path, caplog, line, told):
    (styles := tmp_path / "styles").mkdir()

    def look(text, painted):
        (styles / "mine.toml").write_text(f'extends = "village"\n{text}')
        with (
            backend(tmp_path / "memory", painted=painted, library=Library(styles)) as address,
            playing(address, style="mine") as player,
        ):
            color = player.settle(DOCKS).color
            player.client.edit_memory("pin"), player.client.edit_memory("save")
        return color

    first = look("", 0)
    assert difference(look(line, 1), first) > 8
    assert f"pins of docks under other settings: 1 in mine with {told}." in caplog.text
    np.testing.assert_array_equal(look("", 2), first)


@pytest.mark.parametrize("shipped", [True, False])
def test_new_shipped_weights_keep_the_pins_and_hide_the_other_paint(tmp_path, shipped):
    def look(weights, painted, *edits):
        renderer = Muralist(fickle=True)
        renderer.chunks, renderer.weights_hash, renderer.ships_weights = [[]] * painted, weights, shipped
        with serving(renderer, live=live_options(0, tmp_path, 64)) as address, playing(address) as player:
            color = player.settle(DOCKS).color
            for edit in edits:
                player.client.edit_memory(*edit)
        return color

    first, later = look("old", 0, ("save",), ("pin", REGION)), look("new", 1, ("save",))
    assert (difference(later[LEFT], first[LEFT]) < 0.5) == shipped and difference(later[RIGHT], first[RIGHT]) > 8
    assert difference(look("old", 2), first) < 0.5


def test_names_cannot_choose_a_path(tmp_path):
    for name in ("../../outside", "/уровень [1]", "/关卡 [1]"):
        visit(tmp_path / "a" / "memory", shoot(level=name), ("save",), project=name)
    assert len(list(tmp_path.rglob("*.safetensors"))) == len(list(tmp_path.glob("a/memory/*/*/*.safetensors"))) == 3


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no umask")
def test_files_have_the_umasks_mode(tmp_path):
    before = os.umask(0o002)
    try:
        visit(tmp_path, DOCKS, ("pin",), ("save",), ("clear", REGION))
    finally:
        os.umask(before)
    assert {path.stat().st_mode & 0o777 for path in tmp_path.rglob("*") if path.is_file()} == {0o664}


@pytest.mark.parametrize(
    ("damage", "told"),
    [({"paintover_version": "3"}, "format version 3"), ({"paintover_memory": "{}"}, "malformed"),
     ({"depths": np.zeros((1, 5000), np.int32)}, "the limit is 4096"), (None, "cannot be read")],
)  # fmt: skip
def test_an_unusable_file_is_named_and_left_and_hides_no_other(tmp_path, caplog, damage, told):
    first = visit(tmp_path, DOCKS, ("save",), ("pin", REGION))
    (path,) = tmp_path.glob("*/*/view-*")
    with safe_open(path, "np") as file:
        metadata = file.metadata()
    if damage:
        tensors = {name: damage.get(name, tensor).copy() for name, tensor in load_file(path).items()}
        save_file(tensors, path, {key: damage.get(key, value) for key, value in metadata.items()})
    else:
        path.write_bytes(path.read_bytes()[:5000])
    damaged = path.read_bytes()
    assert difference(visit(tmp_path, DOCKS, ("save",), ("clear",), painted=1)[LEFT], first[LEFT]) < 0.5
    assert caplog.text.count(told) == 1 and path.read_bytes() == damaged


def test_a_pin_that_cannot_be_stored_is_refused(tmp_path):
    (tmp_path / "gone").mkdir()
    with backend(tmp_path / "gone" / "memory") as address, playing(address) as player:
        player.settle(DOCKS)
        shutil.rmtree(tmp_path / "gone"), (tmp_path / "gone").touch()
        with pytest.raises(PaintoverError, match=r"could not be stored.*--memory"):
            player.client.edit_memory("pin")
        assert player.ask(DOCKS).status == "held"
