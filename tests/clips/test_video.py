import tracemalloc
from fractions import Fraction

import av
import numpy as np
import pytest
from helpers import difference, quick_negative
from paintover import PaintoverError
from paintover.renderers import batch
from paintover.styles.style import Style

COLOR = np.array((200, 60, 40))
LUMA_WEIGHTS = {1: (0.2126, 0.0722), 5: (0.299, 0.114)}  # By colorspace tag: BT.709 and BT.601.


@pytest.fixture(autouse=True)
def negative(monkeypatch):
    monkeypatch.setattr(batch, "load_renderer", lambda name: quick_negative())


def make(
    path,
    size=(64, 48),
    times_ms=range(0, 400, 40),
    space=1,
    full=False,
    rotation=0,
    flip=False,
    sound=None,
    options=None,
):
    """A video of COLOR with a white top left corner, whose YUV values are worked out here from the standard."""
    rgb = np.full((size[1], size[0], 3), COLOR / 255)
    rgb[:16, :16] = 1
    red, blue = LUMA_WEIGHTS[space]
    luma = rgb @ (red, 1 - red - blue, blue)
    chroma = [
        (rgb[..., channel] - luma) / (2 - 2 * weight) * (255 if full else 224) + 128
        for channel, weight in ((2, blue), (0, red))
    ]
    planes = np.array([luma * 255 if full else luma * 219 + 16, *chroma]).round().astype(np.uint8)
    with av.open(str(path), "w", options=options or {}) as output:
        video = output.add_stream("libx264", 25, {"qp": "4", "bf": "0", "g": "5"})
        (video.width, video.height), video.pix_fmt = size, "yuv444p"
        video.codec_context.time_base = video.time_base = Fraction(1, 1000)
        video.codec_context.colorspace, video.codec_context.color_range = space, 2 if full else 1
        if rotation or flip:
            video.set_display_rotation(rotation, hflip=flip)
        if sound:
            audio = output.add_stream(sound, 48000, layout="mono")
            tone = av.AudioFrame.from_ndarray(
                (np.sin(np.arange(24000) / 9)[None] * 9000).astype(np.int16), "s16", "mono"
            )
            tone.sample_rate, tone.pts = 48000, 0
            output.mux(audio.encode(tone) + audio.encode())
        for time_ms in times_ms:
            frame = av.VideoFrame.from_ndarray(planes, format="yuv444p")
            frame.pts, frame.time_base = time_ms, Fraction(1, 1000)
            frame.colorspace, frame.color_range = space, 2 if full else 1
            output.mux(video.encode(frame))
        output.mux(video.encode())
    return path


def rendered(source, name="out.mp4"):
    batch.run_render(source, source.parent / name, "negative", Style("s"), 0)
    return source.parent / name


def decoded(path, **stream):
    with av.open(str(path)) as container:
        return list(container.decode(**stream or {"video": 0}))


@pytest.mark.parametrize("space", LUMA_WEIGHTS)
@pytest.mark.parametrize("full", [False, True])
def test_colour_is_kept(tmp_path, space, full):
    frame = decoded(rendered(make(tmp_path / "in.mp4", space=space, full=full)))[0]
    assert (frame.colorspace, frame.color_range) == (1, 1)
    red, green, blue = (255 - COLOR) / 255
    assert frame.to_ndarray()[40, 50] == pytest.approx(
        16 + 219 * (0.2126 * red + 0.7152 * green + 0.0722 * blue), abs=2
    )
    assert difference(frame.to_ndarray(format="rgb24")[40, 50], 255 - COLOR) < 3


@pytest.mark.parametrize("size", [(65, 47), (17, 300)])
def test_odd_sizes_are_kept(tmp_path, size):
    assert {(f.width, f.height) for f in decoded(rendered(make(tmp_path / "in.mp4", size)))} == {size}


