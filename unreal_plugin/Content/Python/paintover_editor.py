"""Paintover's commands, for editor scripts.

Each returns at once and runs over the frames that follow. An editor that was started with -unattended then quits,
with the status 1 if the command failed.
"""

import unreal

__all__ = ["calibrate", "record"]


def record(address: str = "tcp://127.0.0.1:5578") -> None:
    """Play the open level for the `paintover record --engine unreal` that listens at this address."""
    _run(f"Paintover.Record {address}")


def calibrate() -> None:
    """Draw the calibration scene, and show what the backend finds."""
    _run("Paintover.Calibrate")


def _run(command: str) -> None:
    editor = unreal.get_editor_subsystem(unreal.UnrealEditorSubsystem)
    if editor is None:
        raise RuntimeError("Paintover's commands need the editor. For -game, pass -PaintoverRecord instead.")
    # With -ExecutePythonScript, the editor would otherwise quit as soon as the script returns.
    unreal.EditorPythonScripting.set_keep_python_script_alive(True)
    unreal.SystemLibrary.execute_console_command(editor.get_editor_world(), command)
