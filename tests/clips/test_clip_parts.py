import cv2
import numpy as np
from helpers import noise_frame
from paintover import write_clip
from paintover.clips.clip import Clip
from paintover.levels.part_colors import color_of


def test_a_clip_keeps_parts_as_they_come_go_and_are_renamed(tmp_path):
    parts = np.full((24, 40), 300, np.uint16)
    walls, doors = (("", *[name] * 300) for name in ("Wall", "Door"))
    names = [(), walls, walls, (), doors]
    frames = [noise_frame(n, parts=parts if each else None, part_names=each) for n, each in enumerate(names)]
    write_clip(tmp_path / "clip", [(frame, frame.color) for frame in frames], fps=24)
    back = list(Clip(tmp_path / "clip").frames())
    assert [frame.part_names for frame in back] == names
    np.testing.assert_equal([frame.parts for frame in back], [frame.parts for frame in frames])
    sheet = cv2.imread(str(tmp_path / "clip" / "sheet.png"))[..., ::-1]
    assert (sheet == color_of("Door")).all(axis=2).sum() > 10_000
