import av
import numpy as np
import OpenEXR
import pytest
from footage_helpers import film, read, scene
from helpers import difference, quick_negative
from paintover import PaintoverError
from paintover.clips.deinterlacing import at_same_rate
from paintover.clips.footage_in import find_footage, open_footage
from paintover.clips.video_in import VideoReader
from paintover.recording.importing.footage import Footage
from paintover.recording.importing.plan import folder_name
from paintover.renderers import batch
from paintover.styles.style import Style
from PIL import Image

GREYS = (40, 80, 120, 160)


@pytest.fixture(autouse=True)
def negative(monkeypatch):
    monkeypatch.setattr(batch, "load_renderer", lambda name: quick_negative())


def render(source, output, **options):
    batch.run_render(source, output, "negative", Style("s"), 0, **options)
    return output


def flat(grey, size=(48, 32)):
    return Image.new("RGB", size, (grey,) * 3)


def save(folder, names):
    folder.mkdir(parents=True, exist_ok=True)
    for name, grey in zip(names, GREYS, strict=False):
        flat(grey).save(folder / name)
    return folder


def assert_painted(path, greys, times_s):
    pictures, times = read(path)
    assert 255 - pictures.mean(axis=(1, 2, 3)) == pytest.approx(greys, abs=2)
    assert times == pytest.approx(times_s, abs=1e-3)


@pytest.mark.parametrize(
    ("name", "numbers", "given"),
    [
        ("shot.{:04}.png", (1001, 1002, 1003, 1004), ""),
        ("shot.{:04}.png", (0, 1, 2, 3), "shot.%04d.png"),
        ("кадр [a] {:03}.jpg", (7, 8, 9, 10), "кадр [a] ###.jpg"),
        ("take2_{}_1080p.TGA", (8, 9, 10, 11), ""),
        ("{}.webp", (10, 20, 30, 40), "%d.webp"),
    ],
)
def test_numbered_pictures_are_one_video(tmp_path, name, numbers, given):
    folder = save(tmp_path / "100%d", [*map(name.format, numbers)])
    flat(0).save(folder / "thumbnail.png")
    for _ in range(2):  # The second run finds the first one's video in the folder.
        assert_painted(render(folder / given, folder / "out.mp4"), GREYS, np.arange(4) / 24)


def test_only_pictures_take_a_rate(tmp_path):
    output = render(save(tmp_path / "in", ["1.png", "2.png"]), tmp_path / "out.mp4", fps=10)
    assert_painted(output, GREYS[:2], [0, 0.1])
    with pytest.raises(PaintoverError, match="rate of its own"):
        render(output, tmp_path / "again.mp4", fps=10)


def test_missing_and_broken_pictures_are_named_and_the_rest_keep_their_times(tmp_path):
    folder = save(tmp_path / "in", ["a1.png", "a2.png", "a5.png", "a7.png"])
    (folder / "a6.png").write_text("no picture")
    with pytest.raises(PaintoverError, match=r"lacks frame 3 to 4 and .*\(a6.png\): 4 frames"):
        render(folder, tmp_path / "out.mp4")
    assert_painted(tmp_path / "out.mp4", GREYS, np.array([0, 1, 4, 6]) / 24)


@pytest.mark.parametrize(
    ("names", "given", "message"),
    [
        (["a1.png", "a2.png", "a900.png"], "", "lacks most of its frames: 3 to 899"),
        (["a1.png", "a01.png", "a2.png"], "", "both frame 1"),
        (["s1_1.png", "s1_2.png", "s2_1.png", "s2_2.png"], "", r"holds 2 videos or sequences.*s1_#\.png"),
        (["a1.png", "a2.png"], "b%04d.png", "No file is named as"),
        (["a1.pcx", "a2.pcx"], "", r"only files that end in \.pcx"),
    ],
)
def test_pictures_that_are_not_one_video_are_refused(tmp_path, names, given, message):
    with pytest.raises(PaintoverError, match=message):
        render(save(tmp_path / "in", names) / given, tmp_path / "out.mp4")
    assert not (tmp_path / "out.mp4").exists()


def test_mixed_sizes_are_named(tmp_path):
    flat(0, (64, 32)).save(save(tmp_path, ["a1.png", "a2.png"]) / "a3.png")
    with pytest.raises(PaintoverError, match=r"a1\.png is 48x32, a3\.png is 64x32"):
        render(tmp_path, tmp_path / "out.mp4")


@pytest.mark.parametrize("suffix", [".gif", ".webp", ".png"])
def test_an_animated_picture_is_a_video_alone_and_in_a_folder(tmp_path, suffix):
    first, *rest = map(flat, GREYS)
    first.save(tmp_path / f"a{suffix}", save_all=True, append_images=rest, duration=[40, 200, 40, 80], lossless=True)
    for source in (tmp_path / f"a{suffix}", tmp_path):
        assert_painted(render(source, tmp_path / "out.mp4"), GREYS, [0, 0.04, 0.24, 0.28])


def test_a_gifs_dither_is_smoothed_and_a_clean_gif_is_untouched(tmp_path):
    (truth,) = scene(1)
    warm = truth + np.array((20, 9, 0), np.uint8)
    Image.fromarray(warm).convert("P", dither=Image.Dither.FLOYDSTEINBERG).save(tmp_path / "dithered.gif")
    Image.fromarray(truth[..., 0]).save(tmp_path / "clean.gif")
    assert np.array_equal(read(tmp_path / "clean.gif")[0], [truth])
    assert difference(read(tmp_path / "dithered.gif")[0], warm) < 5


def test_a_cut_off_webp_is_named(tmp_path):
    first, *rest = map(Image.fromarray, scene(4))
    first.save(path := tmp_path / "a.webp", save_all=True, append_images=rest)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(PaintoverError, match=r"a\.webp.*export it again"):
        render(path, tmp_path / "out.mp4")


