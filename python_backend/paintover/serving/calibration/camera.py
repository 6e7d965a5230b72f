"""Checks what a frame declares about its camera and entities."""

import math
from collections.abc import Mapping

import numpy as np

from paintover.serving.calibration.layout import CheckResult, FoundPass
from paintover.serving.calibration.scene import BOXES, FIELD_OF_VIEW_DEG, FOCAL_PX, HEIGHT, WIDTH
from paintover.wire import messages as m
from paintover.wire.frame_reader import FrameReader

_FOCAL_TOLERANCE = 0.012
_POSITION_TOLERANCE_M = 0.02
_NO_CAMERA = CheckResult(faults=["camera is missing. Send it with the calibration frame."])


def _is_off(focal_px: float, wanted_px: float = FOCAL_PX) -> bool:
    return abs(focal_px / wanted_px - 1) > _FOCAL_TOLERANCE


def _degrees(focal_px: float, side_px: int = WIDTH) -> float:
    return math.degrees(2 * math.atan(side_px / 2 / focal_px))


def check_field_of_view(passes: Mapping[str, FoundPass], camera: m.CameraRecord | None) -> CheckResult:
    if camera is None:
        return _NO_CAMERA
    faults, spans = [], []
    for name, found in passes.items():
        fx, fy = FOCAL_PX * found.transform.zoom_x, FOCAL_PX * found.transform.zoom_y
        spans.append(_degrees(fx))
        if _is_off(fy, fx):
            faults.append(f"{name} is stretched by {fx / fy:.2f}. Give its camera the aspect ratio of its target.")
        elif _is_off(fx):
            vertical = not _is_off(fy, FOCAL_PX * HEIGHT / WIDTH)
            fix = "Convert the angle, which this camera takes as vertical." if vertical else "Set its camera's angle."
            faults.append(
                f"{name} spans {_degrees(fx):.1f} degrees from side to side, not {FIELD_OF_VIEW_DEG:g}. {fix}"
            )
    if camera.orthographic or _is_off(camera.fx) or _is_off(camera.fy):
        faults.append(
            f"camera declares {'an orthographic ' * camera.orthographic}fx {camera.fx:.1f} and fy {camera.fy:.1f}, "
            f"not {FOCAL_PX:.1f}. Set both to half the width over the tangent of half the horizontal angle."
        )
    if max(abs(camera.cx - WIDTH / 2), abs(camera.cy - HEIGHT / 2)) > 0.25:
        faults.append(f"camera declares cx {camera.cx:g} and cy {camera.cy:g}. Set them to half the width and height.")
    if not spans:
        return CheckResult(faults=[*faults, "No pass shows the scene, so the angle was not measured. Mend that first."])
    return CheckResult(f"The passes span {np.median(spans):.1f} degrees, as the camera declares.", faults)


def check_poses(header: m.Calibrate, conventions: m.Conventions) -> CheckResult:
    # Reading it as a frame with no pixels converts the poses, whatever is wrong with the images.
    records = header.model_dump(include={"index", "time_s", "camera", "entities", "origin"})
    bare = m.Capture(width=0, height=0, color=m.Image[m.ColorFormat](part=1, format="rgb8"), **records)
    frame = FrameReader(conventions).read(bare, [b"", b""])
    if frame.camera is None:
        return _NO_CAMERA
    # The columns are the camera's right, up and forward.
    axes, eye = frame.camera.world_from_camera[:3, :3] * (1, -1, 1), frame.camera.world_from_camera[:3, 3]
    faults, entities = [], {entity.id: entity for entity in frame.entities}
    if axes[1, 1] < 0.999:
        faults.append("camera is not level. Correct conventions.world_axes and camera_axes.")
    for box in BOXES:
        if (entity := entities.get(box.id)) is None:
            faults.append(f"Entity {box.id} has no record. List all four boxes.")
            continue
        centre = (entity.world_from_entity[:3, 3] - eye) @ axes
        size = np.abs(axes.T @ entity.world_from_entity[:3, :3]) @ entity.size_m
        if np.abs(centre - box.centre_m).max() > _POSITION_TOLERANCE_M:
            faults.append(
                f"Entity {box.id} is {centre.round(2).tolist()} m right, up and forward of the camera, not "
                f"{list(box.centre_m)}. Send its box's centre, and check conventions.unit_m and camera_axes."
            )
        elif np.abs(size - box.size_m).max() > _POSITION_TOLERANCE_M:
            faults.append(
                f"Entity {box.id} measures {size.round(2).tolist()} m, not {list(box.size_m)}. "
                "Send its full size, not half extents, along its own x, y and z."
            )
    return CheckResult("The camera is level, and each entity's record lies on its box.", faults[:2])
