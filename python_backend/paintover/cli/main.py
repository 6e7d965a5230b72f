"""The command line's entry point. Each command imports what it needs, so that `--help` is quick."""

import io
import logging
import sys
from pathlib import Path
from typing import Annotated

import typer

from paintover.allocator import reuse_large_blocks
from paintover.cli import clip_commands, engine_commands
from paintover.cli.options import Output, RendererName
from paintover.errors import PaintoverError
from paintover.renderers.registry import DEFAULT_RENDERER
from paintover.renderers.styles import Library, find_style
from paintover.wire.messages import DEFAULT_ADDRESS

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None,
                  help="Paint game blockouts in a finished style.")  # fmt: skip
app.add_typer(clip_commands.app)
app.add_typer(engine_commands.app)


@app.command()
def demo(
    output: Output = Path("paintover-demo.mp4"),
    frames: Annotated[int, typer.Option(min=1, help="Length, at 24 frames a second.")] = 360,
    renderer: RendererName = DEFAULT_RENDERER,
) -> None:
    """Play a sandbox level through a server, in each style in turn, and write a side-by-side video."""
    from paintover.cli.demo import run_demo

    run_demo(output, frames, renderer)


@app.command()
def serve(
    address: Annotated[str, typer.Option(help="Any but a loopback address needs PAINTOVER_TOKEN.")] = DEFAULT_ADDRESS,
    renderer: RendererName = DEFAULT_RENDERER,
    styles: Annotated[Path | None, typer.Option(help="A folder of style files to offer too.")] = None,
    paint_delay: Annotated[
        float, typer.Option(metavar="SECONDS", help="Hold each chunk back, to show how a slower GPU will feel.")
    ] = 0.0,
    memory: Annotated[Path | None, typer.Option(help="A folder in which levels' paint is saved and found.")] = None,
    memory_mb: Annotated[int, typer.Option(min=0, help="The most paint that a live session remembers.")] = 256,
) -> None:
    """Paint frames that arrive over ZeroMQ."""
    from paintover.cli.serve import live_options, run_server

    run_server(address, renderer, Library(styles), live_options(paint_delay, memory, memory_mb))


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


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # A console's code page may lack a path's letters.
            stream.reconfigure(errors="backslashreplace")
    logging.basicConfig(format="%(message)s")
    reuse_large_blocks()
    try:
        app()
    except PaintoverError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"{error.filename or 'A file'} could not be used ({error.strerror or error}). Check its permissions.")
