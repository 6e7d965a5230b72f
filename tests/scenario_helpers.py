"""Small scenarios, levels and recordings for tests."""

from dataclasses import replace

import numpy as np
from helpers import open_stage
from paintover.clips.clip import Clip
from paintover.clips.manifest import TARGET, Origin
from paintover.clips.scenarios.scenario_file import read_scenario_file
from paintover.clips.scenarios.site import Polyline
from paintover.clips.scenarios.timeline import timeline
from paintover.clips.writer import ClipWriter
from paintover.core.frame import Class
from paintover.recording.planning import RecordOptions, jobs_of
from paintover.recording.recorder import record_jobs
from paintover.sandbox.level import Builder
from paintover.sandbox.level_catalog import survey_level


def scenario_file(folder, text, name="scenario.toml"):
    (path := folder / name).write_text(text, "utf-8")
    return path


def walled_site():
    """A floor 40 m square, split along x = 0 by a wall with one doorway at z = 10, and a sealed room."""
    b = Builder()
    b.box((0, -1, 0), (40, 1, 40), Class.GROUND)
    b.box((0, 0, -5.75), (1, 3, 28.5), Class.WALL)
    b.box((0, 0, 15.75), (1, 3, 8.5), Class.WALL)
    b.box((15, 0, -15), (6, 3, 6), Class.WALL)
    markers = {"west": (-10, 0, -5), "east": (10, 0, -5), "vault": (15, 0, -15), "cloud": (0, 25, 0)}
    lane = Polyline(np.array([(-15.0, 0.4, -15), (-5, 0.4, -15), (-5, 0.4, 15), (-15, 0.4, 15)]), closed=True)
    site = survey_level(b.build("walled", 30, [], []))
    return replace(site, markers={k: np.array(v, float) for k, v in markers.items()}, splines={"lane": lane})


def compiled(folder, text, site, clip=0):
    return list(timeline(read_scenario_file(scenario_file(folder, text)).clip(clip), site, clip))


def recorded(folder, text, name="clip", **options):
    open_stage().__exit__()
    record_jobs(jobs_of(scenario_file(folder, text), RecordOptions(folder / name, **options)))
    return folder / name


def rewritten(clip, folder, frames=None, targets=None, **origin):
    """A copy of a clip with other frames or targets."""
    folder.mkdir()
    fields = {key: getattr(clip.manifest, key) for key in Origin.model_fields} | origin
    with ClipWriter(folder, Origin(**fields), {0}) as writer:
        for frame, target in zip(frames or clip.frames(), targets or clip.pictures(TARGET), strict=True):
            writer.add(frame, target)
        writer.finish("")
    return Clip(folder)
