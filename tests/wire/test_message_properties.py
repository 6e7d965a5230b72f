"""Whatever arrives, the message reader gives a sound frame or a PaintoverError."""

import json
import zlib
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from paintover import Frame, PaintoverError
from paintover.core.frame import images_of
from paintover.serving.calibration.report import calibration_report
from paintover.serving.request_parsing import request_in
from paintover.wire import messages as m
from paintover.wire import zmtp
from paintover.wire.frame_reader import FrameReader
from paintover.wire.frames import write_frame
from paintover.wire.handshake import error_message
from paintover.wire.headers import parse_answer, parse_request
from property_helpers import mutated, seeded, spoilt

from tools.schema.write import files

GOLDEN = {name[7:-5]: json.loads(text) for name, text in files().items() if name.startswith("golden/")}
FRAME, PARTS = GOLDEN["frame"]["header"], [bytes.fromhex(part) for part in GOLDEN["frame"]["parts_hex"]]
WORDS = ["rgb8", "rgba8", "rgba16f", "rgb32f", "rgba32f", "u8", "u16", "f16", "zlib", "bottom_first", "calibrate", None]
BYTES = {"rgb8": 3, "rgba8": 4, "bgra8": 4, "rgba16f": 8, "rgb32f": 12, "rgba32f": 16, "u8": 1, "u16": 2, "u32": 4,
         "f16": 2, "f32": 4}  # fmt: skip
COLORS, SHARES = ["rgb8", "rgba8", "bgra8", "rgba16f", "rgb32f", "rgba32f"], ["u8", "f16", "f32"]
FORMATS = {"depth": ["f32", "f16"], "classes": ["u8"], "instances": ["u32", "u16", "u8", "f32"], "albedo": COLORS,
           "normals": ["rgb32f", "rgba16f", "rgba32f"], "metallic": SHARES, "passthrough": ["u8"]}  # fmt: skip
CONVENTIONS = st.builds(
    m.Conventions, unit_m=st.sampled_from([1, 0.01, 1e-6, 1e3]),
    row_order=st.sampled_from(["top_first", "bottom_first"]),
    color_space=st.sampled_from(["srgb", "linear"]), sky_depth=st.sampled_from([None, 0, 1e6, 3e38]),
)  # fmt: skip
THEIRS = m.Conventions.model_validate(GOLDEN["hello"]["header"]["conventions"])


def read(parts, conventions=THEIRS):
    parts = [memoryview(bytearray(part)) for part in parts]
    try:
        request = request_in(zmtp.Message(parts))
        if isinstance(request, m.Calibrate):
            calibration_report(request, parts, conventions)
        elif isinstance(request, m.FrameHeader):
            assert_sound(FrameReader(conventions).read(request, parts), request)
    except PaintoverError as error:
        told = parse_answer(error_message(error)[0])
        assert told.field and len(told.message) < 1000


def assert_sound(frame, header):
    """Kernels index by these without checking."""
    assert all(image.shape[:2] == (header.height, header.width) for image in images_of(frame).values())
    assert frame.color.dtype == np.uint8 and frame.color.shape[2] == 3 and frame.color.flags.c_contiguous
    assert frame.depth_m is None or (frame.depth_m.dtype == np.float32 and (frame.depth_m > 0).all())
    assert frame.classes is None or (frame.classes <= 12).all()
    assert frame.instances is None or frame.instances.dtype == np.uint32
    assert len({entity.id for entity in frame.entities}) == len(header.entities)
    for pose in [e.world_from_entity for e in frame.entities] + [c.world_from_camera for c in [frame.camera] if c]:
        assert np.isfinite(pose).all() and np.linalg.det(pose[:3, :3]) == pytest.approx(1, abs=0.1)


@seeded(200)
@given(mutated(FRAME, WORDS))
def test_a_frame_with_odd_fields(header):
    read([json.dumps(header).encode(), *PARTS])


