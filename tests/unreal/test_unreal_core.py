"""The parts of the core that need no connection."""

import json
import math
import subprocess

import numpy as np
import pytest
from name_cases import expected_classes
from paintover.core.frame import PROXY_COLORS, Class
from paintover.wire import messages as m
from paintover.wire.recording_messages import TO_RECORDER
from unreal_driving import driving, fuzz_seeds, golden


@pytest.fixture(scope="module")
def core(host):
    with driving(host, None) as driver:
        yield driver


def through(core, name):
    header, parts = golden(name)
    return core("golden", header=header, parts=[list(part) for part in parts])


@pytest.mark.parametrize(
    "name", ["hello", "frame", "calibrate", "set_style", "edit_memory", "ping", "bye", "site", "take"]
)
def test_it_writes_the_golden_messages(core, name):
    header, *parts = map(bytes, through(core, name))
    schema = m.TO_SERVER if name in ("calibrate", "edit_memory") else TO_RECORDER
    assert (schema.validate_json(header), parts) == (schema.validate_python(golden(name)[0]), golden(name)[1])


def test_it_reads_the_golden_messages(core):
    for name in ("tick", "roll"):
        # A tick's hour, weather and animations already show its instructions and input.
        needed = {key: value for key, value in golden(name)[0].items() if key not in ("instructions", "player_input")}
        assert through(core, name) | {"type": name} == needed | {"fault": ""}
    header, (picture,) = golden("reply")
    shared = {field: header[field] for field in ("index", "status", "style", "width", "height")}
    assert through(core, "reply") == shared | {"reason": header.get("reason", ""), "picture": list(picture)}
    error = through(core, "error")
    assert (error["index"], error["status"], error["reason"]) == (8, "failed", golden("error")[0]["message"])
    finding = golden("calibration")[0]["findings"][0]
    assert through(core, "calibration") == {"passed": False, "report": f"FAILED flip: {finding['message']}\n"}


def test_its_classes_and_colours_are_the_backends(core):
    colors = {name: [round(channel * 255) for channel in rgb] for name, rgb in PROXY_COLORS.items()}
    assert core("vocabulary") == [[label.name.lower() for label in Class], colors]


