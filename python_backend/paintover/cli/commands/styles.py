"""Style files: `styles`."""

from typing import Annotated

import typer

from paintover.styles.style import Library, find_style

app = typer.Typer()


@app.command(name="styles")
def list_styles(
    style: Annotated[str | None, typer.Argument(metavar="[NAME_OR_PATH]")] = None,
    materials: Annotated[bool, typer.Option("--materials", help="List the library of materials instead.")] = False,
) -> None:
    """List the shipped styles, or check one style and show what it holds."""
    if materials:
        from paintover.styles.materials.library.catalog import LIBRARY

        for name, preset in LIBRARY.items():
            print(f"{name:20}{preset.description} ({preset.size_m:g} m; {', '.join(preset.colors)})")
        return
    if style is None:
        for name in Library().paths():
            print(f"{name:12}{Library().get(name).prompt}")
        return
    found = find_style(style)
    rows = {"prompt": found.prompt, "strength": found.strength, "steps": found.steps, "reference": found.reference}
    rows |= {"guidance": found.guidance, "negative": found.negative, "control": found.control}
    tables = {"lora": found.loras, "colors": found.colors, "classes": found.classes, "groups": found.groups}
    tables["materials"] = {key: material.texture for key, material in found.full_look().materials.items()}
    for material in found.look.materials.values():
        from paintover.styles.materials.loading import load_material

        load_material(material)  # A damaged texture is refused here, and not by the backend.
    for table, entries in tables.items():
        rows |= {f"{table}.{key}": value for key, value in sorted(entries.items())}
    print("\n".join(f"{key:22} {value}" for key, value in rows.items() if value not in (None, "")))
