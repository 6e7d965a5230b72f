"""The loaders against the published checkpoints' key names and shapes, at full size on the meta device.

DiffSynth-Studio recognises a published file by an MD5 of its sorted key names and shapes, so its tables are a record of
those. Each digest below is from one of these files:

A: modelscope/DiffSynth-Studio at fed7b18f, diffsynth/configs/model_configs.py (the recipe is in core/loader/file.py)
B: modelscope/DiffSynth-Studio at 9534a781, diffsynth/configs/model_config.py
C: ShandaAI/AlayaRenderer at 0ab3439d, game_editing/diffsynth/configs/model_configs.py
"""

import hashlib
import re
from functools import cache, partial
from pathlib import Path

import diffusers
import pytest
import tiny_models
import torch
from paintover.renderers.pretrained import architectures, lora
from paintover.renderers.pretrained.catalog import MODELS
from paintover.renderers.pretrained.choice import parse
from paintover.renderers.pretrained.h3.models import H3Models
from paintover.renderers.pretrained.loading import meta_denoiser
from paintover.renderers.pretrained.names import unet_name, wan_name
from paintover.renderers.pretrained.wan.checkpoints import fill_backbone
from paintover.renderers.pretrained.wan.tiny_codec import TinyAutoencoder

meta = partial(torch.empty, device="meta")


def digest(tensors):
    lines = [line for key, x in tensors.items() for line in (key, f"{key}:{'_'.join(map(str, x.shape))}")]
    return hashlib.md5(",".join(sorted(lines)).encode()).hexdigest()


@cache
def denoiser(name):
    return meta_denoiser(parse(f"{name}:absent/so-published"))


@cache
def on_meta(kind, **config):
    with torch.device("meta"):
        return kind(**config)


def renamed(model, rename):
    return {rename(key): tensor for key, tensor in model.state_dict().items()}


@pytest.mark.parametrize(
    ("name", "rename", "published"),
    [
        ("image", str, "025a4b86a84829399d89f613e580757b"),  # A: stable-diffusion-v1-5, unet/
        ("image-xl", str, "142b114f67f5ab3a6d83fb5788f12ded"),  # A: stable-diffusion-xl-base-1.0, unet/
        ("wan", wan_name, "a61453409b67cd3246cf0c3bebad47ba"),  # A: VACE-Wan2.1-1.3B-Preview
        ("wan-14b", wan_name, "7a513e1f257a861512b1afd387a8ecd9"),  # A: Wan2.1-VACE-14B
        ("wan-gbuffer", wan_name, "a87823c16fa5119ca6ef32cefc0be86d"),  # C: Wan2.1-T2V-1.3B with 5 G-buffers
    ],
)
def test_each_denoiser_has_the_published_keys_and_shapes(name, rename, published):
    assert digest(renamed(denoiser(name), rename)) == published


def test_the_image_autoencoder_has_the_published_keys_and_shapes():
    vae = on_meta(diffusers.AutoencoderKL, **architectures.IMAGE_VAE)
    assert digest(vae.state_dict()) == "13115dd45a6e1c39860f91ab073b8a78"  # A: stable-diffusion-xl-base-1.0, vae/


def test_the_controlnet_has_the_published_keys_and_shapes_under_its_original_names():
    """It is the U-Net's first half, so this also checks the names that kohya's SDXL LoRAs use."""
    net = on_meta(diffusers.ControlNetModel, **architectures.CONTROLNETS["image"])
    hint = ["conv_in", *(f"blocks.{n}" for n in range(6)), "conv_out"]

    def original(key):
        key = re.sub(r"^controlnet_down_blocks\.(\d+)", r"zero_convs.\1.0", unet_name(key, net))
        key = re.sub(r"^controlnet_cond_embedding\.(.*)\.", lambda m: f"input_hint_block.{2 * hint.index(m[1])}.", key)
        return "control_model." + key.replace("controlnet_mid_block", "middle_block_out.0")

    assert digest(renamed(net, original)) == "091b0e30e77c76626b3ba62acdf95343"  # B: sd_controlnet


def test_original_unet_names_are_those_that_diffusers_converts_from():
    from diffusers.loaders.single_file_utils import convert_ldm_unet_checkpoint

    unet = denoiser("image-xl")
    state = unet.state_dict(keep_vars=True)
    original = {f"model.diffusion_model.{unet_name(key, unet)}": tensor for key, tensor in state.items()}
    converted = convert_ldm_unet_checkpoint(original, dict(unet.config))
    assert converted.keys() == state.keys() and all(converted[key] is state[key] for key in state)


