"""The commands that concern an engine's project."""

import typer

app = typer.Typer()
