import copy
from dataclasses import replace
from functools import partial

import diffusers
import numpy as np
import peft
import pytest
import tiny_models
import torch
from helpers import difference, paint, serving
from paintover import Client, PaintoverError
from paintover.renderers.gpu.placement import Placement
from paintover.renderers.pretrained import lora, weights
from paintover.renderers.pretrained.adapters import Adapters
from paintover.renderers.pretrained.choice import parse
from paintover.renderers.pretrained.loading import load_models, renderer_of
from paintover.renderers.pretrained.names import unet_name, wan_name
from paintover.renderers.pretrained.renderer import sample_frames
from paintover.renderers.stream import Stream
from paintover.styles.style import Library, Style
from safetensors.torch import load_file, save_file
from tiny_models import kohya, lora_factors

ALPHA, RANK = 3.0, 2
FRAME = sample_frames(tiny_models.SIZE, 1)
ENDINGS = {
    "wan": ("to_q", "to_out.0", "ffn.net.0.proj", "proj_in"),
    "image-xl": ("to_k", "to_out.0", "proj_in", "conv2", "samplers.0.conv", "time_emb_proj"),
}


def saved(path, tensors, **metadata):
    save_file({key: tensor.clone() for key, tensor in tensors.items()}, path, metadata or None)
    return path


def paired(factors, prefix, down="lora_A", up="lora_B", rename=str, scale=1.0):
    tensors = {f"{prefix}{rename(name)}.{down}.weight": pair[0] for name, pair in factors.items()}
    return tensors | {f"{prefix}{rename(name)}.{up}.weight": scale * pair[1] for name, pair in factors.items()}


def answer(renderer, path, strength=1.0):
    with renderer.locked(((renderer.lora(path), strength),) if path else ()):
        return renderer.models.probe()


def styled(path, name="wan", **fields):
    return Style("mine", "Moss.", steps=1, guidance=1.0, loras={name: path} if path else {}, **fields)


@pytest.mark.parametrize("name", ENDINGS)
def test_every_layout_of_one_lora_gives_what_peft_gives(name, tmp_path):
    renderer = tiny_models.renderer(name)
    bare, model = answer(renderer, None), copy.deepcopy(renderer.models.denoiser)
    factors, native = lora_factors(model, ENDINGS[name]), wan_name if name == "wan" else partial(unet_name, unet=model)
    own = next(iter(factors))
    config = peft.LoraConfig(r=RANK, lora_alpha=ALPHA, target_modules=list(factors), alpha_pattern={own: 7.0})
    adapted = peft.get_peft_model(model, config)
    peft.set_peft_model_state_dict(adapted, paired(factors, "base_model.model."))
    adapted.save_pretrained(tmp_path / "peft")
    models = copy.copy(renderer.models)
    models.denoiser = model
    with torch.no_grad():
        expected = models.probe()
    assert (expected - bare).norm() > 0.05 * bare.norm()

    component, kind = (
        ("transformer", diffusers.WanVACEPipeline) if name == "wan" else ("unet", diffusers.StableDiffusionXLPipeline)
    )
    kind.save_lora_weights(
        tmp_path / "diffusers",
        **{f"{component}_lora_layers": paired(factors, ""), f"{component}_lora_adapter_metadata": config.to_dict()},
    )
    factors[own] = factors[own][0], factors[own][1] * 7.0 / ALPHA
    alphas = {f"diffusion_model.{native(layer)}.alpha": torch.tensor(ALPHA) for layer in factors}
    files = {
        "kohya": kohya(factors, ALPHA),
        "musubi": kohya(factors, ALPHA, rename=native),
        "comfy": paired(factors, "diffusion_model.", "lora_down", "lora_up", native) | alphas,
        "no alpha": paired(factors, "diffusion_model.", rename=native, scale=ALPHA / RANK),
        "unsaved peft": paired(factors, "", "lora_A.default", "lora_B.default", scale=ALPHA / RANK),
    }
    paths = [tmp_path / "peft", tmp_path / "diffusers"]
    paths += [saved(tmp_path / f"{layout}.safetensors", tensors) for layout, tensors in files.items()]
    for path in paths:
        torch.testing.assert_close(answer(renderer, path), expected, atol=1e-4, rtol=1e-4, msg=path.name)
    beside = renderer_of(renderer.models, borrowed=True)
    assert torch.equal(answer(renderer, None), bare)
    torch.testing.assert_close(answer(beside, paths[0]), expected, atol=1e-4, rtol=1e-4)
    assert torch.equal(answer(beside, None), bare)


def test_a_text_encoders_lora_changes_the_words_for_its_style_alone(tmp_path):
    renderer = tiny_models.renderer("image")
    factors = lora_factors(renderer.models.text_encoders[0], ("v_proj", "fc2"), spread=3)
    path = saved(tmp_path / "words.safetensors", kohya(factors, 2.0, "lora_te_text_model_"))
    before, during, after = (paint(renderer, FRAME, styled(p, "image")) for p in (None, path, None))
    assert difference(before, during) > 0.3 and difference(before, after) == 0


def test_merging_in_bf16_and_back_leaves_the_weights_as_they_were():
    layer = torch.nn.Linear(8, 8).bfloat16().requires_grad_(False)
    original, address, adapters = layer.weight.clone(), layer.weight.data_ptr(), Adapters(merge=True)
    adapter = lora.Lora({layer: (torch.randn(2, 8), torch.randn(8, 2), 1.0)}, "a")
    for strength in (0.3, 1.7, 1.0):
        with adapters.applied(((adapter, strength),)):
            assert not torch.equal(layer.weight, original)
    with adapters.applied(()):
        assert torch.equal(layer.weight, original) and layer.weight.data_ptr() == address


