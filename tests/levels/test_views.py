import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from paintover import PaintoverError
from paintover.core.camera import look_at
from paintover.levels import views as module
from paintover.levels.views import Key, NamedView, ViewsFile

GATE = NamedView(keys=[Key(eye=[1, 2, 3], target=[4, 1, -2])])


@pytest.fixture
def views(tmp_path):
    return ViewsFile(tmp_path / "мой уровень [1].glb")


def test_a_view_comes_back_as_it_was_saved_under_any_name(views):
    names = ['Gate "north" <b>', "../门", "version", "a\\b"]
    pose = look_at(np.array((4e6, 2, 3)), np.array((4e6 + 3, 1, -2)))
    for name in names:
        views.save(name, NamedView(keys=[Key.of(pose)], fov_y_deg=40))
    assert views.names() == names and list(views.path.parent.iterdir()) == [views.path]
    camera = views.get("../门").camera("../门")
    assert np.allclose(camera.pose_at(0), pose, rtol=0, atol=1e-4)
    assert (camera.duration_s, camera.fov_y) == (0, np.radians(40))
    views.delete("version")
    assert "version" not in views.names() and "门" in views.path.read_text("utf-8")


def test_a_fly_through_turns_the_short_way_and_never_overshoots():
    keys = [(2, [0, 0, 0], [1, 0, -9]), (3, [5, 0, 0], [4, 0, -9]), (4, [5, 0, 0], [5, -9, 0.01])]
    camera = NamedView(keys=[Key(time_s=time_s, eye=eye, target=target) for time_s, eye, target in keys]).camera("fly")
    poses = np.array([camera.pose_at(time_s) for time_s in np.linspace(0, 2, 41)])
    assert camera.duration_s == 2 and poses[:21, 2, 2].max() < -0.99 and poses[-1, 1, 2] < -0.99
    assert np.diff(poses[:, 0, 3]).min() >= -1e-12 and poses[:, 0, 3].max() == pytest.approx(5)


def test_a_view_follows_the_scale_and_refuses_another_up_axis():
    pose = GATE.model_copy(update={"scale": 0.01}).camera("gate", scale=0.02).pose_at(0)
    assert np.allclose(pose, look_at(np.array((2, 4, 6)), np.array((8, 2, -4))))
    with pytest.raises(PaintoverError, match="saved with --up y, not z"):
        GATE.camera("gate", up="z")


def test_a_wrongly_edited_view_is_named_and_survives_the_saving_of_another(views):
    edited = {"keys": [{"eye": [0, 0], "target": [0, 0, 1]}]}
    views.path.write_text(json.dumps({"version": 1, "views": {"bad": edited}}, indent=1), "utf-8-sig", newline="\r\n")
    views.save("gate", GATE)
    assert views.get("gate") == GATE and json.loads(views.path.read_bytes())["views"]["bad"] == edited
    with pytest.raises(PaintoverError, match=r"'bad'.*keys\.0\.eye"):
        views.get("bad")


@pytest.mark.parametrize(
    ("text", "cause"), [("{", "not valid JSON"), ("[]", "lacks"), ('{"version": 2, "views": {}}', "has version 2")]
)
def test_a_file_that_cannot_be_read_is_never_replaced(views, text, cause):
    views.path.write_text(text)
    with pytest.raises(PaintoverError, match=cause):
        views.save("gate", GATE)
    assert views.path.read_text() == text


def test_names_and_the_count_of_views_have_limits(views, monkeypatch):
    for name in ("", " ", "a\nb", "x" * 201):
        with pytest.raises(PaintoverError, match="cannot name a view"):
            views.save(name, GATE)
    monkeypatch.setattr(module, "MAX_VIEWS", 1)
    views.save("gate", GATE)
    views.save("gate", GATE)
    with pytest.raises(PaintoverError, match="the limit is 1"):
        views.save("door", GATE)


def test_views_that_are_saved_at_once_are_all_kept(views):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda name: views.save(name, GATE), "abcdef"))
    assert sorted(views.names()) == list("abcdef")
