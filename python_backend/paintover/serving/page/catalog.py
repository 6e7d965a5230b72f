"""The styles as the page and live sessions see them: each file as it is now, with its unsaved draft on top."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from paintover.core.errors import PaintoverError
from paintover.core.files import ASSETS
from paintover.renderers.interface import Renderer
from paintover.serving.snapshots.store import StyleValues
from paintover.styles.editing import Editing, Reference, Saving, StyleEdit, StyleFolder
from paintover.styles.materials.loading import files_of
from paintover.styles.style import DEFAULT_STYLE, Style, read_style

MAX_DRAFTS = 64


@dataclass(frozen=True)
class Draft:
    """A `reference` of None leaves the file's, and False removes it."""

    edit: StyleEdit = field(default_factory=StyleEdit)
    reference: Reference | bool | None = None


@dataclass(frozen=True)
class StyleSource:
    """All that a live style was made from. `assets` changes whenever its look, reference, LoRA or textures do.

    `name` is the one that it is listed by, which for a linked folder is not the style's own.
    """

    name: str
    style: Style
    assets: int
    edit: StyleEdit = field(compare=False)


@dataclass(frozen=True)
class LiveStyle(Style):
    """`source` outlives a client's adjustments, so they can be told from a change to the file."""

    source: StyleSource | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class _File:
    """`style` is None if the file cannot be read. With one, `error` is why the renderer refuses its steps."""

    path: Path
    stamp: int
    style: Style | None
    error: str | None
    assets: int = 0


def listed_name(style: Style) -> str:
    return style.source.name if isinstance(style, LiveStyle) and style.source else style.name


def _stamp(*paths: Path) -> int:
    def facts() -> Iterator[object]:
        for path in paths:
            with suppress(OSError):
                found = path.stat()
                yield path, found.st_mtime_ns, found.st_size, found.st_ino

    return hash(tuple(facts()))


class StyleCatalog:
    """`revision` rises whenever `describe` changes. Other threads may call `live_style`, `stamp`, `draft` and
    `path_of`.
    """

    def __init__(self, folder: StyleFolder, renderer: Renderer) -> None:
        self._folder, self._renderer, self.revision = folder, renderer, 0
        self._files: dict[str, _File] = {}
        self._drafts: dict[str, Draft] = {}
        self._accepted_steps: set[int | None] = {None}

    def live_style(self, name: str | None) -> LiveStyle:
        name = name or DEFAULT_STYLE
        edit = self.draft(name).edit  # Before the file, which a save writes before it drops the draft.
        style = edit.applied_to(self._folder.get(name))
        return LiveStyle(**vars(style), source=StyleSource(name, style, self._assets(style), edit))

    def stamp(self, name: str) -> int:
        """It changes whenever the saved style's paint may."""
        style = self._folder.get(name)
        return hash((repr(style), self._assets(style)))

    def refresh(self) -> None:
        files = {name: self._read(name, path) for name, path in self._folder.paths().items()}
        if files != self._files:
            self._files = files
            self.revision += 1
            for name, draft in list(self._drafts.items()):
                self._keep(name, draft)

    def describe(self) -> list[dict[str, Any]]:
        self.refresh()
        shipped = {path.stem for path in (ASSETS / "styles").glob("*.toml")}
        # There are only nine keys, and the user's own styles need them most.
        names = sorted(self._files, key=lambda name: (name != DEFAULT_STYLE, name in shipped))
        return [self._describe(name, self._files[name]) for name in names]

    def path_of(self, name: str) -> Path | None:
        return file.path if (file := self._files.get(name)) else None

    def draft(self, name: str) -> Draft:
        return self._drafts.get(name, Draft())

    def edit(self, editing: Editing) -> None:
        self._keep(editing.name, self._merged(editing))
        self.revision += 1

    def discard(self, name: str) -> None:
        self._drafts.pop(name, None)
        self.revision += 1

    def save(self, saving: Saving) -> Path:
        """Write the draft, with whatever further changes `saving` holds."""
        draft = self._merged(saving)
        file = self._folder.save(saving.model_copy(update=vars(draft)))
        self.discard(saving.name)
        return file

    def _merged(self, editing: Editing) -> Draft:
        self._folder.get(editing.name)
        self.refresh()
        if isinstance(editing.edit.steps, int):
            self._check_steps(editing.name, editing.edit.steps)
        if editing.name not in self._drafts and len(self._drafts) >= MAX_DRAFTS:
            raise PaintoverError(f"{MAX_DRAFTS} styles have unsaved changes. Save or revert one.")
        draft = self.draft(editing.name)
        return Draft(draft.edit.then(editing.edit), draft.reference if editing.reference is None else editing.reference)

    def _keep(self, name: str, draft: Draft) -> None:
        """Only what differs from the file. A missing or damaged file may come back, so its draft stays whole."""
        if (file := self._files.get(name)) and file.style:
            removes_nothing = draft.reference is False and file.style.reference is None
            draft = Draft(draft.edit.beyond(file.style), None if removes_nothing else draft.reference)
        if draft == Draft():
            self._drafts.pop(name, None)
        else:
            self._drafts[name] = draft

    def _check_steps(self, name: str, steps: int | None) -> None:
        """Only a renderer knows what it takes. With no LoRA or reference to load, asking costs next to nothing."""
        if steps not in self._accepted_steps:
            try:
                self._renderer.open_session(0).set_style(Style(name, steps=steps))
            except PaintoverError as error:
                raise PaintoverError(str(error), code="style", field="steps") from None
            self._accepted_steps.add(steps)

    def _assets(self, style: Style) -> int:
        lora = style.lora_for(self._renderer.spec.name)
        textures = (file for material in style.look.materials.values() for file in files_of(material))
        trained = sorted([*lora.glob("*"), *lora.glob("materials/*")]) if lora else []
        # Two looks are equal even if only one sets a key to its default, which overrides what the style inherits.
        own = style.look.model_dump_json(exclude_unset=True)
        return hash((own, _stamp(*filter(None, [style.reference, lora]), *trained, *textures)))

    def _read(self, name: str, path: Path) -> _File:
        stamp, known, style = _stamp(path), self._files.get(name), None
        if known and known.style and (known.stamp, known.assets) == (stamp, self._assets(known.style)):
            return known
        try:
            style = read_style(path)
            self._check_steps(name, style.steps)
        except PaintoverError as error:
            return _File(path, stamp, style, str(error), self._assets(style) if style else 0)
        return _File(path, stamp, style, None, self._assets(style))

    def _describe(self, name: str, file: _File) -> dict[str, Any]:
        draft, style, target = self.draft(name), file.style, self._folder.file_for(name, file.path)
        reference = draft.reference
        found: dict[str, Any] = {
            "name": name, "edit": draft.edit.model_dump(exclude_defaults=True),
            "new_reference": reference.digest if isinstance(reference, Reference) else reference,
        }  # fmt: skip
        if style is None:
            return found | {"error": file.error}
        return StyleValues.of(style).model_dump() | found | {
            "file": str(target), "is_saved": target == file.path, "stamp": f"{file.stamp} {file.assets}",
            "reference": style.reference and style.reference.name, "steps_error": file.error,
            "has_lora": style.lora_for(self._renderer.spec.name) is not None,
        }  # fmt: skip
