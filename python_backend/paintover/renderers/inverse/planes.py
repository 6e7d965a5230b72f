"""The layout of the network's output. Its labels are a frame's classes, and two more."""

import numpy as np

from paintover.core.frame import Class

ROCK, STEP = len(Class), len(Class) + 1
"""Ground and road that stand above the floor, which a class alone would confuse with it."""

OVERLAY = Class.UNLABELLED
"""Lettering and panels, which are drawn over the scene."""

LABELS = len(Class) + 2
CLASS_OF_LABEL = np.array([*Class, Class.GROUND, Class.ROAD], np.uint8)
FLOORS = [Class.GROUND, Class.ROAD, Class.WATER]
ACTORS = [Class.CHARACTER, Class.VEHICLE, Class.PICKUP]

# The planes of the output, after the labels'. Depth is in log metres, and normals are in the camera's space.
# Albedo is the picture times the exponent of GAIN, so that it keeps detail finer than the output.
CHANCES, LOG_DEPTH = slice(0, LABELS), LABELS
NORMAL, GAIN = slice(LABELS + 1, LABELS + 4), slice(LABELS + 4, LABELS + 7)
METALLIC, ROUGHNESS = LABELS + 7, LABELS + 8
FINISH = slice(METALLIC, ROUGHNESS + 1)
PLANES = LABELS + 9
# The camera output: radians below level, the log of the focal length in picture heights, and log metres.
PITCH, LOG_FOCAL, LOG_HEIGHT = range(3)
