import base64
import errno
from pathlib import Path

import numpy as np
import pytest
from paintover import PaintoverError
from paintover.core.files import ASSETS
from paintover.core.picture_encoding import write_png
from paintover.styles.editing import Saving, StyleFolder
from paintover.styles.style import Library, read_reference
from pydantic import ValidationError

MINE = '# Act one\nextends = "desert"  # close enough\nstrength = 0.8\n\n[colors]\nred = "raiders"\n'
REFERENCE = {"width": 2, "height": 1, "rgba": base64.b64encode(bytes([9, 8, 7, 255, 1, 2, 3, 255]))}


@pytest.fixture
def styles(tmp_path):
    (tmp_path / "mine.toml").write_text(MINE)
    return StyleFolder(tmp_path)


def save(styles, name="mine", copy_as=None, reference=None, **edit):
    return styles.save(Saving(name=name, copy_as=copy_as, reference=reference, edit=edit))


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_only_the_changed_keys_change(styles, encoding, newline):
    (styles.folder / "mine.toml").write_text(MINE, encoding, newline=newline)
    text = save(styles, prompt='ночь "at" C:\\', strength=1.5, classes={"wall": "mud"}).read_bytes().decode()
    style = styles.get("mine")
    assert (style.prompt, style.strength, style.classes["wall"]) == ('ночь "at" C:\\', 1.5, "mud")
    assert style.colors["red"] == "raiders" and text.count("\n") == text.count(newline)
    assert text.splitlines()[:2] == MINE.splitlines()[:2]


def test_a_shipped_style_is_shadowed_and_not_touched(tmp_path):
    styles, before = StyleFolder(tmp_path / "new" / "стили [1]"), (ASSETS / "styles" / "ink.toml").read_bytes()
    assert save(styles, "ink", strength=0.5) == styles.folder / "ink.toml"
    assert (styles.get("ink").strength, styles.get("ink").loras) == (0.5, Library().get("ink").loras)
    assert (ASSETS / "styles" / "ink.toml").read_bytes() == before


def test_a_copy_of_a_trained_style_still_finds_its_lora(styles):
    (styles.folder / "trained" / "weights").mkdir(parents=True)
    (styles.folder / "trained" / "style.toml").write_text('[lora]\nnano = "weights"\n')
    save(styles, "trained", "trained 2", strength=0.3)
    assert styles.get("trained 2").loras == styles.get("trained").loras and styles.get("trained").strength == 1


def test_a_reference_is_stored_beside_the_style_and_removed(styles):
    save(styles, reference=REFERENCE)
    np.testing.assert_array_equal(read_reference(styles.get("mine").reference), [[[9, 8, 7], [1, 2, 3]]])
    save(styles, reference=False)
    assert styles.get("mine").reference is None


@pytest.mark.parametrize(
    "name", ["../out", "a/b", "a\\b", "/x", ".hidden", "", "NUL", "a.b", "a\n", "x" * 41, "MINE", "ink"]
)
def test_a_name_cannot_choose_a_path_or_take_anothers_place(styles, name):
    with pytest.raises(PaintoverError, match=r"cannot name a style|already"):
        save(styles, copy_as=name)
    assert [path.name for path in styles.folder.iterdir()] == ["mine.toml"]


@pytest.mark.parametrize("edit", [{"lora": {"nano": "x"}}, {"reference": "x"}, {"extends": "x"}, {"colors": {"x": ""}}])
def test_an_edit_holds_no_path(edit):
    with pytest.raises(ValidationError):
        Saving(name="mine", edit=edit)


def test_a_read_only_file_is_left_to_source_control(styles):
    (styles.folder / "mine.toml").chmod(0o444)
    with pytest.raises(PaintoverError, match="read-only"):
        save(styles, strength=0)


def test_a_full_disk_leaves_the_style_as_it_was(styles, monkeypatch):
    def half_write(path, text, *_, **__):
        path.write_bytes(text[:9].encode())
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_text", half_write)
    with pytest.raises(PaintoverError, match=r"disk is full.*Free some space"):
        save(styles, reference=REFERENCE, strength=0)
    assert [path.read_text() for path in styles.folder.iterdir()] == [MINE]


def test_a_replaced_reference_goes_only_if_a_save_made_it_and_nothing_names_it(styles):
    def pictures():
        return {path.name for path in styles.folder.glob("*.png")}

    write_png(styles.folder / "mine-0123abcd.png", np.zeros((2, 2, 3), np.uint8))
    (styles.folder / "mine.toml").write_text('reference = "mine-0123abcd.png"')
    save(styles, reference=REFERENCE), save(styles, copy_as="copy")
    both = {"mine-0123abcd.png", styles.get("copy").reference.name}
    save(styles, reference=False)
    assert pictures() == both
    save(styles, "copy", reference=False)
    assert pictures() == {"mine-0123abcd.png"}
