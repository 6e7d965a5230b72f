"""DETR runs with its real weights. SAM3 and OWLv2 run as their real classes at a tiny size, loaded from a folder."""

import numpy as np
import pytest
import torch
import transformers
from paintover import Entity, PaintoverError
from paintover.clips.manifest import Subject
from paintover.clips.tracking.matching import iou
from paintover.clips.visibility import entity_visibility
from paintover.core.camera import look_at
from paintover.core.proxies import SIZES_M
from paintover.sandbox.generate import town
from paintover.sandbox.shapes import rotation
from paintover.sandbox.simulation import perspective
from paintover.sandbox.stage import Shot
from paintover.scoring.detection.registry import load_detector

SUBJECTS = [
    Subject(name="a", kind="character", color="red", shape="capsule"),
    Subject(name="b", kind="vehicle", color="blue", shape="box", description="a very long description " * 20),
]
TINY = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}


def test_detr_finds_a_car_where_it_is(stage):
    level, pose = town(2004), np.eye(4)
    at = level.roads[0][0] + (0, 0.75, -4)
    pose[:3, :3], pose[:3, 3] = rotation(0.8), at
    camera = perspective((480, 272), 60, look_at(at + np.array((0.5, 0.6, 9)), at))
    shot = Shot(camera, (480, 272), [Entity(1, "vehicle", "blue", pose, SIZES_M["vehicle"])])
    stage.load(level)
    found = load_detector("facebook/detr-resnet-50")(SUBJECTS).detect(
        stage.finished(shot, ["village"]).colors["village"]
    )
    (seen,) = entity_visibility(stage.blockout(shot))
    assert len(found) == 1 and iou(np.array([seen.box]), np.array([found[0].box])) > 0.6 and found[0].color is None


def tokenizer(length):
    letters = [letter + end for letter in "abcdefghijklmnopqrstuvwxyz" for end in ("", "</w>")]
    vocab = {token: n for n, token in enumerate(["!", *letters, "<|startoftext|>", "<|endoftext|>"])}
    return transformers.CLIPTokenizer(vocab=vocab, merges=[], model_max_length=length)


def tiny_owl(folder):
    text, vision = {"vocab_size": 64, "max_position_embeddings": 16}, {"image_size": 64, "patch_size": 16}
    layers = TINY | {"num_hidden_layers": 1}
    config = transformers.Owlv2Config(text_config=layers | text, vision_config=layers | vision, projection_dim=32)
    model = transformers.Owlv2ForObjectDetection(config)
    for layer in (model.box_head.dense2, model.class_head.logit_scale, model.class_head.logit_shift):
        torch.nn.init.zeros_(layer.weight), torch.nn.init.zeros_(layer.bias)
    images = transformers.Owlv2ImageProcessorPil(size={"height": 64, "width": 64})
    transformers.Owlv2Processor(images, tokenizer(16)).save_pretrained(folder)
    model.save_pretrained(folder)


def tiny_sam(folder):
    vit = {
        "num_hidden_layers": 1,
        "image_size": 56,
        "window_size": 2,
        "global_attn_indexes": [0],
        "pretrain_image_size": 56,
    }
    layers = TINY | {"num_layers": 1}
    config = transformers.Sam3Config(
        vision_config={"backbone_config": transformers.Sam3ViTConfig(**TINY, **vit), "fpn_hidden_size": 32},
        text_config=TINY
        | {"num_hidden_layers": 1, "vocab_size": 64, "max_position_embeddings": 32, "projection_dim": 32},
        geometry_encoder_config=layers,
        detr_encoder_config=layers,
        detr_decoder_config=layers | {"num_queries": 6},
        mask_decoder_config={"hidden_size": 32, "num_attention_heads": 2},
    )
    transformers.Sam3Model(config).save_pretrained(folder)
    tokenizer(32).save_pretrained(folder)


@pytest.mark.parametrize("make", [tiny_owl, tiny_sam])
def test_open_vocabulary_detectors_give_boxes_in_pixels_and_a_group_for_each(tmp_path, make):
    torch.manual_seed(0)
    make(tmp_path)
    detector = load_detector(str(tmp_path))(SUBJECTS)
    detector.sure = 1e-6
    picture = np.random.default_rng(0).integers(0, 255, (100, 300, 3), np.uint8)
    found = detector.detect(picture)
    centres = np.array([d.box for d in found]).reshape(-1, 2, 2).mean(axis=1)
    assert found and {d.color for d in found} <= {"red", "blue"}
    assert 100 < centres[:, 0].max() <= 300 and (centres >= 0).all() and (centres[:, 1] <= 100).all()


def test_what_is_no_detector_is_refused(tmp_path):
    with pytest.raises(PaintoverError, match="Cannot load the detector"):
        load_detector(str(tmp_path))
    transformers.ResNetConfig().save_pretrained(tmp_path)
    with pytest.raises(PaintoverError, match="is a resnet model"):
        load_detector(str(tmp_path))
    (tmp_path / "a.safetensors").write_text("text")
    with pytest.raises(PaintoverError, match="Cannot read the detector"):
        load_detector(str(tmp_path / "a.safetensors"))
