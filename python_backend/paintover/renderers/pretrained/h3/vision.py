"""Prepares pictures and video for H3's Qwen3-VL. transformers' own video processor needs torchvision."""

import json
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import interpolate

from paintover.core.frame import Array
from paintover.renderers.pretrained.weights import reading

_USUAL: dict[str, Any] = {
    "patch_size": 16, "temporal_patch_size": 2, "merge_size": 2, "image_mean": [0.5] * 3, "image_std": [0.5] * 3,
}  # fmt: skip
_FILES = {"image_processor": "preprocessor_config.json", "video_processor": "video_preprocessor_config.json"}


class Patcher:
    """Cuts pictures into the vision tower's patches. `size` bounds the pixels of a whole picture or video."""

    def __init__(self, config: Mapping[str, Any]) -> None:
        self._config = config = _USUAL | dict(config)
        self.merge_size, self.temporal_patch_size = int(config["merge_size"]), int(config["temporal_patch_size"])
        self._least, self._most = int(config["size"]["shortest_edge"]), int(config["size"]["longest_edge"])

    def fitted(self, count: int, height: int, width: int) -> tuple[int, int]:
        unit = self._config["patch_size"] * self.merge_size
        grow = max(1, unit / min(height, width))
        sides = int(height * grow), int(width * grow)
        rounded = [round(side / unit) * unit for side in sides]
        pixels, exact = (count if count == 1 else count + -count % self.temporal_patch_size), math.prod(sides)
        if pixels * math.prod(rounded) > self._most:
            rounded = [max(1, int(side / math.sqrt(pixels * exact / self._most) / unit)) * unit for side in sides]
        elif pixels * math.prod(rounded) < self._least:
            rounded = [math.ceil(side * math.sqrt(self._least / (pixels * exact)) / unit) * unit for side in sides]
        return rounded[0], rounded[1]

    def patches(self, pictures: Array) -> tuple[Tensor, list[int]]:
        """From T x H x W x 3 uint8: a row for each patch, merged neighbours together, and the grid's T, H and W."""
        pixels = torch.from_numpy(np.array(pictures)).permute(0, 3, 1, 2)
        height, width = self.fitted(*pictures.shape[:3])
        if (height, width) != pictures.shape[1:3]:
            pixels = interpolate(pixels, (height, width), mode="bicubic", antialias=True)
        mean, spread = (torch.tensor(self._config[key]).view(3, 1, 1) for key in ("image_mean", "image_std"))
        patch, merge, span = self._config["patch_size"], self.merge_size, self.temporal_patch_size
        pixels = (torch.cat([pixels, *[pixels[-1:]] * (-len(pixels) % span)]) / 255 - mean) / spread
        grid = [len(pixels) // span, height // patch, width // patch]
        blocks = pixels.reshape(grid[0], span, 3, grid[1] // merge, merge, patch, grid[2] // merge, merge, patch)
        return blocks.permute(0, 3, 6, 4, 7, 2, 1, 5, 8).reshape(math.prod(grid), -1), grid

    def __call__(self, images: Sequence[Any] = (), videos: Sequence[Array] = (), **_: object) -> dict[str, Tensor]:
        rows, grids = zip(*map(self.patches, [*(np.asarray(image)[None] for image in images), *videos]), strict=True)
        keys = ("pixel_values", "image_grid_thw") if images else ("pixel_values_videos", "video_grid_thw")
        return dict(zip(keys, (torch.cat(rows), torch.tensor(grids)), strict=True))


class Processor:
    """As much of Qwen3VLProcessor as diffusers' text step uses."""

    def __init__(self, configs: Mapping[str, Mapping[str, Any]], tokenizer: Any) -> None:
        self.image_processor, self.video_processor = (Patcher(configs[name]) for name in _FILES)
        self._kinds = {
            tokenizer.convert_tokens_to_ids(f"<|{kind}_pad|>"): n for n, kind in ((1, "image"), (2, "video"))
        }

    def create_mm_token_type_ids(self, batch: Sequence[Sequence[int]]) -> list[list[int]]:
        return [[self._kinds.get(token, 0) for token in tokens] for tokens in batch]

    @staticmethod
    def read(folder: Path, tokenizer: Any) -> "Processor":
        """transformers has kept these settings both in one file and in two."""
        with reading(folder):
            joint = folder / "processor_config.json"
            configs = json.loads(joint.read_text("utf-8")) if joint.is_file() else {}
            for name, file in _FILES.items():
                configs[name] = configs.get(name) or json.loads((folder / file).read_text("utf-8"))
            return Processor(configs, tokenizer)
