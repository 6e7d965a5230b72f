"""The light network and its control branch, with the shipped weights, on small ray-cast scenes."""

from itertools import pairwise

import numpy as np
import pytest
import torch
from paintover.core.camera import look_at
from paintover.core.frame import Camera, Entity, Frame
from paintover.core.shaders.simd_runner import SimdRunner
from paintover.recording.importing.shapes import RayCastImage
from paintover.renderers.nano import weights
from paintover.renderers.nano.conditions import CONDITIONS, IS_SKY, UP, Conditioner
from paintover.renderers.nano.control_branch import SNOW, TIMED, WEATHERED, WET, ControlBranch, instruction_tokens
from paintover.renderers.nano.light_network import BAND, GRIME, OCCLUSION, SKY, TINT, WEAR, LightNetwork
from paintover.renderers.nano.renderer import BASE
from torch.utils.flop_counter import FlopCounterMode

SIZE = (256, 144)
CRATE = [((0, 0.75, 5), (1.5, 1.5, 1.5))]
ROOM = [((0, 1.5, 8), (9, 3, 0.2)), ((0, 3, 3), (9, 0.2, 12)), *(((x, 1.5, 3), (0.2, 3, 12)) for x in (-3, 3))]


def loaded(module, name):
    module.load_state_dict(weights.read(BASE.with_name(name))[0])
    return module.requires_grad_(False)


@pytest.fixture(scope="module")
def network():
    return loaded(LightNetwork(), weights.BASE_FILE)


def conditions_of(boxes, grey):
    """A level camera, 1.6 m up. At 4.25 m, where the crate's front is, the floor is in row 118 and a metre is 42."""
    camera = Camera(180, 180, 128, 50, look_at(np.array((0, 1.6, 0)), np.array((0, 1.6, 1))))
    canvas = RayCastImage(camera, SIZE)
    for number, (centre, size) in enumerate(boxes, 1):
        pose = np.eye(4)
        pose[:3, 3] = centre
        canvas.draw(Entity(number, "prop", "red", pose, size), "box")
    frame = Frame(0, 0.0, np.full((*SIZE[::-1], 3), grey, np.uint8), canvas.depth_m, camera=camera)
    return Conditioner(SimdRunner())(frame).planes[None].clone()


@pytest.fixture(scope="module")
def yard():
    return conditions_of(CRATE, 180)


@pytest.fixture(scope="module")
def room():
    return conditions_of(ROOM, 100)


def history_of(light):
    return torch.cat([light, torch.ones_like(light[:, :1])], dim=1)


def test_the_masks_lie_along_a_crates_edges_and_foot(network, yard):
    light = network(yard, None)[0][0]
    face, edge, foot, ground = (light[:, *at] for at in ((72, 128), (72, 97), (116, 128), (135, 20)))
    assert edge[WEAR] > 0.5 and foot[GRIME] > 0.5 and foot[BAND] > 0.6 and foot[OCCLUSION] < face[OCCLUSION] - 0.15
    assert max(face[WEAR:].max(), ground[WEAR:].max()) < 0.15 and ground[OCCLUSION] > 0.95
    assert ground[SKY] > 0.8 > face[SKY] > 0.5 and not light[TINT].any()


def test_a_room_has_little_sky_light(network, room):
    assert network(room, None)[0][0, SKY].mean() < 0.15


def test_a_still_camera_settles_on_its_own_light_from_any_history(network, yard):
    fresh, features = network(yard, None)
    assert torch.equal(network(yard, torch.zeros_like(history_of(fresh)))[0], fresh)
    assert torch.equal(network(yard, history_of(fresh))[0], fresh)
    light, errors = torch.rand_like(fresh), []
    for _ in range(60):
        errors.append((light - fresh).abs().max())
        light = network.steadied(fresh, features, history_of(light))
    assert all(later < earlier for earlier, later in pairwise(errors)) and errors[1] > 0.7 and errors[-1] < 0.05


def test_remembered_sky_light_spreads_into_what_has_just_come_into_view(network, yard):
    fresh, features = network(yard, None)
    history = history_of(fresh)
    history[:, SKY] -= 0.3
    history[..., 240:] = 0
    kept = (fresh - network.steadied(fresh, features, history))[0, SKY, 130]
    assert kept[239] > 0.2 and abs(kept[240] - kept[239]) < 0.03


def test_instructions_reach_the_open_air_and_only_their_own_planes(network, yard, room):
    branch = loaded(ControlBranch(), weights.CONTROL_FILE)

    def on_the_floor(conditions, **told):
        light, features = network(conditions, None)
        planes = branch(features, light, conditions, torch.tensor([instruction_tokens(told)]))[0]
        return planes[:, (conditions[0, UP] > 0.9) & (conditions[0, IS_SKY] == 0)].mean(dim=1)

    assert not on_the_floor(yard).any() and not on_the_floor(yard, time="dusk")[WEATHERED:].any()
    outside, inside = (on_the_floor(place, time="night", weather="snow") for place in (yard, room))
    assert outside[:WET].min() > 0.8 and outside[WET] == 0 and 0.3 < inside[TIMED] < 0.75 and inside[SNOW] < 0.1
    outside, inside = (on_the_floor(place, weather="rain") for place in (yard, room))
    assert outside[WET] > 0.8 and inside[WET] < 0.1 and outside[TIMED] == outside[SNOW] == 0


def test_a_720p_frame_keeps_to_its_multiply_adds():
    with torch.device("meta"), FlopCounterMode(display=False) as counter:
        conditions = torch.zeros(1, CONDITIONS, 192, 320)
        light, features = LightNetwork()(conditions, torch.zeros(1, 10, 192, 320))
        base = counter.get_total_flops()
        ControlBranch()(features, light, conditions, torch.zeros(1, 2, dtype=torch.long))
    assert 0 < base / 2 <= 250e6 and 0 < (counter.get_total_flops() - base) / 2 <= 25e6
