"""A contact sheet of the material library, or of a folder of textures."""

from pathlib import Path
from typing import Annotated

import typer
from paintover.core.errors import PaintoverError
from paintover.core.outputs import check_outputs, write_marked_png
from paintover.core.picture_encoding import encoded
from paintover.core.pictures import MAX_PICTURE_PIXELS
from paintover.styles.materials.library.catalog import FAMILIES
from paintover.styles.materials.map_files import find_texture_sets
from paintover.styles.materials.preview import contact_sheet
from paintover.styles.materials.reading import read_texture_set

_COMMAND = "materials"


def main(
    output: Annotated[Path, typer.Option("--output", "-o", help="The PNG file to write.")],
    folder: Annotated[Path | None, typer.Argument(help="Textures to draw in place of the library.")] = None,
    only: Annotated[str, typer.Option(help="Only materials with this in their name or family.")] = "",
    side: Annotated[int, typer.Option(min=64, max=2048, help="Pixels across each 2 x 2 of tiles.")] = 384,
    columns: Annotated[int, typer.Option(min=1, max=64)] = 8,
    force: bool = False,
) -> None:
    """Draw each material 2 x 2 under a raking light, with its relief, roughness and glow."""
    if output.suffix.lower() != ".png":
        raise PaintoverError(f"The sheet is a PNG, and {output} is not named as one. End its name in .png.")
    found = find_texture_sets(folder) if folder else []
    check_outputs([output], _COMMAND, (file.path for files in found for file in files.files), force=force)
    wanted = only.lower()
    if folder:
        found = [files for files in found if wanted in files.name.lower()]
        count, sets = len(found), (read_texture_set(files) for files in found)
    else:
        presets = [
            each for family, members in FAMILIES.items() for each in members if wanted in f"{family} {each.name}"
        ]
        count, sets = len(presets), (each.generate() for each in presets)
    if not count:
        raise PaintoverError(f"No material has {only!r} in its name. The library's families are {', '.join(FAMILIES)}.")
    if count * side**2 > MAX_PICTURE_PIXELS:
        raise PaintoverError(f"{count:,} materials at {side} px are too many for one sheet. Use --only or --side.")
    write_marked_png(output, encoded(contact_sheet(sets, side, columns), ".png"), _COMMAND)
    print(f"Drew {count} materials in {output}.")
