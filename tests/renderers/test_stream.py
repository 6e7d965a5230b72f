from dataclasses import replace

import numpy as np
import pytest
from helpers import Negative, difference, noise_frame, paint, quick_negative
from paintover import PaintoverError
from paintover.renderers.registry import load_renderer
from paintover.renderers.sizing import fit_for


@pytest.mark.parametrize(
    ("size", "scaled", "padded"),
    [((128, 96), (128, 96), (128, 96)), ((33, 1), (33, 1), (64, 32)), ((1280, 960), (128, 96), (128, 96))],
)
def test_fits(size, scaled, padded):
    fit = fit_for(size, Negative().spec)
    assert (fit.scaled, fit.padded) == (scaled, padded)


@pytest.mark.parametrize("size", [(4096, 1), (1, 4096), (1283, 719), (129, 97)])
def test_any_size_fits_the_rules(size):
    width, height = fit_for(size, Negative().spec).padded
    assert width % 32 == height % 32 == 0 and 0 < width * height <= 128 * 96


def test_a_shrunken_frame_keeps_its_view(walk):
    renderer, frame = Negative(), walk[0][0]
    (color,) = paint(renderer, [frame])
    seen, (width, height) = renderer.chunks[0][0], fit_for(frame.size, renderer.spec).scaled
    assert width < frame.size[0] and seen.camera.cx == pytest.approx(width / 2)
    assert seen.depth_m[height - 1, width // 4] == pytest.approx(frame.depth_m[-1, frame.size[0] // 4], rel=0.05)
    assert difference(color, 255 - frame.color) < 5


@pytest.mark.parametrize("change", [{"cut": True}, {"level": "another"}, {"time_s": -1.0}])
def test_a_break_ends_the_chunk_and_the_history(change):
    renderer = Negative()
    assert len(paint(renderer, [noise_frame(0), noise_frame(1), replace(noise_frame(2), **change)])) == 3
    assert [chunk[0].index for chunk in renderer.chunks] == [0, 2]
    assert renderer.contexts == [[], []]


def test_passthrough_pixels_are_untouched():
    mask = np.zeros((24, 40), np.uint8)
    mask[:5] = 255
    frame = noise_frame(passthrough=mask)
    (color,) = paint(quick_negative(), [frame])
    np.testing.assert_array_equal(color, np.where(mask[..., None], frame.color, 255 - frame.color))


def test_an_unknown_renderer_lists_the_known():
    with pytest.raises(PaintoverError, match=r"Choose from: .*nano"):
        load_renderer("nanno")
