"""Students of nano, and of the real diffusers classes at a tiny size."""

import json
import shutil
from dataclasses import replace
from functools import cache

import cv2
import denoisers
import numpy as np
import pytest
import tiny_models
import torch
from helpers import difference, paint
from paintover import PaintoverError, read_clip, write_clip
from paintover.cli.main import app
from paintover.clips import manifest as mf
from paintover.history.keyframes import History
from paintover.renderers.pretrained.image.renderer import ImageSession
from paintover.renderers.pretrained.names import wan_name
from paintover.renderers.registry import load_renderer
from paintover.renderers.stream import Stream
from paintover.styles.style import find_style, read_style
from paintover.training import launch as command
from paintover.training.distilling import comparison, pretrained
from paintover.training.distilling import nano as nano_student
from paintover.training.distilling.registry import student_for
from paintover.training.distilling.wan import WanStudent
from paintover.training.nano.lora_file import lora_config, lora_stamp, save_halves
from paintover.training.previews import labelled
from safetensors.torch import load_file, save_file
from training_helpers import clip, lora_in

SIZE, LOSS = (32, 16), cache(pretrained.PerceptualLoss)


class PixelDistance:
    """In place of ResNet-50, which takes longer to load than a student does to learn."""

    def distances(self, truth, *pictures):
        return [float(difference(truth, picture)) for picture in pictures]


@pytest.fixture(autouse=True)
def made(monkeypatch):
    """The run's student."""
    students = []
    monkeypatch.setattr(comparison, "Perceptual", PixelDistance)
    monkeypatch.setattr(pretrained, "PerceptualLoss", LOSS)
    monkeypatch.setattr(command, "student_for", lambda *given: students.append(student_for(*given)) or students[-1])
    return students


def distill(source, output, **options):
    flags = [f"--{key.replace('_', '-')}" + ("" if value is True else f"={value}") for key, value in options.items()]
    app(["distill", str(source), "-o", str(output), "--batch=1", *flags], standalone_mode=False)
    return json.loads(found[0].read_text()) if (found := list(output.glob("training/*/results.json"))) else None


def grey(folder):
    """Makes a clip one that was recorded without a finished view or a caption."""
    fields = json.loads((folder / mf.MANIFEST).read_text())
    for name in (mf.TARGET, mf.CAPTION):
        (folder / name).unlink(), fields["hashes"].pop(name, None)
    (folder / mf.MANIFEST).write_text(json.dumps(fields))
    return folder


def teacher_in(folder, name, tensors, words):
    folder.mkdir()
    save_file(tensors, folder / "look.safetensors")
    (folder / "style.toml").write_text(
        f'prompt = "Moss."\nstrength = 0.7\n{words}\n[lora]\n{name} = "look.safetensors"'
    )
    return folder


def test_a_tiny_wan_streams_nearer_its_teacher_than_it_did_undistilled(tmp_path, monkeypatch):
    """The causal backbone is the teacher's own, so the undistilled model is the teacher in one step."""
    offline = denoisers.spec("wan", base := tmp_path / "base").replace("64x32", "32x16")
    backbone = load_file(next(base.glob("transformer/*.safetensors")))
    save_file(
        {wan_name(k): v for k, v in backbone.items() if "vace" not in k}, causal := tmp_path / "causal.safetensors"
    )
    spec, wan = f"wan:{base},size=32x16,device=cpu,codec=none,causal={causal}", load_renderer(offline)
    look = tiny_models.kohya(tiny_models.lora_factors(wan.models.denoiser, ("attn2.to_out.0", "net.2"), spread=1), 2.0)
    teacher = teacher_in(tmp_path / "teacher", "wan", look, 'steps = 5\nguidance = 3.0\nnegative = "Grey."')
    source, unseen = grey(clip(tmp_path / "clip", 12, size=SIZE)), clip(tmp_path / "unseen", 12, size=SIZE, seed=5)
    teacher_solution, solve = [], WanStudent.teacher_solution
    monkeypatch.setattr(
        WanStudent, "teacher_solution", lambda *given: teacher_solution.append(solve(*given)) or teacher_solution[-1]
    )
    results = distill(
        source, tmp_path / "student", renderer=spec, style=teacher, student_steps=1, steps=9, rate=1e-2, rank=16,
        validation=unseen, preview_every=99, no_gradient_checkpointing=True,
    )  # fmt: skip
    assert results["student"]["distance_to_teacher"] < 0.9 * results["undistilled"]["distance_to_teacher"]

    # The teacher's first chunk is what wan itself samples from that noise, and the folder is all that a stream needs.
    frames, style = list(read_clip(unseen)), read_style(teacher)
    session, denoised = wan.open_session(0), []
    monkeypatch.setattr(
        session, "_denoise", lambda *a, usual=session._denoise: denoised.append(usual(*a)) or denoised[0]
    )
    session.set_style(style)
    with wan.locked(session.stack):
        session.paint_chunk(frames[:1] * 9, History())
    torch.testing.assert_close(teacher_solution[-2], denoised[0], atol=1e-3, rtol=0)
    previewed = np.hsplit(cv2.imread(str(next(tmp_path.rglob("step-*.png"))))[..., ::-1], 4)[2]
    shutil.rmtree(teacher), shutil.rmtree(tmp_path / "student" / "training")
    stream = Stream(load_renderer(spec.replace("wan:", "wan-stream:")), find_style(str(tmp_path / "student")))
    *_, last = stream.paint_all(frames)
    assert difference(labelled(last.color, "student"), previewed) < 0.05 and not stream.take_notices()


