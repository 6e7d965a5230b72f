import numpy as np
import pytest
from paintover import PaintoverError
from paintover.core.picture_encoding import write_png
from paintover.styles.editing import Saving, StyleFolder
from paintover.styles.materials.choosing import pattern_for
from paintover.styles.materials.loading import load_material
from paintover.styles.style import Library, read_style


def styled(folder, text):
    folder.mkdir(exist_ok=True)
    (folder / "style.toml").write_text(text)
    return read_style(folder)


def test_a_style_changes_only_what_it_sets(tmp_path):
    own = styled(tmp_path, 'extends = "desert"\n[light]\nsun = "red"\n[materials]\nwall = "Mossy cobbles"').full_look()
    desert = Library().get("desert").full_look()
    assert own.light == desert.light.model_copy(update={"sun": "red"}) and own.sky == desert.sky
    assert own.materials["wall"].texture == "mossy_cobbles" and own.materials["door"] == desert.materials["door"]
    assert "plaster" in desert.materials.keys() - own.materials.keys()
    assert styled(tmp_path, 'prompt = "a town"').full_look() == Library().get("village").full_look()


@pytest.mark.parametrize(("text", "message"), [
    ('[materials]\nwall = "red_brik"', "materials.wall .* not in the library.* does not exist.*red_brick"),
    ('[materials]\nwall = "textures/gone.png"', "gone.png does not exist"),
    ('[materials]\nwall = { texture = "grass", colors = { gras = "red" } }', "no colour named 'gras'.*grass"),
    ('[materials]\nwall = { texture = "grass", size = 2 }', "no key materials.wall.size.*size_m"),
    ('[materials]\nwall = { texture = "grass", size_m = 0 }', "size_m is 0"),
    ('[materials]\nprompt = "a town"', "Move it above the first table"),
    ('[light]\nsun = "fff0d6"', 'light.sun .* no colour. Write it as "#'),
    ('[light]\nexposure = "1"', "without quotes"),
    ("[light]\nstrength = 1", "Move it above the first table"),
    ("[haze]\ndistance_m = nan", "haze.distance_m"),
    ("[ligth]\nbloom = 1", "no key 'ligth'.*light"),
])  # fmt: skip
def test_a_mistake_is_named_with_its_remedy(tmp_path, text, message):
    with pytest.raises(PaintoverError, match=message):
        styled(tmp_path, text)


def test_a_material_takes_a_colour_a_size_and_a_glow(tmp_path):
    text = '[materials]\nwall = { texture = "red_brick", color = "#4060a0", size_m = 3, glow = 0.5, relief = 0 }'
    maps = load_material(styled(tmp_path, text).look.materials["wall"])
    np.testing.assert_allclose(
        [maps.color.mean(axis=(0, 1)), 2 * maps.glow.mean(axis=(0, 1))], [(64, 96, 160)] * 2, atol=5
    )
    assert maps.size_m == (3, 3) and maps.normal[..., 2].min() > 0.999


def test_a_copy_saved_elsewhere_still_finds_its_textures(tmp_path):
    write_png(tmp_path / "castle" / "maps" / "wall.png", np.zeros((8, 8, 3), np.uint8))
    text = '[materials]\nwall = "maps\\\\wall.png"\ndoor = { texture = "maps/wall.png" }\nroof = "thatch"'
    original = styled(tmp_path / "castle", text)
    assert read_style(StyleFolder(tmp_path).save(Saving(name="castle", copy_as="keep"))).look == original.look


@pytest.mark.parametrize(("part", "key"), [
    ("Door_01", "Door*"), ("House/door_old", "*_old"), ("Trapdoor", None), ("a" * 256, None),
    ("Wall[1].002", "Wall[1]"), ("wall", None),
])  # fmt: skip
def test_a_star_stands_for_any_letters_and_nothing_else_is_special(part, key):
    assert pattern_for(part, ["wall", "Door*", "*_old", "Wall[1]", "*a" * 100 + "b"]) == key