def test_two_clients_with_different_loras_each_get_their_solo_run(tmp_path):
    renderer, frames = tiny_models.renderer("wan-stream", size="32x16"), sample_frames((32, 16), 24)
    for seed, name in enumerate(("a", "b")):
        factors = lora_factors(renderer.models.denoiser, ENDINGS["wan"], seed)
        saved(tmp_path / f"{name}.safetensors", kohya(factors, ALPHA))
        (tmp_path / f"{name}.toml").write_text(f'steps = 1\n[lora]\nwan = "{name}.safetensors"')
    library = Library(tmp_path)
    solo = [paint(renderer, frames, library.get(name)) for name in "ab"]
    with (
        serving(renderer, library=library) as address,
        Client(address, style="a") as a,
        Client(address, style="b") as b,
    ):
        replies = [[r.color for r in client.stream(chunk)] for chunk in (frames[:12], frames[12:]) for client in (a, b)]
    assert np.array_equal(replies[0] + replies[2], solo[0]) and np.array_equal(replies[1] + replies[3], solo[1])
    assert difference(*solo) > 1


def without(tensors, ending):
    return {key: tensor for key, tensor in tensors.items() if not key.endswith(ending)}


@pytest.mark.parametrize(
    ("change", "metadata", "message"),
    [
        (dict, {lora.BASE_KEY: "f" * 64}, "is for base ffff"),
        (dict, {lora.VERSION_KEY: "2"}, "Upgrade Paintover"),
        (lambda t: {k.replace("blocks_1", "blocks_31"): v for k, v in t.items()}, {}, "match nothing.*blocks_31"),
        (lambda t: {k: v.repeat(1, 2) if "down" in k else v for k, v in t.items()}, {}, r"\[2, 48\].*is \[24, 24\]"),
        (lambda t: without(t, "1_attn1_to_q.lora_up.weight"), {}, "exactly one pair"),
        (lambda t: t | {"lora_unet_blocks_0_attn1_to_q.dora_scale": torch.ones(1)}, {}, "not a plain LoRA's"),
        (lambda t: {k: v * torch.nan for k, v in t.items()}, {}, "NaN"),
        (lambda t: {}, {}, "is empty"),
    ],
)
def test_a_lora_that_does_not_fit_is_refused_and_the_old_style_stays(tmp_path, change, metadata, message):
    renderer = tiny_models.renderer("wan")
    tensors = kohya(lora_factors(renderer.models.denoiser, ("attn1.to_q",)), ALPHA)
    stream = Stream(renderer, old := styled(None))
    with pytest.raises(PaintoverError, match=message) as refusal:
        stream.set_style(styled(saved(tmp_path / "x.safetensors", change(tensors), **metadata)))
    assert refusal.value.code == "style" and stream.style is old and stream._session.stack == ()


def test_other_models_loras_and_other_files_are_refused(tmp_path):
    (tmp_path / "old.pt").write_bytes(b"\x80\x04 a pickle")
    for name, path, message in (
        ("wan", tiny_models.image().parent / "few_step.safetensors", "match nothing"),
        ("h3", tiny_models.image().parent / "few_step.safetensors", "match nothing"),
        ("image", tiny_models.h3().parent / "lora.safetensors", "match nothing"),
        ("wan", tmp_path / "old.pt", "pickles are never opened"),
        ("wan", tmp_path, "holds 0 .safetensors"),
    ):
        with pytest.raises(PaintoverError, match=message):
            Stream(tiny_models.renderer(name), styled(path, name))


def test_a_lora_is_read_again_when_its_file_changes(tmp_path):
    renderer, path = tiny_models.renderer("wan"), tmp_path / "x.safetensors"
    recorded = {lora.BASE_KEY: renderer.models.base_hash}
    pictures = []
    for rank in (1, 2):
        saved(path, kohya(lora_factors(renderer.models.denoiser, ENDINGS["wan"], rank=rank), ALPHA), **recorded)
        pictures.append(paint(renderer, FRAME, styled(path)))
    assert difference(*pictures) > 1
    assert difference(paint(renderer, FRAME, styled(path, strength=0.0)), paint(renderer, FRAME, styled(None))) == 0


def test_a_bases_hash_survives_sharding_and_halving_but_not_training(tmp_path):
    folder = tiny_models.wan() / "transformer"
    model = diffusers.WanVACETransformer3DModel.from_pretrained(folder)
    model.half().save_pretrained(tmp_path / "sharded", max_shard_size="40KB", variant="fp16")
    assert len(list((tmp_path / "sharded").glob("*.safetensors"))) > 1
    assert weights.fingerprint([tmp_path / "sharded"]) == weights.fingerprint([folder])
    model.blocks[1].attn1.to_q.weight.data += 0.01
    model.save_pretrained(tmp_path / "tuned")
    assert weights.fingerprint([tmp_path / "tuned"]) != weights.fingerprint([folder])


def test_a_borrowed_model_is_never_written(tmp_path):
    models = load_models(parse(tiny_models.spec("image")), Placement(torch.device("cpu")))
    ours = paint(renderer_of(models, borrowed=True), FRAME, style := replace(styled(None), steps=2))
    on_disk = load_file(tiny_models.image() / "unet" / "diffusion_pytorch_model.safetensors")
    assert all(torch.equal(tensor, on_disk[key]) for key, tensor in models.denoiser.state_dict().items())
    assert difference(ours, paint(tiny_models.renderer("image"), FRAME, style)) < 0.02
