"""Tokenizers and text encoders with the real ones' interfaces and output widths, for models with random weights."""

import string
from typing import Any

from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import (
    CLIPTextConfig,
    PreTrainedTokenizerFast,
    Qwen3VLConfig,
    Qwen3VLForConditionalGeneration,
    UMT5Config,
    UMT5EncoderModel,
)

_SPECIAL = ["<pad>", "<unk>", "<|vision_start|>", "<|vision_end|>", "<|image_pad|>", "<|video_pad|>", "</s>"]
_PIECES = [*string.ascii_letters, *string.digits, *string.punctuation]
_VOCABULARY = [*_SPECIAL, *_PIECES, *(f"##{piece}" for piece in _PIECES)]
_VOCABULARY += [f"##{a}{b}" for a in string.ascii_lowercase for b in string.ascii_lowercase]
_END = _SPECIAL.index("</s>")


def tokenizer(length: int) -> Any:
    """It spells words out, two letters to a token."""
    core = Tokenizer(models.WordPiece({piece: n for n, piece in enumerate(_VOCABULARY)}, unk_token="<unk>"))
    core.pre_tokenizer = pre_tokenizers.Whitespace()
    core.post_processor = processors.TemplateProcessing(single="$A </s>", special_tokens=[("</s>", _END)])
    return PreTrainedTokenizerFast(tokenizer_object=core, pad_token="<pad>", eos_token="</s>", model_max_length=length)


def clip(kind: Any, width: int) -> Any:
    return kind(
        CLIPTextConfig(
            vocab_size=len(_VOCABULARY), hidden_size=width, projection_dim=width, intermediate_size=16,
            num_hidden_layers=2, num_attention_heads=2, bos_token_id=0, pad_token_id=0, eos_token_id=_END,
        )
    )  # fmt: skip


def umt5(width: int) -> Any:
    return UMT5EncoderModel(
        UMT5Config(vocab_size=len(_VOCABULARY), d_model=width, d_kv=8, d_ff=16, num_layers=1, num_heads=2)
    )


def qwen(width: int) -> Any:
    """H3 reads the 50th layer, so it must have more."""
    text = {
        "vocab_size": len(_VOCABULARY), "hidden_size": width, "intermediate_size": 8, "num_hidden_layers": 51,
        "num_attention_heads": 1, "num_key_value_heads": 1, "head_dim": 8,
        "rope_parameters": {"rope_type": "default", "rope_theta": 1e4, "mrope_section": [2, 1, 1]},
    }  # fmt: skip
    vision = {
        "depth": 1, "hidden_size": 16, "intermediate_size": 16, "num_heads": 2, "out_hidden_size": width,
        "num_position_embeddings": 16, "deepstack_visual_indexes": [0],
    }  # fmt: skip
    marks = ("vision_start_token_id", "vision_end_token_id", "image_token_id", "video_token_id")
    ids = {name: number for number, name in enumerate(marks, start=2)}
    return Qwen3VLForConditionalGeneration(Qwen3VLConfig(text_config=text, vision_config=vision, **ids))
