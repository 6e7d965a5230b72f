import cv2
import numpy as np
import pytest
from footage_helpers import film, read, scene
from helpers import difference, quick_negative
from paintover.clips.footage_in import open_footage
from paintover.clips.overlay.bars import Bars
from paintover.clips.overlay.overlay import SAMPLES, Overlay
from paintover.recording.importing.footage import Footage
from paintover.renderers import batch
from paintover.renderers.inverse.video_buffers import run_buffers
from paintover.styles.style import Style

RED, YELLOW = (220, 40, 30), (255, 240, 0)


@pytest.fixture
def render(monkeypatch, tmp_path):
    """Gives what the renderer saw, and what was written."""

    def run(pictures, **options):
        renderer = quick_negative()
        monkeypatch.setattr(batch, "load_renderer", lambda name: renderer)
        batch.run_render(
            film(tmp_path / "in.mp4", pictures), tmp_path / "out.mp4", "negative", Style("s"), 0, **options
        )
        return [frame.color for chunk in renderer.chunks for frame in chunk], read(tmp_path / "out.mp4")[0]

    return run


def barred(pictures, bars, black=0):
    return np.array([np.maximum(bars.around(picture), black) for picture in pictures])


def with_hud(pictures, scale=1):
    """A score that counts, a bar, a map whose mark moves, and a crosshair. Also where they are."""
    layer = np.zeros((len(pictures), 144, 256, 3), np.uint8)
    for n, drawn in enumerate(layer):
        cv2.putText(drawn, f"SCORE {n % 10}", (8, 18), cv2.FONT_HERSHEY_SIMPLEX, 0.5, YELLOW, 2)
        drawn[126:134, 8:70], drawn[8:48, 208:248], drawn[20:24, 214 + 3 * n :][:, :4] = RED, 25, (0, 255, 0)
        drawn[71:73, 123:133] = drawn[67:77, 127:129] = 255
    layer = layer.repeat(scale, axis=1).repeat(scale, axis=2)
    where = layer.any(axis=3) & ((layer[..., 0] > 200) | (layer[..., 0] == layer[..., 2]))
    return np.where(where[..., None], layer, pictures), where


def found_in(path):
    with open_footage(path) as video:
        return Overlay.found(video.samples(SAMPLES))


@pytest.mark.parametrize(
    ("bars", "black"), [(Bars(20, 20), 0), (Bars(left=33, right=34), 16), (Bars(11, 11, 24, 24), 0)]
)
def test_bars_stay_and_the_picture_is_painted_as_if_alone(render, bars, black):
    plain = scene(6)
    seen, written = render(barred(plain, bars, black))
    assert difference(seen, plain) < 1.5
    assert difference(written, barred(255 - plain, bars, black)) < 2


def test_bars_outlast_a_fade_and_subtitles_and_end_with_the_cutscene(render):
    whole = scene(16)
    source = barred(whole[:, 20:-20], Bars(20, 20))
    source[0], source[1], source[-2:] = 0, source[1] // 4, whole[-2:]
    source[2:12, 131:139, 100:150] = 255
    seen, written = render(source)
    assert [len(picture) for picture in seen] == [104] * 14 + [144] * 2
    assert difference(written[5, 126:], source[5, 126:]) < 2 and difference(written[-1], 255 - whole[-1]) < 2


def test_a_hud_stays_and_the_renderer_never_sees_it(render):
    plain = scene()
    source, where = with_hud(plain)
    seen, written = render(barred(source, Bars(16, 16)))
    written = written[:, 16:-16]
    assert np.ptp(seen, axis=3).max() < 50 and np.min(seen) > 40 and np.max(seen) < 200
    assert difference(written[where], source[where]) < 12
    clear = np.array([cv2.dilate(mask.view(np.uint8), np.ones((9, 9))) == 0 for mask in where])
    assert (np.abs(written.astype(int) - (255 - plain)).max(axis=3)[clear] > 30).mean() < 0.001
    seen, _ = render(source, whole_frame=True)
    assert difference(seen, source) < 3


def test_a_large_frames_hud_is_kept_only_while_it_shows():
    plain = scene(4, pan=9).repeat(6, axis=1).repeat(6, axis=2)
    source, where = with_hud(plain, 6)
    overlay = Overlay.found(barred(source, bars := Bars(31, 31)))
    hud = overlay.split(bars.around(source[0])).hud
    assert overlay.factor == 2 and hud[where[0]].mean() > 0.9 and hud[~where[0]].mean() < 0.005
    assert overlay.split(bars.around(plain[0])).hud is None


