import json
import subprocess
import sys
from pathlib import Path

import jsonschema
import numpy as np
import pytest
from paintover.wire import recording_messages
from paintover.wire.frame_reader import FrameReader
from paintover.wire.headers import parse_answer, parse_request

from tools.schema import name_tables, write

FOLDER = Path(__file__).parents[2] / "shared_schema"


def load(name):
    return json.loads((FOLDER / name).read_text("utf-8"))


def golden(name):
    message = load(f"golden/{name}.json")
    return [json.dumps(message["header"]).encode(), *map(bytes.fromhex, message["parts_hex"])]


def test_committed_files_are_current():
    committed = {path.relative_to(FOLDER).as_posix(): path.read_text("utf-8") for path in FOLDER.rglob("*.json")}
    del committed["names.golden.json"]
    assert committed.pop("names.json") == write.PACKAGED_NAMES.read_text("utf-8"), (
        "run: python -m tools schema shared_schema"
    )
    assert committed == write.files(), "run: python -m tools schema shared_schema"


def test_both_plugins_have_the_current_table_of_names():
    for path, text in name_tables.sources((FOLDER / "names.json").read_text("utf-8")).items():
        assert (write.REPOSITORY / path).read_text("utf-8") == text, "run: python -m tools schema shared_schema"


@pytest.mark.parametrize("direction", ["to_server", "to_client"])
def test_every_type_has_a_golden_message_that_fits_the_schema(direction):
    document = load(f"{direction}.schema.json")
    for name in document["discriminator"]["mapping"]:
        jsonschema.validate(load(f"golden/{name}.json")["header"], document)
        parts = golden(name)
        assert (parse_request(parts) if direction == "to_server" else parse_answer(parts[0])).type == name


@pytest.mark.parametrize("direction", ["to_recorder", "to_engine"])
def test_every_recording_message_has_a_golden_one_too(direction):
    document = load(f"{direction}.schema.json")
    for name in document["discriminator"]["mapping"]:
        jsonschema.validate(load(f"golden/{name}.json")["header"], document)
        assert getattr(recording_messages, direction.upper()).validate_json(golden(name)[0]).type == name


def test_golden_frame_means_what_it_says():
    parts = golden("frame")
    frame = FrameReader(parse_request(golden("hello")).conventions).read(parse_request(parts), parts)
    assert frame.color[1, 0].tolist() == [18, 17, 16]
    np.testing.assert_allclose(frame.depth_m, [[np.inf, np.inf, 9], [4, 4.7, 4]], rtol=1e-6)
    (raider,) = frame.entities
    assert raider.size_m == pytest.approx((0.7, 1.8, 0.6))
    # Five metres ahead, a little to the right, and below the eye.
    seen = np.linalg.inv(frame.camera.world_from_camera) @ raider.world_from_entity[:, 3]
    np.testing.assert_allclose(seen, (0.255, 0.8, 5, 1))
    np.testing.assert_allclose(frame.sun_direction, (-0.6, 0.8, 0))


def test_a_later_release_may_add_fields_and_answers():
    assert parse_request([b'{"type": "ping", "later": 1}']).type == "ping"
    assert parse_answer(b'{"type": "timeline"}') is None


def test_the_client_does_not_import_torch():
    code = "import sys; from paintover import Client; sys.exit(bool({'torch', 'numba'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