@seeded(150)
@given(st.sampled_from(sorted(GOLDEN)), st.data())
def test_any_message_with_odd_fields_or_spoilt_bytes(name, data):
    header = GOLDEN[name]["header"]
    text = data.draw(mutated(header, WORDS).map(lambda h: json.dumps(h).encode()) | spoilt(json.dumps(header).encode()))
    read([text, *PARTS])
    with suppress(PaintoverError):
        parse_answer(text)


@seeded(100)
@given(st.integers(0, 5), st.integers(0, 5), CONVENTIONS, st.sampled_from(["frame", "frame", "calibrate"]), st.data())
def test_any_pixels_in_any_layout(width, height, conventions, kind, data):
    header, parts = {"type": kind, "index": 0, "time_s": 0, "width": width, "height": height}, []
    for name in ["color", *data.draw(st.lists(st.sampled_from(sorted(FORMATS)), max_size=2, unique=True))]:
        layout = data.draw(st.sampled_from(FORMATS.get(name, COLORS)))
        pitch = width * BYTES[layout] + data.draw(st.sampled_from([0, 0, 1, 4]))
        pixels = (data.draw(st.binary(min_size=1, max_size=8)) * 500)[: pitch * height]
        header[name] = {"part": len(parts) + 1, "format": layout, "row_pitch": pitch}
        if data.draw(st.booleans()):
            header[name]["compression"], packed = "zlib", zlib.compress(pixels)
            pixels = data.draw(st.just(packed) | st.just(packed) | spoilt(packed))
        parts.append(pixels)
    read([json.dumps(header).encode(), *parts], conventions)


@seeded(40)
@given(st.tuples(st.integers(1, 6), st.integers(1, 6)), st.sampled_from(["none", "zlib"]), st.data())
def test_what_is_written_is_read(shape, compression, data):
    depths = st.floats(2**-10, 2**15, width=32) | st.just(np.inf)
    frame = Frame(
        0, 0.0, data.draw(arrays(np.uint8, (*shape, 3))), data.draw(arrays(np.float32, shape, elements=depths)),
        instances=data.draw(arrays(np.uint32, shape)), level=data.draw(st.text(max_size=20)),
    )  # fmt: skip
    parts = write_frame(frame, compression)
    back = FrameReader(m.Conventions()).read(parse_request(parts), parts)
    np.testing.assert_equal((images_of(back), back.level), (images_of(frame), frame.level))


def unframed(stream, trusted=True):
    messages, at = [], 0
    with suppress(zmtp.NotZmtpError):
        for step in zmtp.read_stream(lambda: trusted):
            if isinstance(step, zmtp.Message):
                messages.append(step)
            elif isinstance(step, memoryview):
                assert 0 < len(step) <= (m.MAX_MESSAGE_BYTES if trusted else 256 << 10)
                if at + len(step) > len(stream):
                    break
                step[:], at = stream[at : at + len(step)], at + len(step)
    return messages


MESSAGES = st.lists(st.lists(st.sampled_from([0, 1, 255, 256, 20_000]).map(bytes), min_size=1, max_size=4), max_size=3)


@seeded(50)
@given(MESSAGES)
def test_what_is_framed_is_unframed(messages):
    stream = zmtp.OPENING + b"".join(piece for parts in messages for piece in zmtp.framed(parts))
    assert [list(map(bytes, message.parts)) for message in unframed(stream)] == messages


@seeded(100)
@given(st.booleans(), st.data())
def test_a_spoilt_stream_never_asks_for_more_than_the_limit(trusted, data):
    body = b"".join(zmtp.framed([json.dumps(FRAME).encode(), *PARTS]) * 2)
    heads = st.tuples(st.sampled_from([b"\2", b"\3", b"\6"]), st.integers(0, 2**64 - 1).map(lambda n: n.to_bytes(8)))
    tails = spoilt(body) | heads.map(lambda head: b"".join(head) + body)
    for message in unframed(data.draw(spoilt(zmtp.OPENING + body) | tails.map(zmtp.OPENING.__add__)), trusted):
        if not message.fault:
            read(message.parts)
