"""The style file of a trained look. One folder can hold a LoRA for each renderer, and the user's edits are kept."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from paintover.clips.clip import Clip
from paintover.core.errors import PaintoverError
from paintover.core.files import replacing
from paintover.core.text_files import read_toml
from paintover.styles.style import VERSION
from paintover.training.objective import Objective
from paintover.training.selection import caption_of

STYLE_FILE, WORK, CHECKPOINT = "style.toml", "training", "checkpoint.safetensors"


def check_output(folder: Path, objective: Objective, *, force: bool = False) -> None:
    names = {path.name for path in folder.iterdir()} if folder.is_dir() else set()
    ours = names <= {WORK} or STYLE_FILE in names or any(folder.glob(f"{WORK}/*/{CHECKPOINT}"))
    if folder.is_file() or not (ours or force):
        remedy = "" if folder.is_file() else ", or pass --force to write in it"
        raise PaintoverError(f"{folder} exists and is not a style. Give a new or empty folder after -o{remedy}.")
    path, name = folder / STYLE_FILE, objective.name
    fields = read_toml(path) if path.is_file() else {}
    loras = fields.get("lora", {})
    if not isinstance(loras, dict) or loras.get(name, name) != name:
        raise PaintoverError(f"{path} already names another LoRA for {name}. Remove that, or give another folder.")
    for key, value in objective.style_keys.items():
        if fields.get(key, value) != value:
            raise PaintoverError(f"{path} has {key} = {fields[key]!r}, and {name} trains with {value!r}. Remove that.")


def prompt_of(caption: str) -> str:
    """A contract caption's words on the style and the setting. Any other caption is all prompt."""
    style = re.search(r"^detailed_description:\s*\n(.+)", caption, re.MULTILINE)
    setting = re.search(r"^summary:\s*\n\[video editing\][^.\n]*\.(.*)", caption, re.MULTILINE)
    return " ".join((f"{style[1]} {setting[1] if setting else ''}" if style else caption).split())


def descriptions_of(clips: Sequence[Clip]) -> dict[str, str]:
    return {s.color: s.description for clip in clips for s in clip.manifest.subjects if s.description}


def _line(key: str, value: str) -> str:
    return f"{key} = {json.dumps(value, ensure_ascii=False)}\n"


def write_style(folder: Path, objective: Objective, clips: Sequence[Clip]) -> None:
    path, wanted = folder / STYLE_FILE, dict(objective.style_keys)
    fields = read_toml(path) if path.exists() else {}
    data = path.read_bytes() if fields else f"version = {VERSION}\n".encode()
    text = data.decode("utf-16" if b"\0" in data else "utf-8-sig").replace("\r\n", "\n").rstrip("\n") + "\n"
    before = text
    if objective.reads_text:
        wanted["prompt"] = Counter(prompt_of(caption_of(clip)) for clip in clips).most_common(1)[0][0]
        if (descriptions := descriptions_of(clips)) and "colors" not in fields:
            text += "\n[colors]\n" + "".join(_line(color, look) for color, look in sorted(descriptions.items()))
    text = "".join(_line(key, value) for key, value in wanted.items() if key not in fields) + text
    entry = _line(objective.name, objective.name)
    if "lora" not in fields:
        text += f"\n[lora]\n{entry}"
    elif objective.name not in fields["lora"]:
        text, found = re.subn(r"^\[lora\].*\n", lambda header: header[0] + entry, text, flags=re.MULTILINE)
        if not found:
            raise PaintoverError(f"{path} does not name the new LoRA. Put {entry.strip()} under [lora], and run again.")
    if text == before:
        return
    with replacing(path.resolve()) as partial:
        partial.write_text(text, "utf-8", newline="\n")