def test_a_batch_paints_each_kind_and_leaves_out_exported_buffers(tmp_path):
    source = save(tmp_path / "in", ["shot_1.png", "shot_2.png", "a.gif", "lone.png"])
    save(source / "walk", ["0.png", "1.png"])
    save(source / "buffers" / "depth", ["000000.png", "000001.png"])
    (source / "buffers" / "buffers.json").touch()
    output = render(source, tmp_path / "out")
    written = sorted(path.relative_to(output).as_posix() for path in output.rglob("*.mp4"))
    assert written == ["a.gif.mp4", "shot.mp4", "walk/walk.mp4"]


def test_a_picture_is_painted_to_a_picture_and_no_input_is_replaced(tmp_path):
    source = save(tmp_path, ["a1.png", "a2.png"]) / "a1.png"
    for _ in range(2):
        assert (read(render(source, tmp_path / "out.png"))[0] == 255 - GREYS[0]).all()
    (tmp_path / "link.mp4").hardlink_to(tmp_path / "a2.png")
    for given, output, force, message in (
        (source, source, True, "being read"),
        (source, tmp_path / "a2.png", False, "not marked"),
        (tmp_path / "a#.png", tmp_path / "link.mp4", True, "being read"),
    ):
        with pytest.raises(PaintoverError, match=message):
            render(given, output, force=force)
    assert_painted(render(tmp_path / "a#.png", tmp_path / "out.mp4"), GREYS[:2], [0, 1 / 24])


def test_linear_exr_is_read_as_srgb(tmp_path):
    light = np.tile(np.array([0, 0.002, 0.18, 1, 50, np.nan, -1, np.inf], np.float16), (8, 1))
    for number in (1, 2):
        OpenEXR.File({}, dict.fromkeys("RGB", light)).write(str(tmp_path / f"a.{number}.exr"))
    for path, count in ((tmp_path / "a.1.exr", 1), (*find_footage(tmp_path), 2)):
        assert read(path)[0][:, 0, :, 1].tolist() == [[0, 7, 118, 255, 255, 0, 0, 255]] * count
    OpenEXR.File({}, {"Z": light}).write(str(tmp_path / "depth.exr"))
    with pytest.raises(PaintoverError, match="no R, G and B channels, only Z"):
        open_footage(tmp_path / "depth.exr")


def interlaced(path, pictures, order):
    woven, later = pictures[::2].copy(), np.s_[:, int(order == "tff") :: 2]
    woven[later] = pictures[1::2][later]
    graph = av.filter.Graph()
    source = graph.add("buffer", video_size="128x96", pix_fmt="rgb24", time_base="1/25")
    steps = graph.add("format", "yuv422p"), graph.add("setfield", order), graph.add("buffersink")
    graph.link_nodes(source, *steps).configure()
    with av.open(str(path), "w") as output:
        stream = output.add_stream("libx264", 25, {"qp": "4", "flags": "+ildct+ilme"}, width=128, height=96)
        stream.pix_fmt = "yuv422p"
        for index, picture in enumerate(woven):
            frame = av.VideoFrame.from_ndarray(picture)
            frame.pts = index
            graph.vpush(frame)
            output.mux(stream.encode(graph.vpull()))
        output.mux(stream.encode())
    return path


@pytest.mark.parametrize(("order", "name"), [("tff", "a.mp4"), ("bff", "a.mkv"), ("tff", "a.ts")])
def test_interlaced_video_is_the_progressive_one(tmp_path, order, name):
    truth = scene(8, (128, 96))
    pictures, times = read(render(interlaced(tmp_path / name, truth, order), tmp_path / "out.mp4"))
    assert difference(255 - pictures, truth) < 2.5 < difference(truth[1:], truth[:-1]) / 4
    assert np.diff(times) == pytest.approx([0.02] * 7)


def test_video_that_turns_interlaced_is_combed_nowhere(tmp_path):
    truth = scene(8, (128, 96))
    with av.open(str(film(tmp_path / "a.mp4", truth[:2]))) as first:
        frames = list(first.decode(video=0))
    with av.open(str(interlaced(tmp_path / "b.mp4", truth[2:], "tff"))) as second:
        frames += second.decode(video=0)
    whole = list(at_same_rate(frames, frames[-1].time_base))
    assert [frame.pts for frame in whole] == [frame.pts for frame in frames]
    assert difference([frame.to_ndarray(format="rgb24") for frame in whole], truth[[0, 1, 2, 4, 6]]) < 2.5


def test_a_long_video_is_sampled_all_over_for_a_bounded_cost(tmp_path, monkeypatch):
    path, decoded = film(tmp_path / "a.mp4", [np.full((16, 16, 3), n // 8, np.uint8) for n in range(2000)]), []
    monkeypatch.setattr(VideoReader, "_check_size", lambda *_: decoded.append(1))
    with VideoReader(path) as video:
        greys = [int(sample.mean()) for sample in video.samples(16)]
        assert len(greys) == 16 and min(greys) < 35 and max(greys) > 215 and len(decoded) < 250
        assert sum(1 for _ in video) == 2000


def test_import_reads_a_sequence_at_its_own_rate_and_knows_when_it_changes(tmp_path):
    pattern = save(tmp_path, ["a1.png", "a2.png", "a3.png"]) / "a#.png"
    name = folder_name(pattern)
    assert [picture.mean() for picture in Footage.opened(pattern, 30, 10**6).pictures()] == list(GREYS[:3])
    flat(0).save(tmp_path / "a3.png")
    assert name.startswith("a-") and folder_name(pattern) != name
