"""Measures of one picture or one pair of frames. Pictures are uint8 RGB."""

import math

import cv2
import numpy as np

from paintover.core.frame import Array

VISIBLE_STEP = 12
"""The step in colour, over two pixels, that counts as a visible edge."""

_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


def psnr(picture: Array, truth: Array) -> float:
    error = float(np.mean((picture.astype(np.float32) - truth) ** 2))
    return 10 * math.log10(255**2 / error) if error else math.inf


def picture_edges(picture: Array) -> Array:
    return np.asarray(cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, _CROSS).max(axis=2) >= VISIBLE_STEP)


def depth_edges(depth: Array) -> Array:
    """The near side of each silhouette: where inverse depth breaks from its plane by more than 5%."""
    inverse = np.pad(1 / depth, 1, "edge")
    here = inverse[1:-1, 1:-1]
    bend = np.maximum(
        2 * here - inverse[:-2, 1:-1] - inverse[2:, 1:-1], 2 * here - inverse[1:-1, :-2] - inverse[1:-1, 2:]
    )
    return np.pad((bend > 0.05 * here)[1:-1, 1:-1], 1)


class Perceptual:
    """One minus the cosine between two pictures' ResNet-50 features, averaged over places and three early stages."""

    def __init__(self) -> None:
        from transformers import ResNetForImageClassification

        self._model = ResNetForImageClassification.from_pretrained("microsoft/resnet-50").resnet.eval()

    def distances(self, truth: Array, *pictures: Array) -> list[float]:
        import torch

        batch = (np.stack([truth, *pictures]) / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
        with torch.inference_mode():
            stages = self._model(
                torch.from_numpy(batch).permute(0, 3, 1, 2).float(), output_hidden_states=True
            ).hidden_states
            apart = [1 - torch.cosine_similarity(stage[:1], stage[1:], dim=1).mean(dim=(1, 2)) for stage in stages[1:4]]
        return [float(value) for value in torch.stack(apart).mean(dim=0)]
