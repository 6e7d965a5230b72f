"""The real diffusers classes at a tiny size."""

from dataclasses import replace
from itertools import islice
from types import SimpleNamespace

import denoisers
import diffusers
import pytest
import tiny_models
import torch
from paintover import PaintoverError, read_clip
from paintover.history.keyframes import History
from paintover.renderers.gpu.placement import Placement
from paintover.renderers.pretrained import lora
from paintover.renderers.pretrained.choice import parse
from paintover.renderers.pretrained.loading import load_models
from paintover.renderers.registry import load_renderer
from paintover.styles.style import Style, read_style
from paintover.training import launch as command
from paintover.training.objective import Sample
from paintover.training.registry import objective_for
from paintover.training.run import TrainingRun
from torch.nn.functional import mse_loss
from training_helpers import clip, train

FRAMES = {"image": 1, "wan": 13, "h3": 22}
STEPS = {"image": 40, "wan": 45, "h3": 30}


@pytest.fixture
def watched(monkeypatch):
    """The objective and the sampler of the run."""
    seen, train_as_usual = {}, TrainingRun.train
    monkeypatch.setattr(command, "objective_for", lambda spec: seen.setdefault("objective", objective_for(spec)))
    monkeypatch.setattr(
        TrainingRun,
        "train",
        lambda run, sampler, *rest: seen.update(sampler=sampler) or train_as_usual(run, sampler, *rest),
    )
    return seen


def served_latents(renderer, frames, style, monkeypatch):
    """What the renderer's own sampler makes of one whole window."""
    session, made = renderer.open_session(0), []
    denoise = session._denoise
    monkeypatch.setattr(session, "_denoise", lambda *given: made.append(denoise(*given)) or made[0])
    session.set_style(style)
    list(session.paint(frames, History()))
    return made[0]


@pytest.mark.parametrize("name", ["image", "wan", "h3"])
def test_a_tiny_model_overfits_one_clip_leaves_its_base_alone_and_reloads(name, tmp_path, watched, monkeypatch):
    spec, source = denoisers.spec(name, tmp_path / "base"), clip(tmp_path / "clip", FRAMES[name])
    served, frames, drawn = load_renderer(spec), list(read_clip(source)), {}
    noise, sampling = served.models.noise, {"steps": 1, "guidance": 1}
    monkeypatch.setattr(
        served.models, "noise", lambda shape, rng: drawn.setdefault(tuple(shape), noise(shape, rng)).clone()
    )
    untuned = served_latents(served, frames, Style("base", **sampling), monkeypatch)
    # Learning a clip from every noise at every time takes thousands of steps. It is learned from the noise that
    # serving draws, at the first step, where a wrong sign, time or condition would still spoil what is served.
    kind, last = type(objective_for(spec)), SimpleNamespace(random=lambda: 1.0, integers=lambda end: end - 1)
    monkeypatch.setattr(kind, "examples", lambda *given, usual=kind.examples: islice(usual(*given), 1))
    monkeypatch.setattr(Sample, "rng", property(lambda _: last, lambda *_: None), raising=False)
    monkeypatch.setattr(Sample, "noise", lambda _, shape: drawn.get(tuple(shape), drawn.get((1, *shape))).view(*shape))
    run_options = {"checkpointing": False, "preview_every": 999}
    train(source, tmp_path / "style", spec, run_options, rank=24, rate=2e-2, steps=STEPS[name], batch=1)
    objective, clean = watched["objective"], watched["sampler"].entries(0)[0].read()["clean"]
    style = replace(read_style(tmp_path / "style"), **sampling)
    tuned = served_latents(served, frames, style, monkeypatch)
    assert mse_loss(tuned, clean) < 0.25 * mse_loss(untuned, clean)

    fresh, state = load_models(parse(spec), Placement(torch.device("cpu"))), objective.models.denoiser.state_dict()
    base = {key.replace(".base_layer", ""): value for key, value in state.items() if ".lora_" not in key}
    torch.testing.assert_close(base, dict(fresh.denoiser.state_dict()), atol=0, rtol=0)

    fresh.denoiser.load_lora_adapter(tmp_path / "style" / name, prefix=objective.prefix, weight_name=lora.FILES[0])
    with torch.no_grad():
        learned = objective.models.probe()
        torch.testing.assert_close(fresh.probe(), learned, atol=1e-5, rtol=0)
        with objective.previewing() as previewer, previewer.locked(previewer.stack(style)):
            torch.testing.assert_close(objective.models.probe(), learned, atol=1e-4, rtol=0)
    monkeypatch.undo()
    with served.locked(served.stack(style)):
        torch.testing.assert_close(served.models.probe(), learned, atol=1e-3, rtol=0)