def drawn_on(pictures, *shapes):
    pictures = pictures.copy()
    for place, color in shapes:
        pictures[:, place[0], place[1]] = color
    return pictures


def scenery():
    still = with_hud(scene(pan=0))[0][:1].repeat(8, axis=0)
    crowded, rng = still.copy(), np.random.default_rng(0)
    for picture in crowded:
        for x, y in rng.integers((0, 50), (250, 130), (12, 2)):
            picture[y : y + 16, x : x + 6] = RED
    moon = drawn_on(scene(), (np.s_[:60, :], 10))
    for picture in moon:
        cv2.circle(picture, (215, 22), 9, (250, 250, 240), -1)
    windows = [(np.s_[14:22, x : x + 4], 255) for x in (22, 30, 38)]
    doorway = drawn_on(np.zeros_like(still), (np.s_[42:102, 88:168], 200))
    return {
        "a still camera": still,
        "a crowd before a still camera": crowded,
        "grain": (still + rng.normal(0, 12, still.shape)).clip(0, 255).astype(np.uint8),
        "a fade from black": (still * np.linspace(0, 1, 8)[:, None, None, None]).astype(np.uint8),
        "dark footage": scene() // 24,
        "a doorway in the dark": doorway,
        "a black sky": drawn_on(scene(), (np.s_[:40, :], 0)),
        "a flat sky and floor": drawn_on(scene(), (np.s_[:30, :], (150, 190, 255)), (np.s_[114:, :], 45)),
        "a rail": drawn_on(scene(), (np.s_[128:134, :], 255)),
        "a moon": moon,
        "a far tower": drawn_on(scene(), (np.s_[:50, :], 200), (np.s_[8:50, 16:48], 60), *windows),
        "a followed box": drawn_on(scene(), (np.s_[60:120, 116:140], RED)),
        "a small one": drawn_on(scene(), (np.s_[68:76, 127:130], RED)),
        "one seen over its shoulder": drawn_on(scene(), (np.s_[60:, 50:90], RED)),
    }


def test_scenery_and_characters_are_neither_bars_nor_a_hud():
    assert {name: text for name, pictures in scenery().items() if (text := str(Overlay.found(pictures)))} == {}


def test_import_takes_only_the_scene(tmp_path):
    plain = scene()
    source, where = with_hud(plain)
    footage = Footage.opened(film(tmp_path / "a.mp4", barred(source, Bars(left=40, right=40))), 24, 10**6)
    pictures = np.array(list(footage.pictures()))
    assert difference(pictures[~where], plain[~where]) < 3 and np.ptp(pictures, axis=3).max() < 50


def test_buffers_are_those_of_the_picture_alone_and_line_up_with_the_footage(tmp_path):
    plain, bars = scene(2), Bars(20, 20)
    for name, pictures in (("plain", plain), ("barred", barred(plain, bars))):
        (tmp_path / name).mkdir()
        for number, picture in enumerate(pictures):
            cv2.imwrite(str(tmp_path / name / f"{number}.png"), picture)
        run_buffers(tmp_path / name, tmp_path / f"{name} buffers")
    alone, within = (cv2.imread(str(path), -1) for path in sorted(tmp_path.glob("*/depth/000001.png"), reverse=True))
    assert alone.any() and np.array_equal(within, bars.around(alone))


def test_real_captures(real_inputs):
    folder = real_inputs / "ordinary" / "captures"
    plain, times = read(folder / "plain.mp4")
    for name, text in (
        ("letterbox.mp4", "black bars"),
        ("hud.mp4", "a HUD"),
        ("interlaced.mp4", ""),
        ("capture.webp", ""),
    ):
        overlay, (pictures, own_times) = found_in(folder / name), read(folder / name)
        assert str(overlay) == text and own_times == pytest.approx(times, abs=1e-3)
        assert difference([overlay.split(picture).scene for picture in pictures], plain) < 3.5
    assert len(found_in(folder / "hud.mp4").hud) == 5 and not str(found_in(folder / "plain.mp4"))
    assert difference(read(folder / "linear.exr")[0][0], cv2.resize(plain[0], (192, 108), interpolation=3)) < 3
    assert not str(found_in(real_inputs / "videos" / "dark-corridor.mp4"))
