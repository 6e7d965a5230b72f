"""A style's own look, as a snapshot keeps it. Snapshots are passed around, so it names no path to read."""

from typing import Any

from paintover.core.errors import PaintoverError
from paintover.styles.look import Look, Material
from paintover.styles.materials.loading import located
from paintover.styles.style import Style

_FILE = "file:"


def stored_look(look: Look) -> dict[str, Any]:
    """Only what it sets. A texture that is a file or a folder leaves just its name."""
    tables = look.model_dump(exclude_unset=True, exclude_none=True)
    for key, material in look.materials.items():
        if material.path:
            tables["materials"][key]["texture"] = _FILE + material.path.name
    return {name: table for name, table in tables.items() if table}


def restored_look(tables: dict[str, Any], style: Style) -> Look:
    """Such a texture is found by its name among those that `style` has now. Raises ValidationError too."""

    def found(key: str, material: Material) -> Material:
        if not material.texture.startswith(_FILE):
            return located(material, None)
        name, own = material.texture.removeprefix(_FILE), style.look.materials
        for each in (own.get(key), *own.values()):
            if each and each.path and each.path.name == name:
                return material.model_copy(update={"texture": each.texture})
        text = f"The style {style.name} no longer has the texture {name[:80]!r}. Put it back, or give --style."
        raise PaintoverError(text)

    look = Look.model_validate(tables)
    return look.model_copy(update={"materials": {key: found(key, each) for key, each in look.materials.items()}})
