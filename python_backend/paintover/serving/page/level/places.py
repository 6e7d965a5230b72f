"""The places that a visitor can go to: saved views and fly-throughs, and the level's own cameras and markers."""

import math

import numpy as np

from paintover.core.errors import PaintoverError
from paintover.core.text_files import quoted
from paintover.levels.scene import SceneCamera
from paintover.levels.spawn import marker_pose
from paintover.levels.views import DEFAULT_FOV_Y_DEG, Key, NamedView, ViewsFile
from paintover.serving.page.level.commands import camera_options
from paintover.serving.page.level.messages import GoTo, ListedView, PlaceRequest, Places, RenameView, SaveView, SeenFrom
from paintover.serving.page.level.visit import Visit
from paintover.serving.settings import OpenedLevel

MAX_LISTED = 500


class PlaceList:
    """`problem` says why the file of views could not be read when it was last listed."""

    def __init__(self, level: OpenedLevel, visit: Visit) -> None:
        self._level, self._visit, self.file = level, visit, ViewsFile(level.path)
        self._scale, self._up = level.scale or 1.0, level.up or "y"
        self.problem: str | None = None

    def listed(self) -> Places:
        scene, saved, self.problem = self._visit.scene, {}, None
        try:
            saved = self.file.all()
        except PaintoverError as error:
            self.problem = str(error)
        places = [
            self._place("saved", name, view.keys[-1].time_s - view.keys[0].time_s)
            if isinstance(view, NamedView)
            else ListedView(kind="saved", name=name, problem=str(view))
            for name, view in saved.items()
        ]
        for name, camera in list(scene.cameras.items())[:MAX_LISTED]:
            # `render` would take the saved view of that name.
            hidden = ListedView(kind="camera", name=name, duration_s=camera.duration_s)
            places.append(hidden if name in saved else self._place("camera", name, camera.duration_s))
        markers = [name for name in scene.markers if name not in scene.cameras]
        places += [ListedView(kind="marker", name=name) for name in markers[:MAX_LISTED]]
        return Places(places=places, unlisted=len(saved) + len(scene.cameras) + len(markers) - len(places))

    def handle(self, request: PlaceRequest, seen_from: SeenFrom | None) -> None:
        if isinstance(request, GoTo):
            self._visit.show(self._camera(request))
        elif isinstance(request, SaveView):
            view = self._recorded() if request.recording else self._still(seen_from)
            self.file.save(self._free(request.name), view, replace=request.replace)
            if request.recording:
                self._visit.recording = None
        elif isinstance(request, RenameView):
            self.file.rename(request.name, self._free(request.new_name), replace=request.replace)
        else:
            self.file.delete(request.name)

    def _place(self, kind: str, name: str, duration_s: float) -> ListedView:
        options = camera_options(self._level.path, name, moves=duration_s > 0)
        return ListedView.model_validate({"kind": kind, "name": name, "duration_s": duration_s, "options": options})

    def _free(self, name: str) -> str:
        if name in self._visit.scene.cameras:
            raise PaintoverError(f"The level has a camera named {quoted(name)}. Choose another name.")
        return name

    def _camera(self, request: GoTo) -> SceneCamera:
        scene, name = self._visit.scene, request.name
        if request.kind == "saved":
            return self.file.get(name).camera(name, self._scale, self._up)
        if request.kind == "camera" and name in scene.cameras:
            return scene.cameras[name]
        if request.kind == "marker" and name in scene.markers:
            pose = marker_pose(scene, name)
            return SceneCamera(name, lambda _: pose, fov_y=math.radians(DEFAULT_FOV_Y_DEG))
        raise PaintoverError(f"The level no longer has a {request.kind} {quoted(name)}. Choose one from the list.")

    def _view(self, keys: list[Key], fov_y_deg: float) -> NamedView:
        return NamedView(scale=self._scale, up=self._up, fov_y_deg=round(min(max(fov_y_deg, 1), 170), 4), keys=keys)

    def _still(self, seen_from: SeenFrom | None) -> NamedView:
        if seen_from is None:
            raise PaintoverError("There is no picture yet. Wait for the first frame.")
        if seen_from.fov_y_deg is None:
            raise PaintoverError("An orthographic view cannot be saved. Render its camera by name, or move first.")
        return self._view([Key.of(np.array(seen_from.world_from_camera))], seen_from.fov_y_deg)

    def _recorded(self) -> NamedView:
        self._visit.stop_recording()
        if (recording := self._visit.recording) is None:
            raise PaintoverError("No movement has been recorded. Press Record, move, and press it again.")
        return self._view(recording.keys, recording.fov_y_deg)
