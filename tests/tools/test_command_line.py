import numpy as np
import pytest
from helpers import open_stage
from paintover.clips.clip import Clip
from paintover.clips.demo_clip import demo_frames
from paintover.core.errors import PaintoverError
from typer.testing import CliRunner

from tools.__main__ import COMMANDS, command_line
from tools.recipes import demo_clip


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_loads_and_explains_itself(name):
    result = CliRunner().invoke(command_line(), [*name.split(), "--help"])
    assert result.exit_code == 0 and f"{name} [OPTIONS]" in result.output


def test_the_recipe_makes_the_shipped_demo_clip_and_spares_other_folders(tmp_path):
    open_stage().__exit__()
    result = CliRunner().invoke(command_line(), ["recipe", "demo-clip", "-o", str(tmp_path / "clip"), "--frames", "1"])
    assert result.exit_code == 0
    made, shipped = next(Clip(tmp_path / "clip").frames()), next(demo_frames())
    np.testing.assert_allclose(made.camera.world_from_camera, shipped.camera.world_from_camera, atol=1e-4)
    assert np.mean(made.classes == shipped.classes) > 0.99
    with pytest.raises(PaintoverError, match="is not a clip"):
        demo_clip.main(tmp_path)
