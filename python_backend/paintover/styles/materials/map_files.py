"""Sorts the pictures in a folder into texture sets, by their names alone."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from paintover.core.errors import PaintoverError
from paintover.styles.materials.map_names import MapName, MapSource, Slot, parse_name

MAX_ENTRIES = 20_000
"""Files and folders, in all that one call looks through."""

_SUFFIXES = {".png", ".jpg", ".jpeg", ".webp", ".tif", ".tiff", ".bmp", ".gif", ".avif", ".jp2", ".tga", ".exr"}
_SKIPPED_FOLDERS = {"__macosx", "preview", "previews", "thumbs", "thumbnails"}


@dataclass(frozen=True)
class MapFiles:
    name: str
    files: tuple[MapName, ...]

    def chosen(self, slot: Slot) -> tuple[Path, MapSource] | None:
        """The file with the preferred form of a map. Two that are equally fit are an error."""
        candidates = [file for file in self.files if file.holds(slot)]
        best = [file for file in candidates if file.rank == min(other.rank for other in candidates)]
        if len(best) > 1:
            raise PaintoverError(
                f"{best[0].path.parent} has {len(best)} candidates for one {slot} map: {_listed(best)}. "
                "Keep one, and move the rest to another folder."
            )
        return next(((file.path, source) for file in best for source in file.sources if source.slot == slot), None)


def _listed(files: list[MapName]) -> str:
    return ", ".join(file.path.name for file in files[:8]) + (", ..." if len(files) > 8 else "")


def _pictures_by_folder(root: Path) -> dict[Path, list[MapName]]:
    found, waiting, seen, left = defaultdict[Path, list[MapName]](list), [root], set[Path](), MAX_ENTRIES
    while waiting:
        folder = waiting.pop()
        if folder.resolve() in seen:  # Links may lead in a circle.
            continue
        seen.add(folder.resolve())
        try:
            entries = sorted(islice(folder.iterdir(), left + 1))
        except OSError as error:
            raise PaintoverError(f"Cannot read the folder {folder} ({error.strerror}). Check the path.") from error
        if (left := left - len(entries)) < 0:
            raise PaintoverError(f"{root} holds over {MAX_ENTRIES:,} files and folders. Give one with only textures.")
        for entry in (entry for entry in entries if not entry.name.startswith(".")):
            if entry.is_dir():
                waiting += [entry] * (entry.name.lower() not in _SKIPPED_FOLDERS)
            elif entry.suffix.lower() in _SUFFIXES:
                found[folder].append(parse_name(entry))
    return dict(sorted(found.items()))


def _grouped(files: list[MapName]) -> list[list[MapName]]:
    """Each group has a colour map."""
    sure = {file.set_key for file in files if file.keyword and not file.is_doubtful}
    groups, plain = defaultdict[tuple[str, ...], list[MapName]](list), []
    for file in files:
        if file.keyword and file.set_key in sure:
            groups[file.set_key].append(file)
        else:
            plain.append(file)
    colored = {key for key, group in groups.items() if any(file.holds("color") for file in group)}
    lone = []
    for file, picture in ((file, file.as_color()) for file in plain):
        if file.is_preview and (groups or len(plain) > 1):
            continue
        if picture.set_key not in groups:
            lone.append([picture])
        # ambientCG's preview is `Bricks076.png`, beside `Bricks076_1K-JPG_Color.jpg`.
        elif picture.set_key not in colored and groups[picture.set_key][0].stem == picture.words:
            groups[picture.set_key].append(picture)
    sets = [group for group in groups.values() if any(file.holds("color") for file in group)]
    strays = [file for group in groups.values() if group not in sets for file in group if file.sources]
    # `normal.png` belongs to the folder's only picture, whatever that is called.
    if len(only := sets or lone) == 1:
        adopted = [file for file in strays if not file.set_key or not only[0][0].set_key]
        only[0] += adopted
        strays = [file for file in strays if file not in adopted]
    if strays:
        raise PaintoverError(
            f"{strays[0].path.parent} has no colour map to go with {_listed(strays)}. "
            "Add one whose name begins alike and ends in _color, or move them away."
        )
    return sets + lone


def _name(group: list[MapName]) -> str:
    color = next(file for file in group if file.holds("color"))
    return ("_".join(color.set_key) if color.keyword else color.path.stem) or color.path.absolute().parent.name


def find_texture_sets(path: Path) -> list[MapFiles]:
    """Every set and lone picture at or under `path`, and at least one. No picture is opened."""
    if path.is_file():
        file = parse_name(path)
        if file.keyword and not file.is_doubtful and not file.holds("color"):
            raise PaintoverError(
                f"{path} is named as a {file.keyword} map. Give the colour picture or its folder, or rename it."
            )
        return [MapFiles(path.stem, (file.as_color(),))]
    found = []
    for folder, files in _pictures_by_folder(path).items():
        groups = _grouped(files)
        for group in groups:
            owns_folder = len(groups) == 1 and len(group) > 1 and folder.name.lower() != "textures"
            found.append(MapFiles(folder.resolve().name if owns_folder else _name(group), tuple(group)))
    if not found:
        raise PaintoverError(f"{path} holds no textures. Give a picture, or a folder of PNG or JPEG maps.")
    return found


def find_texture_set(path: Path) -> MapFiles:
    """The one set that `path` holds. Loose pictures beside a set of several maps are taken for its previews."""
    found = find_texture_sets(path)
    found = [files for files in found if len(files.files) > 1 or files.files[0].keyword] or found
    if len(found) > 1:
        colors = [file for files in found for file in files.files if file.holds("color")]
        raise PaintoverError(
            f"{path} holds {len(found)} materials: {_listed(colors)}. Give one picture, or a folder with one set."
        )
    return found[0]
