"""Decides whether an existing output folder is kept, refused or replaced by a new clip."""

from collections.abc import Mapping
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from paintover.clips import manifest as mf
from paintover.clips.clip import Clip
from paintover.core.errors import PaintoverError
from paintover.core.files import updating_folder
from paintover.core.outputs import check_writable

_REMEDY = "Give another folder after -o, or pass --force to replace it."


def is_free(folder: Path) -> bool:
    return not folder.is_dir() or not any(folder.iterdir())


def _mismatch(folder: Path, recipe: str, inputs: Mapping[str, str]) -> str | None:
    if not (folder / mf.MANIFEST).is_file():
        return (
            f"{folder} exists and is not a clip. Give a new or empty folder after -o, or pass --force to write in it."
        )
    try:
        manifest = Clip(folder).manifest
    except PaintoverError as error:
        return f"{error} With --force it is replaced."
    if manifest.recipe != recipe:
        return f"{folder} holds a clip of other settings. {_REMEDY}"
    if inputs and not manifest.inputs:
        return f"{folder} holds a clip that does not say which version of {min(inputs)} it was made from. {_REMEDY}"
    if changed := {name for name, _ in manifest.inputs.items() ^ inputs.items()}:
        return f"{', '.join(sorted(changed))} changed after the clip in {folder} was made. {_REMEDY}"
    return None


def is_up_to_date(folder: Path, recipe: str, inputs: Mapping[str, str], *, force: bool) -> bool:
    """Whether the folder holds this very clip. Anything else in it stops the run, unless `force` is set."""
    if is_free(folder):
        check_writable(folder)
        return False
    if (mismatch := _mismatch(folder, recipe, inputs)) is None:
        return True
    if not force:
        raise PaintoverError(mismatch)
    check_writable(folder)
    return False


def files_of(folder: Path) -> set[Path]:
    """The files that belong to the clip in `folder`, whole or not. Any others there are the user's."""
    if not (folder / mf.MANIFEST).is_file():
        return set()
    names = {mf.MANIFEST, mf.CAPTION, mf.SHEET, mf.VALIDATION}
    with suppress(ValueError):
        names |= mf.Manifest.model_validate_json((folder / mf.MANIFEST).read_bytes()).hashes.keys()
    return {folder / name for name in names}


def remove_clip(folder: Path) -> None:
    for path in files_of(folder):
        path.unlink(missing_ok=True)
    with suppress(OSError):  # It holds files of the user's.
        folder.rmdir()


def replacing_clip(folder: Path) -> AbstractContextManager[Path]:
    """Yield a folder to write a clip in. Once whole, it replaces the clip in `folder`, and no other file there."""
    return updating_folder(folder, mf.MANIFEST, files_of(folder))
