from dataclasses import replace

import pytest
from paintover import PaintoverError
from paintover.styles.style import Library, find_style
from PIL import Image

TEXT = 'version = 1\nextends = "desert"\nstrength = 0.7\nreference = "art\\\\образец.png"\n[colors]\nred = "土匪"\n'


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_a_style_reads_alike_however_it_was_saved(tmp_path, encoding, newline):
    folder = tmp_path / "мой стиль [v2] (新)"
    (folder / "art").mkdir(parents=True)
    Image.new("RGB", (2, 2)).save(folder / "art" / "образец.png")
    (folder / "style.toml").write_text(TEXT, encoding, newline=newline)
    desert = Library().get("desert")
    expected = replace(
        desert, name=folder.name, strength=0.7, reference=folder.resolve() / "art" / "образец.png",
        colors={**desert.colors, "red": "土匪"}, own_text=True,
    )  # fmt: skip
    assert find_style(str(folder)) == Library(tmp_path).get(folder.name) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("strenght = 1", "no key 'strenght'. Did you mean 'strength'"),
        ("strength = 9", "strength is 9"),
        ("", "is empty"),
        ('extends = "DESERT"', "Did you mean 'desert'"),
        ("version = 2", "upgrade Paintover"),
        ('version = "1"', "version is '1'.*without quotes"),
        ("prompt = hello\n", "not valid TOML.*in 'prompt = hello'"),
        ("steps = 2\nstrength =\xa01", r"in 'strength =\\xa01'. Use plain spaces"),
        ("steps = 2\rstrength = 1", r"in 'steps = 2\\rstrength = 1'"),
        ('reference = "gone.png"', "does not exist"),
        ('lora = "folder"', r"\[lora\]"),
        ('[colors]\ngren = "x"', "Did you mean 'green'"),
        ('[classes]\nwalls = "x"', "Did you mean 'wall'"),
        ('[lora]\nprompt = "x"', "Move it above"),
    ],
)
def test_mistakes_name_the_file_and_the_fix(tmp_path, text, message):
    (tmp_path / "mine.toml").write_text(text, "utf-8")
    with pytest.raises(PaintoverError, match=f"mine.toml.*{message}"):
        find_style(str(tmp_path / "mine.toml"))
