"""A trained LoRA is replaced only on request, and an unfinished run resumes."""

import json
import shutil

import pytest
from paintover import PaintoverError
from paintover.cli.main import app
from paintover.training.checkpoint import Checkpoint
from paintover.training.distilling.nano import NanoStudent
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from training_helpers import clip

LORA = "nano/adapter_model.safetensors"


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return clip(tmp_path_factory.mktemp("clips") / "clip", 2, size=(32, 16))


@pytest.fixture
def run(source, tmp_path, capsys):
    def command(*flags, name="train", steps=1):
        app([name, str(source), "-o", str(tmp_path), "--batch=1", f"--steps={steps}", *flags], standalone_mode=False)
        return capsys.readouterr().out

    return command


def refused(run, lora, *flags, **options):
    before = lora.read_bytes()
    with pytest.raises(PaintoverError, match="--force"):
        run(*flags, **options)
    assert lora.read_bytes() == before


def resave(path, change=dict):
    with safe_open(path, "pt") as file:
        metadata = change(file.metadata())
    save_file({name: tensor.clone() for name, tensor in load_file(path).items()}, path, metadata)


def test_a_finished_style_outlives_its_training_folder(run, tmp_path):
    run()
    lora, first = tmp_path / LORA, (tmp_path / LORA).read_bytes()
    shutil.rmtree(tmp_path / "training")
    refused(run, lora, "--seed=1")
    refused(run, lora, "--restart")
    (notes := tmp_path / "nano" / "notes.txt").write_text("mine")
    (outdated := tmp_path / "nano" / "materials" / "39-moss-tile.png").write_text("of an earlier look")
    run("--seed=1", "--force")
    (look := tmp_path / "nano" / "look.toml").write_text(look.read_text() + "# edited")
    second = lora.read_bytes()
    run("--seed=1")
    assert lora.read_bytes() == second != first and notes.read_text() == "mine"
    assert look.read_text().endswith("# edited") and not outdated.exists()
    lora.write_bytes(first)
    refused(run, lora, "--seed=1")


def test_a_student_outlives_its_checkpoint_and_never_replaces_its_teacher(run, tmp_path, monkeypatch):
    monkeypatch.setattr(NanoStudent, "load", lambda *_, **__: pytest.fail("A model was loaded."))
    (tmp_path / "training" / "nano-student" / "cache").mkdir(parents=True)
    (lora := tmp_path / LORA).parent.mkdir()
    lora.write_text("trained")
    (tmp_path / "style.toml").write_text('extends = "ink"')
    refused(run, lora, name="distill")
    with pytest.raises(PaintoverError, match="being read"):
        run(f"--style={tmp_path}", "--force", name="distill")


def test_a_restart_that_is_killed_before_its_first_lora_resumes(run, tmp_path, monkeypatch):
    def write_and_die(checkpoint, tensors, step, write=Checkpoint.write):
        write(checkpoint, tensors, step)
        raise ZeroDivisionError

    run()
    (notes := tmp_path / "training" / "nano" / "tensorboard" / "notes.txt").write_text("mine")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Checkpoint, "write", write_and_die)
        run("--restart", steps=2)
    assert "Resuming after step 1." in run(steps=2) and notes.exists()


def test_a_paused_run_with_no_marks_resumes_and_keeps_the_lora_that_it_found(run, tmp_path):
    def unnamed(metadata):
        header = json.loads(metadata["paintover_checkpoint"])
        return {"paintover_checkpoint": json.dumps({key: header[key] for key in ("version", "step", "facts")})}

    run("--pause-after=0.001", steps=2)
    resave(lora := tmp_path / LORA, lambda metadata: {k: v for k, v in metadata.items() if k != "paintover_mark"})
    refused(run, lora, steps=2)
    resave(tmp_path / "training" / "nano" / "checkpoint.safetensors", unnamed)
    found = lora.read_bytes()
    assert "Resuming after step 1." in run(steps=2)
    assert (tmp_path / "training" / "nano" / "lora-before-resuming" / lora.name).read_bytes() == found
