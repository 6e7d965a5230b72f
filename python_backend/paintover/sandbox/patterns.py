"""Tiling patterns. Each is a SIZE x SIZE image of one tile, and rows run up a wall."""

import cv2
import numpy as np

from paintover.core.frame import Array

SIZE = 256
_V, _U = (np.mgrid[:SIZE, :SIZE] + 0.5) / SIZE


def rgb(code: str) -> Array:
    return np.array([byte / 255 for byte in bytes.fromhex(code)])


def mix(a: Array, b: Array, amount: Array) -> Array:
    return np.asarray(a + (b - a) * np.clip(amount, 0, 1)[..., None])


def noise(seed: int, cells: float, stretch: float = 1.0, octaves: int = 3) -> Array:
    """Zero-mean, unit-variance noise with about `cells` features across; `stretch` lengthens them up the tile."""
    spectrum = np.fft.fft2(np.random.default_rng(seed).normal(size=(SIZE, SIZE)))
    k = np.fft.fftfreq(SIZE) * SIZE
    radius = np.hypot(k[:, None] * stretch, k[None, :])
    shape = sum(np.exp(-((radius / (cells * 2**i)) ** 2)) * 0.27**i for i in range(octaves))
    field = np.fft.ifft2(spectrum * shape).real
    return np.asarray((field - field.mean()) / field.std())


def courses(rows: int, columns: int, stagger: float = 0.5) -> tuple[Array, Array, Array]:
    """Blocks in rows: distance to a joint (in tiles), a random value per block, and height within the block."""
    row, up = np.divmod(_V * rows, 1)
    column, across = np.divmod(_U * columns + row * stagger, 1)
    joint = np.minimum(np.minimum(up, 1 - up) / rows, np.minimum(across, 1 - across) / columns)
    values = np.random.default_rng(rows * 31 + columns).random((rows, columns))
    return joint, values[row.astype(int), column.astype(int) % columns], up


def cells(count: int, seed: int, jitter: float = 0.8) -> tuple[Array, Array, Array]:
    """Voronoi cells, described as `courses` describes blocks."""
    rng = np.random.default_rng(seed)
    centres, values = 0.5 + (rng.random((count, count, 2)) - 0.5) * jitter, rng.random((count, count))
    found = []
    for dy, dx in np.ndindex(3, 3):
        row, column = np.floor(_V * count) + dy - 1, np.floor(_U * count) + dx - 1
        cell = row.astype(int) % count, column.astype(int) % count
        rise = _V * count - row - centres[cell][..., 0]
        found.append((np.hypot(rise, _U * count - column - centres[cell][..., 1]), values[cell], rise + 0.5))
    table = np.array(found)
    ranked = np.take_along_axis(table, table[:, :1].argsort(axis=0), axis=0)
    return (ranked[1, 0] - ranked[0, 0]) / (2 * count), ranked[0, 1], ranked[0, 2]


def masonry(layout: tuple[Array, Array, Array], dark: str, light: str, joint: str, gap: float = 0.004) -> Array:
    """Bevelled, speckled blocks with sunken joints."""
    distance, value, _ = layout
    height = np.clip(distance / (gap * 4), 0, 1) + 0.05 * noise(5, 24)
    bevel = np.roll(height, 1, axis=0) - np.roll(height, -1, axis=0)
    face = mix(rgb(dark), rgb(light), value + 0.12 * noise(7, 12)) * (1 + 0.22 * bevel + 0.02 * noise(8, 50))[..., None]
    return mix(rgb(joint), face, (distance - gap * 0.5) / gap)


def shingles(layout: tuple[Array, Array, Array], dark: str, light: str, shade: str) -> Array:
    """Overlapping pieces, each darker where the one above covers it."""
    distance, value, up = layout
    face = mix(mix(rgb(dark), rgb(light), value), rgb(shade), (up - 0.55) * 1.7)
    return mix(face, rgb(shade), 0.75 - distance / 0.007)


def mottled(dark: str, light: str, seed: int, grain: float, stretch: float = 1.0) -> Array:
    return mix(rgb(dark), rgb(light), 0.5 + 0.10 * noise(seed, 5) + 0.2 * noise(seed + 1, grain, stretch, 2))


def sprinkled(image: Array, color: str, count: int, radius_px: float, seed: int) -> Array:
    dots = np.zeros((SIZE, SIZE))
    dots[tuple(np.random.default_rng(seed).integers(4, SIZE - 4, (2, count)))] = 1
    return mix(image, rgb(color), cv2.GaussianBlur(dots, (0, 0), radius_px) * 9 * radius_px**2)


def planks(dark: str, light: str, joint: str) -> Array:
    boards = masonry(courses(14, 2, 0.37), dark, light, joint, 0.003).transpose(1, 0, 2)
    return np.asarray(boards * (1 + 0.06 * noise(11, 60, 12, 1))[..., None])


def ripples(dark: str, light: str, count: int) -> Array:
    wave = np.sin(2 * np.pi * (count * _V + 2 * _U) + 2.2 * noise(13, 3))
    return mix(rgb(dark), rgb(light), 0.5 + 0.22 * wave + 0.1 * noise(14, 40))


def emitting(image: Array, amount: Array | float = 0.0) -> Array:
    """RGBA, where alpha says how much of the colour shines whatever the light."""
    return np.dstack([image, np.broadcast_to(np.clip(amount, 0, 1), (SIZE, SIZE))])


def lit_seams(image: Array, layout: tuple[Array, Array, Array], color: str, width: float = 0.007) -> Array:
    glow = np.exp(-((layout[0] / width) ** 2)) + 0.25 * np.exp(-layout[0] / (3 * width))
    return emitting(mix(image, rgb(color), glow), glow)