@pytest.mark.parametrize(
    ("source", "codec", "out"),
    [("in.mp4", "aac", "out.mp4"), ("in.mkv", "pcm_s16le", "out.mp4"), ("in.mov", "aac", "out.mkv")],
)
def test_uneven_timing_and_sound_are_kept(tmp_path, source, codec, out):
    source = make(tmp_path / source, times_ms=[0, 16, 33, 200, 210, 480], sound=codec)
    output = rendered(source, out)
    (frames, sound), (new_frames, new_sound) = ((decoded(p), decoded(p, audio=0)) for p in (source, output))

    def onset_s(chunks):
        samples = np.concatenate([chunk.to_ndarray()[0] for chunk in chunks]).astype(float)
        loud = np.flatnonzero(np.abs(samples) > 0.3 * np.abs(samples).max())
        return chunks[0].time + loud[[0, -1]] / 48000

    assert [f.time - new_frames[0].time for f in new_frames] == pytest.approx(
        [f.time - frames[0].time for f in frames], abs=1e-3
    )
    assert onset_s(new_sound) - new_frames[0].time == pytest.approx(onset_s(sound) - frames[0].time, abs=0.005)


@pytest.mark.parametrize(("rotation", "flip"), [(90, False), (180, False), (-90, False), (0, True)])
def test_a_turned_video_is_painted_upright_and_stored_as_it_was(tmp_path, monkeypatch, rotation, flip):
    renderer = quick_negative()
    monkeypatch.setattr(batch, "load_renderer", lambda name: renderer)
    source = make(tmp_path / "in.mp4", rotation=rotation, flip=flip)
    before, after = decoded(source)[0], decoded(rendered(source))[0]
    stored = before.to_ndarray(format="rgb24")
    assert difference(renderer.chunks[0][0].color, stored[:, ::-1] if flip else np.rot90(stored, rotation // 90)) < 2
    assert bytes(after.side_data["DISPLAYMATRIX"]) == bytes(before.side_data["DISPLAYMATRIX"])
    assert difference(after.to_ndarray(format="rgb24"), 255 - stored) < 4


@pytest.mark.parametrize(("name", "options"), [("in.mp4", {"movflags": "faststart"}), ("in.mkv", {})])
def test_a_cut_off_file_is_painted_as_far_as_it_goes_and_named(tmp_path, name, options):
    source = make(tmp_path / name, times_ms=range(0, 20_000, 40), options=options)
    source.write_bytes(source.read_bytes()[: source.stat().st_size * 2 // 3])
    with pytest.raises(PaintoverError, match=r"cut off.* s of 20\.00 s"):
        rendered(source)
    assert 100 < len(decoded(tmp_path / "out.mp4")) < 400


def test_unusable_files_leave_nothing_behind(tmp_path):
    source = make(tmp_path / "in.mp4")
    whole = source.read_bytes()
    for out, message in (("in.mp4", "being read"), ("out.gif", "ends in .mp4"), ("in.mp4/out.mp4", "Cannot write")):
        with pytest.raises(PaintoverError, match=message):
            rendered(source, out)
    assert source.read_bytes() == whole
    source.write_bytes(whole[:500])
    with pytest.raises(PaintoverError, match="cut off"):
        rendered(source)
    with pytest.raises(PaintoverError, match="missing"):
        rendered(tmp_path / "gone.mp4")
    assert list(tmp_path.iterdir()) == [source]


def test_ten_thousand_frames_take_no_more_memory_than_one_thousand(tmp_path, monkeypatch):
    def forgetful(name):
        from collections import deque

        renderer = quick_negative()
        renderer.chunks = renderer.contexts = deque(maxlen=0)
        return renderer

    monkeypatch.setattr(batch, "load_renderer", forgetful)
    peaks = []
    for count in (1000, 10_000):
        source = make(tmp_path / "in.mp4", (32, 32), range(0, 40 * count, 40))
        tracemalloc.start()
        output = rendered(source)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        with av.open(str(output)) as container:
            assert container.streams.video[0].frames == count
    assert peaks[1] < peaks[0] + 1_000_000
