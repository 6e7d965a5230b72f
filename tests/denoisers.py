"""Tiny bases that already do what a pretrained one does with noise: they hand it on, from input to output.

A model of random weights scrambles its input, and a LoRA, which leaves the first and last layers alone, could never
undo that. The video models here are the usual tiny ones with those two layers set as each other's inverse.
"""

import shutil

import diffusers
import tiny_models
import torch


def _quietened(model, *endings):
    for name, weight in model.named_parameters():
        if name.rpartition(".")[0].endswith(endings):
            weight *= 0.1


def _image(folder):
    """Its first step is from pure noise, and asks for the clean picture, so it has no noise to hand on."""
    from_noise = {"prediction_type": "v_prediction", "rescale_betas_zero_snr": True, "timestep_spacing": "trailing"}
    unet = diffusers.UNet2DConditionModel.from_pretrained(folder / "unet")
    _quietened(unet, "conv_in")
    # Each of the four outputs is the difference of two channels, so that any picture is within reach.
    unet.conv_out.weight.zero_()
    unet.conv_out.weight[..., 1, 1] = torch.kron(torch.eye(4), torch.tensor([[1.0, -1.0]]))
    unet.conv_out.bias.zero_()
    return {
        "unet": unet,
        "scheduler": diffusers.DDIMScheduler.from_pretrained(folder / "scheduler", clip_sample=False, **from_noise),
        "vae": diffusers.AutoencoderKL.from_pretrained(folder / "vae", scaling_factor=3.0),
    }


def _wan(folder):
    config = diffusers.WanVACETransformer3DModel.load_config(folder / "transformer")
    model = diffusers.WanVACETransformer3DModel.from_config(
        config | {"attention_head_dim": 48, "ffn_dim": 96, "num_layers": 1, "vace_layers": [0]}
    )
    across, spare = torch.nn.init.orthogonal_(torch.empty(96, 96)).split([64, 32], dim=1)
    across = across.contiguous()
    model.vace_blocks[0].proj_out.weight[:] = 3 * spare @ spare.T  # The control arrives beside the noise.
    model.patch_embedding.weight[:] = across.view(96, 16, 1, 2, 2)
    model.proj_out.weight[:] = across.T.reshape(16, 4, 96).transpose(0, 1).flatten(0, 1)
    model.blocks[0].scale_shift_table[0, [2, 5]] = 1
    _quietened(model, "to_out.0", "ffn.net.2", "time_embedder.linear_2")
    return {"transformer": model}


def _h3(folder):
    model = diffusers.MiniMaxH3Transformer3DModel.from_pretrained(folder / "transformer_ref")
    torch.nn.init.orthogonal_(model.proj_in.weight)
    model.proj_out.weight[:] = -model.proj_in.weight.T
    _quietened(model, "to_out.0", "ff.net.2", "norm_out.linear")
    for block in model.transformer_blocks:
        block.adaln_proj.linear.bias += 0.5
    # At its first scale, this autoencoder's latents are all the noise of its own sampling.
    vae = diffusers.AutoencoderKLMiniMaxH3.from_pretrained(folder / "vae")
    vae.quant_conv.weight[:4] *= 5
    vae.quant_conv.bias[4:] = -20
    return {"transformer_ref": model, "vae": vae}


@torch.no_grad()
def spec(name, folder):
    """What follows --renderer, for a base that is saved in `folder`."""
    usual = {"image": tiny_models.image(False), "wan": tiny_models.wan(), "h3": tiny_models.h3()}[name]
    shutil.copytree(usual, folder)
    torch.manual_seed(0)
    for part, model in {"image": _image, "wan": _wan, "h3": _h3}[name](usual).items():
        model.save_pretrained(folder / part)
    plain = {"image": {"few_step": "none"}, "wan": {}, "h3": {"lora": "none"}}[name]
    return tiny_models.spec(name, **plain).replace(f":{usual},", f":{folder},")
