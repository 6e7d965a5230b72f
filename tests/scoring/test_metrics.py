import math

import cv2
import numpy as np
import pytest
from helpers import difference
from paintover import Frame
from paintover.scoring.picture_metrics import psnr

from tools.measurements.paint_metrics import reprojection_error, surviving_edges


def test_psnr():
    grey = np.full((4, 4, 3), 100, np.uint8)
    assert psnr(grey - 10, grey) == pytest.approx(28.13, abs=0.01) and psnr(grey, grey) == math.inf


def test_moved_or_blurred_edges_do_not_survive():
    depth, color = np.full((60, 60), 9, np.float32), np.full((60, 60, 3), 90, np.uint8)
    depth[20:40, 20:40], color[20:40, 20:40] = 4, 160
    frame = Frame(0, 0, color, depth)
    assert surviving_edges(frame, color) == (76, 76)
    assert surviving_edges(frame, np.roll(color, (5, 5), (0, 1)))[0] < 20
    assert surviving_edges(frame, cv2.GaussianBlur(color, (0, 0), 5))[0] == 0


def test_reprojection_error_ignores_motion_and_sees_flicker(walk):
    before, now = walk[0][0], walk[0][3]
    assert reprojection_error(now, now.color, before, before.color) < 0.5 * difference(now.color, before.color)
    assert reprojection_error(now, now.color - np.minimum(now.color, 10), before, before.color) > 9
