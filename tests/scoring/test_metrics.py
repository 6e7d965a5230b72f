import math

import cv2
import numpy as np
import pytest
from helpers import difference
from paintover.scoring.picture_metrics import psnr
from yard import shoot

from tools.measurements.paint_metrics import EdgeProbes, reprojection_error


def test_psnr():
    grey = np.full((4, 4, 3), 100, np.uint8)
    assert psnr(grey - 10, grey) == pytest.approx(28.13, abs=0.01) and psnr(grey, grey) == math.inf


def test_moved_or_blurred_edges_do_not_survive_even_among_a_materials_own():
    frame = shoot(size=(256, 144))
    probes, grain = EdgeProbes(frame), np.random.default_rng(0).integers(-20, 20, frame.color.shape)
    paint = frame.color + grain
    assert len(probes) > 200 and probes.surviving(paint) > 0.95 * len(probes)
    assert probes.surviving(np.roll(paint, (9, 9), (0, 1))) < 0.35 * len(probes)
    assert probes.surviving(cv2.GaussianBlur(frame.color, (0, 0), 12) + grain) < 0.4 * len(probes)


def test_reprojection_error_ignores_motion_and_sees_flicker(walk):
    before, now = walk[0][0], walk[0][3]
    assert reprojection_error(now, now.color, before, before.color) < 0.5 * difference(now.color, before.color)
    assert reprojection_error(now, now.color - np.minimum(now.color, 10), before, before.color) > 9
