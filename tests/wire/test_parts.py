import json
import zlib
from dataclasses import replace

import numpy as np
import pytest
from helpers import noise_frame
from paintover import PaintoverError
from paintover.recording.interpreter import Interpreter
from paintover.wire import messages as m
from paintover.wire.frame_reader import FrameReader
from paintover.wire.frames import write_frame
from paintover.wire.headers import parse_request
from paintover.wire.recording_messages import Take

from tools.schema.write import files

IDS = np.array([[0, 1, 2], [2, 1, 0]], np.uint16)
FRAME = noise_frame(size=(3, 2), parts=IDS, part_names=["", "Wall, {big}: [1]\n", "Tür/木"])


def read(message, reader=None):
    return (reader or FrameReader(m.Conventions())).read(parse_request(message), message)


def test_the_golden_frame_has_its_parts():
    golden = json.loads(files()["golden/frame_with_parts.json"])
    frame = read([json.dumps(golden["header"]).encode(), *map(bytes.fromhex, golden["parts_hex"])])
    assert [frame.part_names[part] for part in frame.parts.flat[1:4]] == ["", "Tür_Door", "Floor/Tiles"]


@pytest.mark.parametrize("compression", ["none", "zlib"])
def test_parts_arrive_and_their_names_are_decoded_only_when_they_change(compression):
    reader = FrameReader(m.Conventions())
    first, second = (read(write_frame(FRAME, compression), reader) for _ in range(2))
    assert first.parts.dtype == np.uint16 and (first.parts == IDS).all()
    assert list(first.part_names) == FRAME.part_names and second.part_names is first.part_names
    renamed = replace(FRAME, part_names=["", "a", "b"])
    assert read(write_frame(renamed, compression), reader).part_names == ("", "a", "b")


def test_the_most_names_leave_the_header_small():
    names = ["", *(f"SM_Wall_{n}/MI_Brick" for n in range(65535))]
    message = write_frame(replace(FRAME, parts=IDS + 65533, part_names=names))
    assert len(message[0]) < 500 and read(message).part_names[65535] == names[-1]


def test_a_frame_without_parts_says_nothing_of_them():
    assert b'"part_names"' not in write_frame(replace(FRAME, parts=None))[0]


@pytest.mark.parametrize(("names", "told"), [
    ((), "holds the id 2, but there are no part_names"),
    (["", "Wall"], "holds the id 2, but part_names ends at id 1"),
    (["Wall", "Door", "Crate"], "the first is 'Wall'"),
    (["", "a", "x" * 257], "257 characters"),
    (["", "a", "b\0"], "zero character"),
    (["", "a", 3], "not all text"),
    ([""] * 65537, "there are 65,537"),
])  # fmt: skip
def test_the_client_refuses_bad_names(names, told):
    with pytest.raises(PaintoverError, match=told):
        write_frame(replace(FRAME, part_names=names))


@pytest.mark.parametrize(("names", "told"), [
    (b"\0Wall\0", "holds the id 2, but part_names ends at id 1"),
    (b"\0Wall\0Door", "'Door', has no end"),
    (b"\0T\xfcr\0Door\0", "byte 2 is not UTF-8"),
    (b"Wall\0Door\0Crate\0", "the first is 'Wall'"),
    (bytes(65537), "there are 65,537"),
    (b"x" * (17 << 20), "over 16,777,216 bytes"),
], ids=range(6))  # fmt: skip
def test_the_backend_refuses_bad_names(names, told):
    with pytest.raises(PaintoverError, match=told) as refusal:
        read([*write_frame(FRAME, "zlib")[:-1], zlib.compress(names, 1)])
    assert refusal.value.index == FRAME.index


def test_a_take_has_parts_too():
    header, *parts = write_frame(FRAME)
    take = Take.model_validate(json.loads(header) | {"type": "take", "clip": 0})
    frame = Interpreter(m.Conventions()).captured(take, [header, *parts]).frame
    assert (frame.parts == IDS).all() and list(frame.part_names) == FRAME.part_names


def test_names_that_were_not_sent_are_missed():
    with pytest.raises(PaintoverError, match=r"part_names\.part"):
        read(write_frame(FRAME)[:-1])
