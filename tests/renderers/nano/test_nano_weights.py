import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from helpers import difference, paint
from paintover import PaintoverError
from paintover.core.files import ASSETS, hash_of
from paintover.renderers.nano import backends, weights
from paintover.renderers.nano.network import Nano
from paintover.renderers.nano.renderer import NanoRenderer
from paintover.styles.style import Style
from safetensors.torch import save_file

FOLDER = ASSETS / "nano"
BASE = FOLDER / weights.BASE_FILE


def test_the_shipped_weights_fit_their_budget():
    assert sum(path.stat().st_size for path in FOLDER.rglob("*") if path.is_file()) <= 16_000_000


@pytest.mark.parametrize("style", ["desert", "winter", "neon", "ink"])
def test_stock_peft_loads_each_lora_to_the_same_weights(style):
    from peft import PeftModel

    model, base = Nano(), weights.read(BASE)[0]
    model.load_state_dict(base)
    theirs = PeftModel.from_pretrained(model, FOLDER / style).merge_and_unload().state_dict()
    ours = weights.merged(base, hash_of(BASE), FOLDER / style, 1.0)
    torch.testing.assert_close(ours, dict(theirs), atol=1e-5, rtol=1e-4)
    assert not torch.equal(ours["painter.head.weight"], base["painter.head.weight"])


@pytest.mark.parametrize(
    ("tensors", "metadata", "message"),
    [
        ({}, {weights.BASE_KEY: "0" * 64}, "is for base 0000"),
        ({}, {weights.VERSION_KEY: "2"}, "Upgrade Paintover"),
        ({"unet.attn.lora_A.weight": torch.zeros(2, 2)}, {}, "match nothing"),
        ({"base_model.model.painter.head.lora_A.weight": torch.zeros(8, 5, 1, 1)}, {}, "does not fit"),
        ({"base_model.model.painter.head.lora_A.weight": torch.full((8, 48, 1, 1), torch.nan)}, {}, "NaN"),
    ],
)
def test_a_bad_lora_is_refused(nano, walk, tmp_path, tensors, metadata, message):
    lora = shutil.copytree(FOLDER / "ink", tmp_path / "lora")
    good, stamp = weights.read(FOLDER / "ink" / weights.LORA_FILE)
    save_file(good | tensors, lora / weights.LORA_FILE, stamp | metadata)
    with pytest.raises(PaintoverError, match=message):
        paint(nano, walk[0][:1], Style("bad", loras={"nano": lora}))


@pytest.mark.parametrize("backend", ["onnx", "torch", "bf16"])
def test_each_backend_matches_the_plain_one(walk, backend):
    style, frames = Style("s", steps=2, loras={"nano": FOLDER / "desert"}), walk[0][:2]
    plain, tuned = (paint(NanoRenderer(backend=name), frames, style) for name in ("plain", backend))
    assert difference(plain, tuned) < (1.0 if backend == "bf16" else 0.05)


@pytest.mark.parametrize(("fault", "warning"), [("wrong", "differs from the plain one"), ("raises", "failed")])
def test_a_faulty_accelerator_is_passed_over_with_a_warning(monkeypatch, caplog, fault, warning):
    def broken(painter):
        if fault == "raises":
            raise RuntimeError("no driver")
        return lambda fine, *_: (np.zeros((*fine.shape[1:], 3), np.uint8), None, True)

    monkeypatch.setitem(backends.BACKENDS, "cuda", broken)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert NanoRenderer().backend != "cuda"
    assert f"cuda backend {warning}" in caplog.text


def test_a_working_gpu_is_preferred(monkeypatch):
    monkeypatch.setitem(backends.BACKENDS, "cuda", backends.BACKENDS["plain"])
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert NanoRenderer().backend == "cuda"


def test_too_many_steps_are_refused(nano, walk):
    with pytest.raises(PaintoverError, match="1 to 8"):
        paint(nano, walk[0][:1], replace(Style("s"), steps=9))