def test_stock_pipelines_load_the_folder(tmp_path):
    """These runs also cover XL, bf16, gradient checkpointing, accumulation, and a preview in the middle."""
    source, unseen = clip(tmp_path / "clip", 26), clip(tmp_path / "unseen", 13, seed=1)
    (tmp_path / "style").mkdir()
    (tmp_path / "style" / "style.toml").write_text("steps = 1\nguidance = 1.0")
    for name, kind, folder, options in (
        ("image-xl", diffusers.StableDiffusionXLPipeline, tiny_models.image(True), {"precision": "bf16"}),
        ("wan", diffusers.WanVACEPipeline, tiny_models.wan(), {}),
    ):
        run_options = {"micro_batch": 1, "preview_every": 1, "previews": int(name == "wan")}
        train(
            source,
            tmp_path / "style",
            tiny_models.spec(name),
            run_options,
            {"validation": unseen},
            steps=2,
            batch=2,
            rank=2,
            **options,
        )
        pipeline = kind.from_pretrained(folder)
        pipeline.load_lora_weights(tmp_path / "style" / name, weight_name="pytorch_lora_weights.safetensors")
        denoiser = pipeline.unet if name == "image-xl" else pipeline.transformer
        assert (
            all(weight.any() for key, weight in denoiser.named_parameters() if "lora_A" in key) and denoiser.peft_config
        )
    assert set(read_style(tmp_path / "style").loras) == {"image-xl", "wan"}
    assert len(list((tmp_path / "style" / "training" / "wan" / "previews").iterdir())) == 4


def test_wan_learns_each_way_in_which_serving_begins_a_window(tmp_path, watched):
    train(clip(tmp_path / "clip", 26), tmp_path / "style", tiny_models.spec("wan"), steps=1, batch=1, rank=1)
    entries = [entry for bucket in watched["sampler"]._entries.values() for entry in bucket]
    # The share of each latent frame that is to be generated.
    masks = sorted([round(float(m), 1) for m in e.read()["control"][0, 32:].mean(dim=(0, 2, 3))] for e in entries)
    assert masks[:2] == [[0, 0, 0, 1, 1]] * 2, masks
    assert masks[3:] == [[1, 1, 1, 1]] * 2


def test_a_gbuffer_model_from_the_bare_base_learns_to_read_its_new_channels(tmp_path):
    spec = tiny_models.spec("wan-gbuffer", gbuffer="none")
    lora = train(clip(tmp_path / "clip", 13), tmp_path / "style", spec, steps=1, batch=1, rank=2)
    assert lora["transformer.patch_embedding.lora_B.weight"].any()
    assert load_renderer(spec).stack(read_style(tmp_path / "style"))


def test_h3_starts_from_its_own_lora(tmp_path, watched):
    spec, source = tiny_models.spec("h3"), clip(tmp_path / "clip", 22)
    train(source, tmp_path / "style", spec, steps=1, batch=1, rank=3, rate=1e-9)
    served = load_renderer(spec)
    with torch.no_grad(), served.locked(((served.own_lora, 1.0),)):
        torch.testing.assert_close(watched.pop("objective").models.probe(), served.models.probe(), atol=1e-4, rtol=0)
    with pytest.raises(PaintoverError, match="Give --rank 2 or more"):
        train(source, tmp_path / "other", spec, steps=1, batch=1, rank=1)