def test_its_parser_survives_fuzzing(host, tmp_path):
    run = subprocess.run([host, "fuzz", "2000", *fuzz_seeds(tmp_path)], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    reached = json.loads(run.stdout)
    assert all(reached[end] > 5 for end in ("hang_ups", "not_json", "pictures", "rolls", "ticks", "reports")), reached


@pytest.mark.parametrize(
    "value",
    [0.1, -2.5e-300, 1.7976931348623157e308, 2**53 - 1, 'Карта 地图 🎨 "\\\n\0', {"a": [None, True, {}], "": []}],
)
def test_json_keeps_values_exactly(core, value):
    for ascii_only in (True, False):
        assert json.loads(core("json", text=json.dumps(value, ensure_ascii=ascii_only, indent=1))) == value


@pytest.mark.parametrize(
    "text", ["", "{", "[1,]", '{"a" 1}', "1.", "1e999", "NaN", '"\\ud83d"', '"\\', "1 2", "[" * 9999]
)
def test_json_refuses_what_is_not_json(core, text):
    assert core("json", text=text) is None


def test_addresses(core):
    assert core("address", text="tcp://localhost:5577") == ["127.0.0.1", 5577, False]
    assert core("address", text="tcp://[::1]:1") == ["::1", 1, False]
    assert core("address", text="tcp://GPU-2.example:5577") == ["GPU-2.example", 5577, True]
    malformed = ("127.0.0.1", "127.0.0.1:70000", ":1", "*:1", "a b:1", "::1:1", "1.2.3:1", "name:")
    for text in ("", "127.0.0.1:5577", *(f"tcp://{rest}" for rest in malformed)):
        assert core("address", text=text) is None


@pytest.mark.parametrize(
    ("view", "longest", "fitted"),
    [((1920, 1080), 960, [960, 540]), ((64, 900), 960, [64, 900]), ((9000, 1), 9999, [4096, 1]), ((0, 7), 960, [0, 0])],
)
def test_a_capture_keeps_its_views_shape(core, view, longest, fitted):
    assert core("fit", width=view[0], height=view[1], longest=longest) == fitted


@pytest.mark.parametrize(
    ("shape", "share"), [("box", 1), ("sphere", math.pi / 6), ("cylinder", math.pi / 4), ("capsule", math.pi * 2 / 9)]
)
def test_a_proxy_fills_its_size_and_faces_outwards(core, shape, share):
    rows = np.array(core("shape", shape=shape, size=[60, 80, 180]))
    corners, fronts = rows[:, :3], rows[:, 3]
    assert np.allclose([corners.min((0, 1)), corners.max((0, 1))], [[-30, -40, -90], [30, 40, 90]])
    assert -np.linalg.det(corners).sum() / 6 == pytest.approx(60 * 80 * 180 * share, rel=0.025)
    assert ((corners.mean(1) * fronts).sum(1) > 0).all()


TAG, CLASS, MATERIAL = range(3)
RULES = [
    {"match": TAG, "pattern": "boss", "label": "character", "color": "magenta"},
    {"match": CLASS, "pattern": "BP_Chest", "label": "pickup"},
    {"match": MATERIAL, "pattern": "M_*brick*", "label": "wall"},
    {"match": TAG, "pattern": "Waypoint", "label": "prop", "unpainted": True},
]


@pytest.mark.parametrize(
    ("info", "expected"),
    [
        ({"classes": ["Brush"], "names": ["Box Brush3"]}, ["unlabelled", False, ""]),
        ({"classes": ["Landscape", "LandscapeProxy"]}, ["ground", False, ""]),
        ({"names": ["Cube4", "SM_StoneWalls02"]}, ["wall", False, ""]),
        ({"names": ["WaterTower"]}, ["wall", False, ""]),
        ({"names": ["House", "SM_Roof"]}, ["roof", False, ""]),
        ({"names": ["Carpet"]}, ["unlabelled", False, ""]),
        ({"names": ["BP_Sky_Sphere"], "movable": True}, ["sky", False, ""]),
        ({"names": ["BP_Door"], "movable": True}, ["prop", True, ""]),
        ({"names": ["Cube"], "movable": True}, ["prop", True, ""]),
        ({"classes": ["Character", "Pawn"], "names": ["TreeMan"], "movable": True}, ["character", True, "red"]),
        ({"classes": ["Character", "Pawn"], "movable": True, "player": True}, ["character", True, "blue"]),
        ({"classes": ["WheeledVehiclePawn", "Pawn"], "movable": True}, ["vehicle", True, "orange"]),
        ({"classes": ["Pawn", "WidgetComponent"], "movable": True}, ["unpainted", False, ""]),
        ({"tags": ["Paintover.Roof"], "names": ["Wall"]}, ["roof", False, ""]),
        ({"tags": ["Paintover.Unpainted"]}, ["unpainted", False, ""]),
        ({"tags": ["Boss"], "materials": ["M_Brick"]}, ["character", True, "magenta"]),
        ({"classes": ["BP_Chest_C", "Actor"]}, ["pickup", True, "yellow"]),
        ({"materials": ["MI_Red", "M_OldBricks"], "names": ["Road"]}, ["wall", False, ""]),
        ({"tags": ["Waypoint"], "movable": True}, ["unpainted", False, ""]),
    ],
)
def test_classifications_come_from_rules_and_then_from_the_level(core, info, expected):
    assert core("classify", rules=RULES, **info) == expected


def test_names_mean_what_they_do_in_python(core):
    expected = expected_classes()
    assert {name: core("classify", rules=[], names=[name])[0] for name in expected} == expected


def test_slots_hold_until_their_sharers_meet(core):
    places = {number: number * 200 for number in range(1, 301)}
    first, notices = core("slots", places=list(places.items()))
    assert set(first.values()) == set(range(16, 256))
    assert not notices
    assert core("slots", places=list(places.items())[::-1])[0] == first
    assert first["1"] == first["241"]
    met = core("slots", places=list((places | {241: 210}).items()))[0]
    assert [number for number in first if met[number] != first[number]] in (["1"], ["241"])
    assert met["1"] != met["241"]


def test_slots_say_when_they_cannot_keep_their_promise(core):
    assert "may swap" in core("slots", places=[(number, 0) for number in range(1, 243)])[1][0]
    given, notices = core("slots", places=[(number, (4100 - number) * 200) for number in range(1, 4100)])
    assert set(given) == {str(number) for number in range(4, 4100)}
    assert "only the nearest" in notices[0]


def test_the_hour_and_the_weather_set_the_light(core):
    def light(**state):
        return core("light", clip=0, index=0, **state)

    assert light()[1:] == [1, -1]
    morning, noon, evening, night = (light(hour=hour) for hour in (7, 12, 17, 0))
    assert morning[0][1] > 0 > evening[0][1]
    assert 0 < morning[0][2] < noon[0][2]
    assert night[0][2] > 0
    assert night[1] < light(hour=12, weather="rain")[1] < noon[1]
    assert light(weather="fog")[2] > light(weather="clear")[2] > 0
    assert light(hour=12, sun_direction=[0, 3, 4])[0] == pytest.approx([0, 0.6, 0.8])