def test_self_forcings_checkpoint_fits_vaces_backbone():
    """guandeh17/Self-Forcing at 33593df3: inference.py reads `generator_ema`, and utils/wan_wrapper.py holds the
    weights as `model`, loaded from Wan2.1-T2V-1.3B."""
    backbone = {key: x for key, x in renamed(denoiser("wan"), wan_name).items() if not key.startswith("vace_")}
    assert digest(backbone) == "9269f8db9040a9d860eaca435be61814"  # A: Wan2.1-T2V-1.3B
    fill_backbone(denoiser("wan"), {"generator_ema": {f"model.{k}": x for k, x in backbone.items()}}, Path("dmd.pt"))


def test_the_small_codec_has_taew2_1s_keys_and_shapes():
    """The digest is of TAEHV(None).state_dict(), from taehv.py in madebyollin/taehv at 1f14a568, which loads
    taew2_1 strictly."""
    assert digest(on_meta(TinyAutoencoder).state_dict()) == "8acf012de304d8d21436012bb3cb90d9"


def test_h3s_transformer_has_the_published_keys_and_shapes():
    """The names are from scripts/convert_minimax_h3_to_diffusers.py in huggingface/diffusers at 58eb52c0."""
    names = {
        r"^proj_in": "video_patch_proj", r"^audio_proj_in": "audio_patch_proj", "context_embedder": "condition_proj",
        "linear_1": "proj_in", "linear_2": "proj_out", r"^norm_out\.norm": "final_layer.norm",
        r"^norm_out": "final_layer.adaln_proj", r"^proj_out": "final_layer.video_out",
        r"^audio_proj_out": "final_layer.audio_out", r"(transformer|refiner)_blocks": "blocks",
        r"norm_([qk])": r"\1_norm", r"to_out\.0": "out_proj", r"ff\.net\.0\.proj": "mlp.fc1", r"ff\.net\.2": "mlp.fc2",
        "to_q": "qkv_proj",
    }  # fmt: skip
    original = {"rope.inv_freq": denoiser("h3").rope.inv_freq}
    for key, tensor in denoiser("h3").state_dict().items():
        for pattern, name in names.items():
            key = re.sub(pattern, name, key)
        if not re.search("to_[kv]", key):
            original[key] = meta(3 * len(tensor), tensor.shape[1]) if "qkv" in key else tensor
    assert digest(original) == "db0197b6919425a5c7102c54e73affc1"  # A: MiniMax-H3, FL2VA/transformer


def test_anygamerenderers_lora_fits_h3():
    """weights/README.md in AlayaLab/AnyGameRenderer at 1aa94b1e gives the layers, rank, alpha, count and size."""
    model = denoiser("h3")
    tensors = tiny_models.musubi_h3(model.config, 128, 128.0, meta)
    assert len(tensors) == 600 and round(4 * sum(x.numel() for x in tensors.values()) / 1e9, 1) == 2.4
    factors = lora.matched(H3Models.convert_lora(None, tensors), lora.layers_of(model, str), {})
    assert len(factors) == 50 * 6 and {scale for *_, scale in factors.values()} == {1.0}


@pytest.mark.parametrize("name", ["image", "image-xl"])
def test_a_lora_in_the_layout_of_the_lcm_recipe_fits(name):
    """The layers and layout that examples/consistency_distillation/train_lcm_distill_lora_sd_wds.py writes, in
    huggingface/diffusers at 58eb52c0. No record of the published files was found, so they count as unverified."""
    endings = ("to_q", "to_k", "to_v", "to_out.0", "proj_in", "proj_out", "ff.net.0.proj", "ff.net.2", "conv1", "conv2")
    endings += ("conv_shortcut", "samplers.0.conv", "time_emb_proj")
    shapes = {key: layer.weight.shape for key, layer in denoiser(name).named_modules() if key.endswith(endings)}
    pairs = {key: (meta(64, *shape[1:]), meta(shape[0], 64, *[1] * len(shape[2:]))) for key, shape in shapes.items()}
    assert len(lora.matched(tiny_models.kohya(pairs, 8.0), lora.layers_of(denoiser(name), str), {})) == len(pairs) > 270
    assert "few-step LoRA" in MODELS[name].unverified


@pytest.mark.parametrize("name", ["wan", "wan-14b", "wan-gbuffer", "h3"])
def test_the_memory_estimates_cover_the_weights(name):
    weights_gb = 2 * sum(weight.numel() for weight in denoiser(name).parameters()) / 1e9
    assert 0.8 * MODELS[name].weights_gb < weights_gb < MODELS[name].weights_gb
