"""The yard, written as Unreal and Unity lay out their passes."""

import json

import numpy as np
import OpenEXR
import yard
from paintover.clips.depth_geometry import surface_of
from paintover.core.frame import Class

WALLS = (yard.WALL, ((-3, 0, 4), (-2, 2, 5)), ((1.5, 0, 3), (2.5, 1, 4)))
HASHES = {Class.GROUND: 0x3F000001, Class.WALL: 0x40000002, Class.SKY: 0x41000003}


def walk(count=2):
    return [yard.shoot(yard.camera(0.1 * n, 0.1 * n, 10 - n), walls=WALLS) for n in range(count)]


def normals_of(frame):
    return surface_of(frame.camera, frame.depth_m)[1] @ frame.camera.world_from_camera[:3, :3].T


def linear(color):
    values = color / 255
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def channels(prefix, image, names="RGBA", dtype=np.float16):
    planes = np.moveaxis(np.atleast_3d(image), 2, 0)
    with np.errstate(over="ignore"):
        return {prefix + name: np.ascontiguousarray(plane, dtype) for name, plane in zip(names, planes, strict=False)}


def write_exr(path, planes, **header):
    path.parent.mkdir(parents=True, exist_ok=True)
    OpenEXR.File(header, planes).write(str(path))


def write_settings(folder, frames=(), **settings):
    if frames:
        settings["world_from_camera"] = [frame.camera.world_from_camera.ravel().tolist() for frame in frames]
        settings["fov_y_deg"] = float(np.degrees(2 * np.arctan(frames[0].size[1] / 2 / frames[0].camera.fy)))
    (folder / "passes.json").write_text(json.dumps(settings))


def write_plain(folder, frames, depth=lambda frame: frame.depth_m, dtype=np.float32, **settings):
    for number, frame in enumerate(frames):
        planes = channels("", linear(frame.color)) | channels("depth.", depth(frame), "Z", dtype)
        write_exr(folder / f"shot.{number:04}.exr", planes)
    write_settings(folder, frames, **settings)
    return folder


def _unreal_axes(vectors):
    return np.stack([-vectors[..., 2], vectors[..., 0], vectors[..., 1]], axis=-1)


def write_unreal(folder, frames):
    names = {"Town/Floor.StaticMeshComponent0[0.0]": Class.GROUND, "SM_Door2.Mesh[1.0]": Class.WALL}
    manifest = {name: f"{HASHES[label]:08x}" for name, label in (names | {"default": Class.SKY}).items()}
    for number, frame in enumerate(frames):
        forward, place = _unreal_axes(frame.camera.world_from_camera[:3, 2:].T)
        header = {f"unreal/camera/curPos/{axis}": f"{100 * value:f}" for axis, value in zip("xyz", place, strict=True)}
        header |= {
            "unreal/camera/curRot/pitch": f"{np.degrees(np.arcsin(forward[2])):f}",
            "unreal/camera/curRot/yaw": f"{np.degrees(np.arctan2(forward[1], forward[0])):f}",
            "unreal/camera/curRot/roll": "0.000000",
            "unreal/camera/FinalImage/fov": f"{np.degrees(2 * np.arctan(frame.size[0] / 2 / frame.camera.fx)):f}",
            "unreal/frameRate": "30.000000",
            "cryptomatte/1a2b3c4/name": "ActorHitProxyMask",
            "cryptomatte/1a2b3c4/manifest": json.dumps(manifest),
        }
        ids = np.vectorize(HASHES.get, [np.uint32])(frame.classes).view(np.float32)
        planes = channels("", np.dstack([linear(frame.color), 0 * ids]))
        planes |= channels("FinalImageMovieRenderQueue_WorldDepth.", np.minimum(100 * frame.depth_m, 65504))
        planes |= channels("FinalImageMovieRenderQueue_WorldNormal.", _unreal_axes(normals_of(frame)) / 2 + 0.5)
        planes |= channels("FinalImageMovieRenderQueue_MotionVectors.", frame.color)
        planes |= channels("ActorHitProxyMask00.", np.dstack([ids, 0 * ids + 1, 0 * ids, 0 * ids]), dtype=np.float32)
        planes |= channels("ActorHitProxyMask01.", np.zeros((*ids.shape, 4)), dtype=np.float32)
        write_exr(folder / f"Shot_010.{number:04}.exr", planes, **header)
    return folder


def write_unity(folder, frames, *, multipart):
    folder.mkdir(exist_ok=True)
    for number, frame in enumerate(frames):
        parts = {
            "rgba": channels("", linear(frame.color)),
            "Albedo": channels("", np.full(frame.color.shape, 0.18)),
            "Specular": channels("", np.zeros(frame.color.shape)),
            "Normal": channels("", normals_of(frame) * (1, 1, -1) / 2 + 0.5),
            "Smoothness": channels("", np.full(frame.depth_m.shape, 0.25), "Y"),
            "Metal": channels("", np.ones(frame.depth_m.shape), "Y"),
            "Depth": channels("", ((1 / frame.depth_m - 1 / 1000) / (1 / 0.3 - 1 / 1000)).clip(0), "Y"),
        }
        name = f"AOV Image Sequence_{{}}_001_{number:04}.exr"
        if multipart:
            every = [OpenEXR.Part({}, planes, part) for part, planes in parts.items()]
            OpenEXR.File(every).write(str(folder / name.format("multiAOV")))
        for part, planes in () if multipart else parts.items():
            write_exr(folder / name.format(part.replace("rgba", "Beauty")), planes)
    return folder
