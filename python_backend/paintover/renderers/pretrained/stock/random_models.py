"""Models of the published sizes with random weights, so that a card can be timed before anything is downloaded.

The text encoders are small dummies with the real output widths: a prompt is encoded once, not for each frame.
"""

from collections.abc import Callable
from typing import Any

import diffusers
import torch
from transformers import CLIPTextModel, CLIPTextModelWithProjection

from paintover.renderers.gpu.placement import Placement, explaining_memory
from paintover.renderers.pretrained import architectures, dummy_encoders
from paintover.renderers.pretrained.choice import Choice
from paintover.renderers.pretrained.h3 import models as h3
from paintover.renderers.pretrained.h3.vision import Processor
from paintover.renderers.pretrained.image import models as image
from paintover.renderers.pretrained.renderer import ModelSet
from paintover.renderers.pretrained.wan import models as wan
from paintover.renderers.pretrained.wan.tiny_codec import TinyAutoencoder


def _made(make: Callable[[], Any], device: torch.device, dtype: torch.dtype) -> Any:
    """Built where it will live and at its precision, since the largest would not fit otherwise."""
    usual = torch.get_default_dtype()
    torch.set_default_dtype(dtype)
    try:
        with device:
            model = make()
    finally:
        torch.set_default_dtype(usual)
    for name, module in model.named_modules():
        if name.rpartition(".")[2] in (getattr(model, "_keep_in_fp32_modules", None) or ()):
            module.float()
    return model.eval().requires_grad_(False)


def _image(choice: Choice, place: Placement, make: Callable[..., Any]) -> ModelSet:
    encoders = [(CLIPTextModel, 768), *([(CLIPTextModelWithProjection, 1280)] if choice.name == "image-xl" else [])]
    return image.ImageModels(
        choice=choice,
        place=place,
        denoiser=make(lambda: image.bare_denoiser(choice, None)),
        vae=make(lambda: diffusers.AutoencoderKL(**architectures.IMAGE_VAE)),
        scheduler=diffusers.LCMScheduler(**architectures.IMAGE_SCHEDULE),
        controlnets={"depth": make(lambda: diffusers.ControlNetModel(**architectures.CONTROLNETS[choice.name]))},
        tokenizers=[dummy_encoders.tokenizer(77) for _ in encoders],
        text_encoders=[make(lambda pair=pair: dummy_encoders.clip(*pair)) for pair in encoders],
    )


def _wan(choice: Choice, place: Placement, make: Callable[..., Any]) -> ModelSet:
    denoiser = make(lambda: wan.bare_denoiser(choice, None))
    return wan.WanModels(
        choice=choice,
        place=place,
        denoiser=denoiser,
        vae=make(diffusers.AutoencoderKLWan, wan.vae_dtype(choice, place)),
        scheduler=diffusers.UniPCMultistepScheduler(**architectures.WAN_SCHEDULE),
        tokenizer=dummy_encoders.tokenizer(wan.TEXT_TOKENS),
        text_encoder=make(lambda: dummy_encoders.umt5(denoiser.config.text_dim)),
        tiny=make(TinyAutoencoder) if "codec" in choice.sources else None,
    )


def _h3(choice: Choice, place: Placement, make: Callable[..., Any]) -> ModelSet:
    denoiser, tokenizer = make(lambda: h3.bare_denoiser(choice, None)), dummy_encoders.tokenizer(1 << 16)
    vision = {"size": {"shortest_edge": 1 << 12, "longest_edge": 1 << 24}}
    return h3.H3Models(
        choice=choice,
        place=place,
        denoiser=denoiser,
        vae=make(diffusers.AutoencoderKLMiniMaxH3, torch.float32),
        scheduler=diffusers.MiniMaxH3Scheduler(shift=12.0),
        audio_scheduler=diffusers.MiniMaxH3Scheduler(shift=3.0),
        tokenizer=tokenizer,
        text_encoder=make(lambda: dummy_encoders.qwen(denoiser.config.text_dim)),
        processor=Processor({"image_processor": vision, "video_processor": vision}, tokenizer),
    )


def random_models(choice: Choice, place: Placement) -> ModelSet:
    def make(build: Callable[[], Any], dtype: torch.dtype = place.dtype) -> Any:
        return _made(build, torch.device("cpu") if place.offload else place.device, dtype)

    torch.manual_seed(0)
    with explaining_memory(choice):
        return {"image": _image, "wan": _wan, "h3": _h3}[choice.model.family](choice, place, make)
