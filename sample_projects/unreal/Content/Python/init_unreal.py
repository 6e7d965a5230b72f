"""Builds the level the first time that the project is opened."""

import build_blockout
import unreal


def _once_the_editor_is_up(_seconds: float) -> None:
    unreal.unregister_slate_post_tick_callback(_handle)
    build_blockout.build()


if unreal.is_editor() and not build_blockout.is_built():
    _handle = unreal.register_slate_post_tick_callback(_once_the_editor_is_up)
