import numpy as np
import pytest
from paintover.clips.cuts import STREAMING, WHOLE_VIDEO


@pytest.mark.parametrize(
    ("levels", "streaming", "whole_video"),
    [
        ([0] * 5 + [100] * 5, [5], [5]),
        ([0] * 5 + [15] * 5, [], [5]),
        ([0] * 5 + [100] + [0] * 5, [5, 6], []),
        ([0, 30, 60, 90], [1, 2, 3], []),
    ],
    ids=["cut", "slight cut", "flash", "fade"],
)
def test_looking_ahead_tells_a_cut_from_a_flash_or_a_fade(levels, streaming, whole_video):
    for detector, expected in ((STREAMING, streaming), (WHOLE_VIDEO, whole_video)):
        thumbnails = [detector.thumbnail(np.full((36, 64, 3), level, np.uint8)) for level in levels]
        assert [n for n in range(len(levels)) if detector.starts_shot(thumbnails, n)] == expected
