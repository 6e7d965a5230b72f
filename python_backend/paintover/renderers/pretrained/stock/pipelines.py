"""diffusers' own pipelines around loaded parts, given what our renderers would give their models."""

from collections.abc import Sequence
from typing import Any

import diffusers
import numpy as np
import torch
from diffusers.models.attention_processor import AttnProcessor2_0
from diffusers.modular_pipelines.minimax_h3 import MiniMaxH3Blocks, MiniMaxH3VideoReference
from PIL import Image

from paintover.core.frame import Array, Frame
from paintover.renderers.pretrained import controls, prompts
from paintover.renderers.pretrained.h3.parts import H3Parts
from paintover.renderers.pretrained.h3.renderer import caption_for
from paintover.renderers.pretrained.image.parts import ImageParts
from paintover.renderers.pretrained.image.regions import RegionalAttention
from paintover.renderers.pretrained.renderer import Parts
from paintover.renderers.pretrained.wan.parts import WanParts
from paintover.styles.style import Style

LEAST_H3_FRAMES = 124


def _bytes(pictures: Array) -> list[Array]:
    return list((pictures * 255).round().astype(np.uint8))


def _attend_with(parts: ImageParts, processor: Any) -> None:
    for model in parts.attending():
        if model.attn_processors:
            model.set_attn_processor(processor)


def _image(parts: ImageParts, frames: Sequence[Frame], style: Style, settings: dict[str, Any]) -> list[Array]:
    models = {"vae": parts.vae, "unet": parts.denoiser, "controlnet": parts.controlnets["depth"]}
    for suffix, tokenizer, encoder in zip(("", "_2"), parts.tokenizers, parts.text_encoders, strict=False):
        models |= {f"tokenizer{suffix}": tokenizer, f"text_encoder{suffix}": encoder}
    if parts.xl:
        pipeline = diffusers.StableDiffusionXLControlNetInpaintPipeline(
            **models, scheduler=parts.sampler(), add_watermarker=False
        )
    else:
        pipeline = diffusers.StableDiffusionControlNetInpaintPipeline(
            **models, scheduler=parts.sampler(), safety_checker=None, feature_extractor=None,
            requires_safety_checker=False,
        )  # fmt: skip
    pipeline.set_progress_bar_config(disable=True)
    scale, pictures = controls.DepthScale(), []
    _attend_with(parts, AttnProcessor2_0())
    try:
        for frame in frames:
            control = Image.fromarray(controls.depth(frame, scale))
            pictures += _bytes(
                pipeline(
                    prompts.sentences(style.prompt), image=Image.fromarray(frame.color), strength=1.0,
                    mask_image=Image.new("L", frame.size, 255), control_image=control,
                    controlnet_conditioning_scale=parts.choice.control_scale, **settings,
                ).images
            )  # fmt: skip
    finally:
        _attend_with(parts, RegionalAttention())
    return pictures


def _wan(parts: WanParts, frames: Sequence[Frame], style: Style, settings: dict[str, Any]) -> list[Array]:
    kind = diffusers.WanPipeline if parts.reads_gbuffers else diffusers.WanVACEPipeline
    pipeline = kind(
        tokenizer=parts.tokenizer, text_encoder=parts.text_encoder, vae=parts.vae, transformer=parts.denoiser,
        scheduler=type(parts.scheduler).from_config(parts.scheduler.config),
    )  # fmt: skip
    pipeline.set_progress_bar_config(disable=True)
    guides = parts.guides(frames, style, controls.DepthScale())
    settings |= {"prompt": prompts.prose(style, prompts.cast_of(frames, style), {}), "num_frames": len(frames)}
    if not parts.reads_gbuffers:
        video = [Image.fromarray(guide) for guide in guides]
        return _bytes(pipeline(video=video, conditioning_scale=parts.choice.control_scale, **settings).frames[0])
    # diffusers has no pipeline for G-buffers. Its text-to-video one has them joined to its latents on their way in.
    buffers = parts.conditions(guides)["control"].to(parts.place.dtype)

    def join(_: Any, args: Any, named: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        return args, named | {"hidden_states": torch.cat([named["hidden_states"], buffers], dim=1)}

    noise = parts.noise((1, parts.denoiser.config.out_channels, *buffers.shape[2:]), settings["generator"])
    with parts.denoiser.register_forward_pre_hook(join, with_kwargs=True):
        return _bytes(pipeline(latents=noise, **settings).frames[0])


def _h3(parts: H3Parts, frames: Sequence[Frame], style: Style, settings: dict[str, Any]) -> list[Array]:
    blocks = MiniMaxH3Blocks().get_workflow("ref2va")
    blocks.sub_blocks.pop("decode.audio")
    # Only its settings are read, as no sound goes in or comes out.
    width = parts.denoiser.config.audio_in_channels
    audio_vae = diffusers.AutoencoderKLMiniMaxH3Audio(
        encoder_dim=4, latent_dim=2 * width, latent_channels=width, num_attention_heads=2, decoder_dim=128,
        latents_mean=[0.0] * width, latents_std=[1.0] * width,
    )  # fmt: skip
    pipeline = blocks.init_pipeline()
    pipeline.update_components(
        text_encoder=parts.text_encoder, tokenizer=parts.tokenizer, processor=parts.processor, vae=parts.vae,
        audio_vae=audio_vae.to(parts.place.device), transformer_ref=parts.denoiser, scheduler=parts.scheduler,
        audio_scheduler=parts.audio_scheduler, canvas_short_edge=min(frames[0].size),
        canvas_max_pixels=frames[0].color[..., 0].size,
    )  # fmt: skip
    pipeline.set_progress_bar_config(disable=True)
    del settings["guidance_scale"]
    settings["num_inference_steps"] += 1
    video = MiniMaxH3VideoReference(frames=np.stack([frame.color for frame in frames]))
    prompt = caption_for(frames, style)
    return _bytes(pipeline(prompt=prompt, references=[video], num_frames=len(frames), output="videos", **settings)[0])


@torch.no_grad()
def paint(parts: Parts, frames: Sequence[Frame], style: Style, seed: int) -> list[Array]:
    """Frames of a size that the model takes, and for a video model one window of them. The style gives the steps."""
    settings = {
        "width": frames[0].size[0], "height": frames[0].size[1], "num_inference_steps": style.steps,
        "guidance_scale": style.guidance, "generator": torch.Generator().manual_seed(seed), "output_type": "np",
    }  # fmt: skip
    family: Any = {"image": _image, "wan": _wan, "h3": _h3}[parts.choice.model.family]
    return list(family(parts, frames, style, settings))
