"""The commands that concern renderers and styles. Each imports what it needs, so that `--help` is quick."""

from typing import Annotated

import typer

from paintover.renderers.styles import Library, find_style

app = typer.Typer()


@app.command()
def bench(
    frames: Annotated[int, typer.Option(min=2, help="Frames in each timed pass.")] = 96,
) -> None:
    """Time each stage of nano, its tuned path against the plain one, and the socket."""
    from paintover.cli.bench import run_bench

    run_bench(frames)


@app.command(name="styles")
def list_styles(style: Annotated[str | None, typer.Argument(metavar="[NAME_OR_PATH]")] = None) -> None:
    """List the shipped styles, or check one style and show what it holds."""
    if style is None:
        for name in Library().paths():
            print(f"{name:10}{Library().get(name).prompt}")
        return
    found = find_style(style)
    rows = {"prompt": found.prompt, "strength": found.strength, "steps": found.steps, "reference": found.reference}
    for table, entries in (("lora", found.loras), ("colors", found.colors), ("classes", found.classes)):
        rows |= {f"{table}.{key}": value for key, value in sorted(entries.items())}
    print("\n".join(f"{key:20}{value}" for key, value in rows.items() if value not in (None, "")))