def image_teacher(folder, models):
    look = tiny_models.kohya(tiny_models.lora_factors(models.denoiser, ("to_k", "proj_in")), 2.0)
    look |= tiny_models.kohya(tiny_models.lora_factors(models.text_encoders[0], ("fc2",)), 2.0, "lora_te_")
    return teacher_in(folder, "image", look, "steps = 5\nguidance = 2.0")


def test_an_image_student_starts_as_its_teachers_style_and_paints_over_its_own_paint(tmp_path, made, monkeypatch):
    served, source, asked = tiny_models.renderer("image"), clip(tmp_path / "clip", 2), []
    teacher, frames = image_teacher(tmp_path / "teacher", served.models), list(read_clip(source))
    monkeypatch.setattr(ImageSession, "_output", noted(ImageSession._output, asked))
    options = {"renderer": tiny_models.spec("image"), "style": teacher, "steps": 1, "rate": 1e-9, "rank": 1}
    distill(source, tmp_path / "student", precision="bf16", **options)
    assert [bool(given[1].held.any()) for _, given in asked[:3]] == [False, False, True]
    assert any(v[:, 2:].any() for k, v in lora_in(tmp_path / "student").items() if "conv1.lora_B" in k)
    styles = read_style(tmp_path / "student"), made[0].undistilled, replace(made[0].undistilled, loras={})
    fresh, undistilled, bare = (paint(served, frames[:1], style) for style in styles)
    assert difference(fresh, undistilled) < 0.05 and difference(fresh, bare) > 1
    with made[0].previewing() as renderer:
        assert difference(next(made[0].teacher_stream(renderer).paint_all(frames[:1])).color, undistilled) > 1
    # What it takes for the clean latents is what the sampler does.
    step_inputs, sampler = asked[0][1][1], served.models.sampler()
    sampler.set_timesteps(1)
    denoised = sampler.step(step_inputs.noise.flip(2), step_inputs.timestep, step_inputs.noisy).denoised
    torch.testing.assert_close(made[0].clean_of(step_inputs, step_inputs.noise.flip(2)), denoised, atol=1e-3, rtol=1e-3)


def noted(function, calls):
    return lambda *given: calls.append((function.__name__, given)) or function(*given)


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return grey(clip(tmp_path_factory.mktemp("grey") / "clip", 3, size=(48, 32)))


def nano_teacher(folder, renderer):
    """It has a texture of its own, a LoRA that reddens the light, and a reference."""
    (lora := folder / "nano").mkdir(parents=True)
    lora_config(1, {"tint": 1}).save_pretrained(str(lora))
    factors = {"A": torch.full((1, 32, 1, 1), 0.1), "B": torch.tensor([0.5, 0, -0.2]).view(3, 1, 1, 1)}
    factors = {f"base_model.model.tint.lora_{name}.weight": factor for name, factor in factors.items()}
    save_halves(factors, lora / "adapter_model.safetensors", lora_stamp(renderer.weights_hash))
    cv2.imwrite(str(folder / "concept.png"), np.random.default_rng(0).integers(0, 255, (64, 64, 3), np.uint8))
    (folder / "style.toml").write_text(
        'strength = 0.6\nreference = "concept.png"\n[materials]\nground = "concept.png"\n[lora]\nnano = "nano"'
    )
    return folder


