"""The commands that concern an engine's project. Each imports what it needs, so that `--help` is quick."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from paintover.cli.options import MAX_CLIPS, MAX_TIMEOUT_S

app = typer.Typer()

_NEXT_STEP = {
    "unreal": "Open the project, and let Unreal build the plugin.",
    "unity": "Open the project, and choose Window > Paintover > Preview.",
}


@app.command(name="install")
def install_plugin(
    engine: Annotated[Literal["unreal", "unity"], typer.Argument(metavar="unreal|unity")],
    project: Annotated[Path, typer.Argument(metavar="PROJECT")],
    force: Annotated[bool, typer.Option("--force", help="Move changed plugin files to a backup folder.")] = False,
) -> None:
    """Copy the engine's plugin into a project, or bring it up to date. Files of your own are kept."""
    from paintover.cli.installer.install import install

    done = install(engine, project, force=force)
    if done.backup:
        print(f"Your changed files are now in {done.backup}")
    if done.written or done.removed:
        print(f"Installed {done.folder} ({done.written} files written, {done.removed} removed). {_NEXT_STEP[engine]}")
    else:
        print(f"{done.folder} is up to date.")


@app.command()
def agent(
    build: Annotated[Path, typer.Argument(metavar="UNITY_BUILD")],
    scenario: Annotated[Path, typer.Argument(metavar="SCENARIO.toml")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="CLIPS_DIR")],
    python: Annotated[Path, typer.Option(help="The Python of an environment that has mlagents-envs.")],
    policy: Annotated[Path | None, typer.Option(help="A file with act(behavior, steps, spec); else random.")] = None,
    clips: Annotated[
        int | None, typer.Option(min=1, max=MAX_CLIPS, help="How many, in place of the scenario's number.")
    ] = None,
    timeout: Annotated[
        int, typer.Option(min=10, max=MAX_TIMEOUT_S // 2, help="The most seconds to wait for the build.")
    ] = 120,
) -> None:
    """Launch a Unity build through ML-Agents, and record clips while a policy plays it."""
    from paintover.recording.ml_agents import AgentRun, record_agent

    record_agent(AgentRun(build, scenario, output, python, policy, clips, timeout))
