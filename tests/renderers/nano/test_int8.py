import copy
from dataclasses import replace

import numpy as np
import pytest
import torch
from helpers import paint
from paintover import Frame
from paintover.renderers.nano import backends
from paintover.renderers.nano.int8 import layers, painter, products
from paintover.renderers.nano.int8.calibration import calibration_planes
from paintover.renderers.nano.int8.quantising import Quantisation, quantised
from paintover.renderers.nano.renderer import NanoRenderer
from paintover.scoring.picture_metrics import psnr
from paintover.serving.bench import int8
from paintover.styles.style import Library
from torch.nn.functional import conv2d, interpolate

pytestmark = pytest.mark.skipif(not products.HAS_AVX2, reason="INT8 needs an x86 CPU with AVX2")


def packed(values, coding):
    """From C x H x W bytes."""
    image = layers.empty(*values.shape[1:], coding.zero_words)
    image.words[:] = coding.zero_words[:, None]
    grouped = np.ascontiguousarray(values.reshape(-1, 4, *values.shape[1:]).transpose(2, 0, 3, 1))
    image.words[1:-1, :, 1 : 1 + image.width] = grouped.view(np.int32)[..., 0]
    return image


@pytest.mark.parametrize(("side", "growth", "adds"), [(3, 1, False), (3, 1, True), (2, 0.5, False), (1, 2, True)])
def test_each_kind_of_layer_is_a_convolution_even_when_every_product_is_as_large_as_it_can_be(side, growth, adds):
    rng, size = np.random.default_rng(0), (6, 38)
    weight = torch.from_numpy(rng.normal(size=(32, 16, side, side)))
    weight[0], weight[1] = 1, -1
    source, skip = (
        rng.integers(0, 256, (c, *(int(g * s) for s in size)), np.uint8) for c, g in ((16, 1), (32, growth))
    )
    source[:, :3] = 255
    given, added = (Quantisation(np.full(c, 0.01), rng.integers(0, 99, c), np.zeros(c)) for c in (16, 32))
    values, skipped = (
        torch.from_numpy((x - c.zero[:, None, None]) * 0.01) for x, c in ((source, given), (skip, added))
    )
    expected = conv2d(values[None], weight, torch.ones(32).double(), 1 + (side == 2), int(side == 3))
    expected = interpolate(expected, scale_factor=max(growth, 1)) + adds * skipped
    coding = Quantisation.covering(expected)
    out = layers.empty(*expected.shape[2:], coding.zero_words)
    layer = quantised(weight, torch.ones(32), given, coding, added if adds else None)
    layers.run_layer(packed(source, given), layer, packed(skip, added), out, 0, min(size[0], out.height))
    nearest = np.round(expected[0].numpy() / coding.step[:, None, None] + coding.zero[:, None, None]).astype(np.uint8)
    ours, theirs = (x.words[..., : out.width + 2].copy().view(np.uint8) for x in (out, packed(nearest, coding)))
    apart = np.abs(ours.astype(int) - theirs)
    assert apart.max() <= 6 and apart.mean() < 1


def test_it_costs_under_half_a_decibel_in_any_look_and_keeps_to_floats_in_steps_and_plain_video(walk, monkeypatch):
    monkeypatch.setenv(backends.SETTING, "int8")
    floats, integers = NanoRenderer(backend="torch"), NanoRenderer()
    assert integers.backend == "int8", "it failed its check at start-up"
    frames, ink = walk[0][-2:], Library().get("ink")
    for name in ("neon", "ink"):
        theirs, ours = (paint(renderer, frames, name)[-1] for renderer in (floats, integers))
        assert psnr(theirs, walk[1].colors[name]) - psnr(ours, walk[1].colors[name]) < 0.5 and psnr(ours, theirs) > 42
    for frame, style in ((frames[0], replace(ink, steps=2)), (Frame(0, 0.0, frames[0].color[:99, :203].copy()), ink)):
        assert psnr(*(paint(renderer, [frame], style)[0] for renderer in (floats, integers))) > 40


def test_threads_change_nothing_and_broken_weights_show(nano, monkeypatch):
    planes, backend = [x[1].numpy() for x in calibration_planes()], backends.BACKENDS["int8"](nano.model.painter)
    alone = backend(*planes)
    monkeypatch.setattr(painter, "_CELLS_FOR_A_THREAD", 1)
    monkeypatch.setattr(torch, "get_num_threads", lambda: 3)
    assert all(map(np.array_equal, backend(*planes), alone)) and alone[2]
    with pytest.raises(ValueError, match="cannot take"):
        backend(planes[0][:, :32], *planes[1:])
    broken = copy.deepcopy(nano.model.painter)
    broken.head.bias[0] = torch.nan
    assert not backends.BACKENDS["int8"](broken)(*planes)[2]


def test_bench_gives_the_ratio_and_the_cost(walk, monkeypatch):
    monkeypatch.setenv(backends.SETTING, "plain")
    for name in ("_NETWORK_ROUNDS", "_PAINTING_ROUNDS"):
        monkeypatch.setattr(int8, name, 1)
    head, network, _, cost, _ = int8.compare_int8(walk[0][-1:], {0: walk[1].colors["village"]}, Library().get(None))
    theirs, ours, ratio = (float(word.rstrip("x")) for word in network.split()[-3:])
    assert head.split()[-2:] == ["plain", "int8"] and ratio == pytest.approx(theirs / ours, rel=0.1)
    assert abs(float(cost.split()[-2])) < 0.5
