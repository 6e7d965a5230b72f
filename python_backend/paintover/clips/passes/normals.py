"""Brings a normal pass to the world's axes. No file says its encoding or its space, so depth decides both."""

import numpy as np
from scipy.linalg import orthogonal_procrustes

from paintover.clips.depth_geometry import surface_of, thinned
from paintover.clips.passes.pixels import fraction
from paintover.core.frame import Array, Camera

_X, _Y, _Z = np.eye(3)
# Each row is one of our axes, in the tool's. Exporters of glTF lay Unreal's and Unity's out differently.
WORLD_AXES = {
    "blender": np.array([_X, _Z, -_Y]),
    "unreal": np.array([_Y, _Z, -_X]),
    "unity": np.array([_X, _Y, -_Z]),
    "ours": np.eye(3),
    "unreal as glTF": np.array([_X, _Z, _Y]),
    "unity as glTF": np.array([-_X, _Y, _Z]),
}
_CAMERA_AXES = (np.diag([1, -1, -1]), np.diag([1, -1, 1]), np.eye(3))
_AGREES, _MIN_SAMPLES = 0.85, 16


def _decodings(values: Array) -> list[Array]:
    """Signed; packed into 0 to 1; and packed, then bent either way by the sRGB curve."""
    packed = values.clip(0, 1)
    linear = np.where(packed <= 0.04045, packed / 12.92, ((packed + 0.055) / 1.055) ** 2.4)
    curved = np.where(packed <= 0.0031308, packed * 12.92, 1.055 * packed ** (1 / 2.4) - 0.055)
    return [values, 2 * packed - 1, 2 * linear - 1, 2 * curved - 1]


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-6))


def _fitted_turn(given: Array, wanted: Array) -> Array:
    kept = np.ones(len(given), bool)
    for _ in range(3):
        turn = orthogonal_procrustes(given[kept], wanted[kept])[0]
        kept = np.sum(given @ turn * wanted, axis=1) > _AGREES
        if not kept.any():
            break
    return np.asarray(turn.T)


def world_normals(image: Array, depth_m: Array, camera: Camera, tool: str, *, is_posed: bool) -> Array | None:
    """None if no reading of the pass fits the depth. Unless the camera `is_posed`, the tool's world may lie any way."""
    if image.shape[2] < 3:
        return None
    values, (small, picked) = fraction(image[..., :3]), thinned(camera, depth_m.shape)
    turn, true = camera.world_from_camera[:3, :3], surface_of(small, depth_m[picked])[1]
    seen = true.any(axis=2)
    true, samples = true[seen] @ turn.T, _decodings(values[picked][seen])
    if len(true) < _MIN_SAMPLES:
        return np.zeros_like(values)
    encoding = int(np.argmin([np.median(np.abs(np.linalg.norm(each, axis=1) - 1)) for each in samples]))
    given = _unit(samples[encoding])
    if is_posed:
        turns = [WORLD_AXES.get(tool, np.eye(3)), *WORLD_AXES.values(), *(turn @ axes for axes in _CAMERA_AXES)]
    else:
        turns = [_fitted_turn(given, true)]
    cosines = np.array([np.sum(given @ each.T * true, axis=1) for each in turns])
    scores = cosines.clip(0.5, 1).mean(axis=1)
    best = int(np.argmax(scores > scores.max() - 0.002))  # A bare floor fits several, and the tool's own is first.
    if np.mean(cosines[best] > _AGREES) < 0.3:
        return None
    normals = _unit(_decodings(values)[encoding]) @ turns[best].T
    return np.asarray(normals * np.isfinite(depth_m)[..., None], np.float32)
