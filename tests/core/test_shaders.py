import pytest
import torch
from paintover.core.shaders.pixels import bordered, repeat_edges
from paintover.core.shaders.simd_runner import SimdRunner
from paintover.core.shaders.torch_runner import TorchRunner


def shader(px):
    word = px.read("rgb")
    quad = px.gather("table", word & 63, 4)
    [chosen] = px.when(word & 1 > 0, lambda: [quad[3] + px.read_cell("cells", 0, 1, 1)], [quad[0]])
    px.write("out", chosen * px.uniform("gain") + px.read_cell("cells", 0, 0, 0), 1)
    px.write("copy", word)


def images_for(factor, size=(32, 16)):
    random = torch.Generator().manual_seed(factor)
    cells = bordered(1, (32 // factor, 16 // factor), 1, torch.float32, torch.device("cpu"))
    repeat_edges(cells.copy_(torch.rand(cells.shape, generator=random)), 1)
    rgb = torch.randint(256, (16, 32, 3), generator=random, dtype=torch.uint8)
    outputs = {"out": torch.zeros(2, *size[::-1]), "copy": torch.zeros_like(rgb)}
    return {"rgb": rgb, "table": torch.rand(67, generator=random), "cells": cells} | outputs


@pytest.mark.parametrize("factor", [1, 2, 4, 8])
def test_a_compiled_shader_gives_what_torch_does(factor):
    ours, theirs = images_for(factor), images_for(factor)
    SimdRunner()(shader, (32, 16), ours, {"gain": 3.0}, factor)
    TorchRunner()(shader, (32, 16), theirs, {"gain": 3.0}, factor)
    torch.testing.assert_close(ours["out"], theirs["out"])
    assert ours["out"][1].min() > 0 and ours["copy"].equal(ours["rgb"]) and theirs["copy"].equal(ours["rgb"])


@pytest.mark.parametrize(("size", "out_size"), [((24, 16), (32, 16)), ((32, 16), (32, 15)), ((32, 16), (16, 16))])
def test_nothing_is_written_beyond_an_image(size, out_size):
    with pytest.raises(ValueError, match="cannot shade"):
        SimdRunner()(shader, size, images_for(1, out_size), {"gain": 3.0})
