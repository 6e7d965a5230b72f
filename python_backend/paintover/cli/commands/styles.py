"""Style files: `styles`."""

from typing import Annotated

import typer

from paintover.styles.style import Library, find_style

app = typer.Typer()


@app.command(name="styles")
def list_styles(style: Annotated[str | None, typer.Argument(metavar="[NAME_OR_PATH]")] = None) -> None:
    """List the shipped styles, or check one style and show what it holds."""
    if style is None:
        for name in Library().paths():
            print(f"{name:10}{Library().get(name).prompt}")
        return
    found = find_style(style)
    rows = {"prompt": found.prompt, "strength": found.strength, "steps": found.steps, "reference": found.reference}
    rows |= {"guidance": found.guidance, "negative": found.negative, "control": found.control}
    tables = {"lora": found.loras, "colors": found.colors, "classes": found.classes, "groups": found.groups}
    for table, entries in tables.items():
        rows |= {f"{table}.{key}": value for key, value in sorted(entries.items())}
    print("\n".join(f"{key:20}{value}" for key, value in rows.items() if value not in (None, "")))