def test_nano_learns_features_and_then_outputs_keeps_the_whole_look_and_resumes(small, tmp_path, monkeypatch, nano):
    served, frames, calls = nano, list(read_clip(small)), []
    for name in ("feature_loss", "output_loss"):
        monkeypatch.setattr(nano_student, name, noted(getattr(nano_student, name), calls))
    monkeypatch.setattr(nano_student.NanoStudent, "renderer", served)
    teacher = nano_teacher(tmp_path / "teacher", served)
    options = {"style": teacher, "steps": 3, "rate": 1e-6, "preview_every": 99}
    distill(small, tmp_path / "whole", **options)
    assert [name for name, _ in calls] == ["output_loss", "feature_loss", "output_loss", "output_loss"]
    assert not torch.equal(*(prediction.light for prediction in calls[0][1]))

    # At so low a rate it is still the teacher's look, which must have come through whole.
    stream, taught = Stream(served, read_style(tmp_path / "whole")), read_style(teacher)
    assert stream.style.steps == 1 and stream.style.reference.parent.name == "whole" and not stream.take_notices()
    painted = [p.color for p in stream.paint_all(frames)]
    assert difference(painted, paint(served, frames, taught)) < 0.5
    assert difference(painted, paint(served, frames, replace(taught, loras={}))) > 2
    assert served.merged_model(stream.style).look.materials["ground"].path.is_relative_to(tmp_path / "whole")

    distill(small, tmp_path / "paused", pause_after=0.001, **options)
    for change, said in (({"style": "ink"}, "another teacher"), ({"student_steps": 2}, "student steps 1, not 2")):
        with pytest.raises(PaintoverError, match=said):
            distill(small, tmp_path / "paused", **options | change)
    distill(small, tmp_path / "paused", **options)
    torch.testing.assert_close(lora_in(tmp_path / "paused"), lora_in(tmp_path / "whole"), atol=0, rtol=0)
    distill(small, tmp_path / "paused", steps=1, student_steps=3, restart=True)
    assert (style := read_style(tmp_path / "paused")).steps == 3 and style.reference is None
    (teacher := tmp_path / "teacher.toml").write_text('[lora]\nnano = "whole/nano"')
    with pytest.raises(PaintoverError, match="holds the teacher's LoRA"):
        distill(small, tmp_path / "whole", style=teacher, force=True)


def test_a_nano_student_uses_a_target_only_if_it_shows_the_teachers_look(tmp_path, monkeypatch, nano):
    monkeypatch.setattr(nano_student.NanoStudent, "renderer", nano)
    frames = list(read_clip(other := clip(tmp_path / "other", 1, size=(48, 32))))
    own = tmp_path / "own"
    write_clip(own, zip(frames, paint(nano, frames, find_style("village")), strict=True), fps=24)
    module, calls = nano_student._StudentLossModule, []
    monkeypatch.setattr(module, "picture_loss", noted(module.picture_loss, calls))
    for source, used in ((other, False), (own, True)):
        distill(source, tmp_path / f"of-{source.name}", steps=2, preview_every=99)
        assert any(light.requires_grad for _, (*_, light) in calls) == used


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"renderer": "h3"}, "licence"),
        ({"renderer": "wan-14b"}, "1.3B"),
        ({"renderer": "wan-gbuffer"}, "could not stream"),
        ({"renderer": "image,few_step=none"}, "Leave out few_step=none"),
        ({"renderer": "nanno"}, "Did you mean 'nano'"),
        ({"renderer": "wan"}, "No clip is left"),
        ({"style": "dessert"}, "Did you mean 'desert'"),
        ({}, "not a nano student's run"),
    ],
)
def test_what_cannot_be_distilled_is_refused_before_any_model_loads(small, tmp_path, options, said):
    if not options:
        (tmp_path / "style.toml").write_text('extends = "ink"')
    with pytest.raises(PaintoverError, match=said):
        distill(small, tmp_path, **options)
