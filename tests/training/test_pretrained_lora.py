"""The real diffusers classes at a tiny size."""

from dataclasses import replace

import diffusers
import numpy as np
import pytest
import tiny_models
import torch
from helpers import difference, paint
from paintover import PaintoverError, read_clip
from paintover.cli import train as command
from paintover.renderers.choice import parse
from paintover.renderers.fast.placement import Placement
from paintover.renderers.pretrained.loading import load_parts
from paintover.renderers.registry import load_renderer
from paintover.renderers.styles import read_style
from paintover.training.lora.choice import objective_for
from paintover.training.lora.objective import Sample
from paintover.training.lora.pool import Pool
from paintover.training.lora.run import Run
from paired import clip, train

FRAMES, STEPS = {"image": 1, "wan": 13, "h3": 22}, {"image": 80, "wan": 60, "h3": 80}


@pytest.fixture
def watched(monkeypatch):
    """The objective and the pool of the run, and its loss on fixed noise before the first step."""
    seen, train_as_usual, step_as_usual = {}, Run.train, Pool.batches

    def batches(pool, *arguments):
        seen["before"] = loss_of(seen["objective"], pool)
        return step_as_usual(pool, *arguments)

    monkeypatch.setattr(command, "objective_for", lambda spec: seen.setdefault("objective", objective_for(spec)))
    monkeypatch.setattr(
        Run, "train", lambda run, pool, *rest: seen.update(pool=pool) or train_as_usual(run, pool, *rest)
    )
    monkeypatch.setattr(Pool, "batches", batches)
    return seen


@torch.no_grad()
def loss_of(objective, pool):
    draws = (Sample(pool.entries(n)[0].read(), np.random.default_rng([99, n])) for n in range(8))
    return float(np.mean([objective.loss([sample]) for sample in draws]))


@pytest.mark.parametrize("name", ["image", "wan", "h3"])
def test_a_tiny_model_overfits_one_clip_leaves_its_base_alone_and_reloads(name, tmp_path, watched):
    spec, source = tiny_models.spec(name), clip(tmp_path / "clip", FRAMES[name])
    train(source, tmp_path / "style", spec, {"checkpointing": False}, steps=STEPS[name], batch=1, rank=16, rate=2e-2)
    objective, fresh = watched["objective"], load_parts(parse(spec), Placement(torch.device("cpu")))
    print(name, watched["before"], loss_of(objective, watched["pool"]))
    assert loss_of(objective, watched["pool"]) < watched["before"]

    trained = {
        k.replace(".base_layer", ""): v for k, v in objective.parts.denoiser.state_dict().items() if ".lora_" not in k
    }
    torch.testing.assert_close(trained, dict(fresh.denoiser.state_dict()), atol=0, rtol=0)

    with torch.no_grad():
        learned, untuned = objective.parts.probe(), fresh.probe()
        fresh.denoiser.load_lora_adapter(
            tmp_path / "style" / name, prefix=objective.prefix, weight_name="pytorch_lora_weights.safetensors"
        )
        torch.testing.assert_close(fresh.probe(), learned, atol=1e-5, rtol=0)
    assert (learned - untuned).abs().mean() > 0.05

    style, frames = replace(read_style(tmp_path / "style"), steps=2, guidance=1), list(read_clip(source))[:4]
    with objective.previewing() as renderer:
        previewed, bare = (paint(renderer, frames, look) for look in (style, replace(style, loras={})))
    assert difference(paint(load_renderer(spec), frames, style), previewed) < 0.1 < 1 < difference(bare, previewed)


def test_stock_pipelines_load_the_folder(tmp_path):
    """These runs also cover XL, bf16, gradient checkpointing, accumulation, and a preview in the middle."""
    source, unseen = clip(tmp_path / "clip", 26), clip(tmp_path / "unseen", 13, seed=1)
    (tmp_path / "style").mkdir()
    (tmp_path / "style" / "style.toml").write_text("steps = 1\nguidance = 1.0")
    for name, kind, folder, options in (
        ("image-xl", diffusers.StableDiffusionXLPipeline, tiny_models.image(True), {"precision": "bf16"}),
        ("wan", diffusers.WanVACEPipeline, tiny_models.wan(), {}),
    ):
        conduct = {"micro_batch": 1, "preview_every": 1, "previews": int(name == "wan")}
        train(
            source,
            tmp_path / "style",
            tiny_models.spec(name),
            conduct,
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
    entries = [entry for bucket in watched["pool"]._entries.values() for entry in bucket]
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
    with torch.no_grad(), served.working(((served.own_lora, 1.0),)):
        torch.testing.assert_close(watched.pop("objective").parts.probe(), served.parts.probe(), atol=1e-4, rtol=0)
    with pytest.raises(PaintoverError, match="Give --rank 2 or more"):
        train(source, tmp_path / "other", spec, steps=1, batch=1, rank=1)
