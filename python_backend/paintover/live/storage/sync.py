"""Keeps a world in step with its store. An edit is written to the store, and reaches every session from there."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

import numpy as np

from paintover.core.camera import same_camera
from paintover.core.errors import PaintoverError
from paintover.history.packed import PackedKeyframe, new_name
from paintover.live.fill_model import FillModel
from paintover.live.fusion import RELIABLE
from paintover.live.memory import MAX_KEYFRAMES, erased, released
from paintover.live.shading.passes import survey
from paintover.live.storage.files import Kind, StoredEntry, UnreadableError, fault
from paintover.live.storage.probes import Evidence, Probes, probe_step
from paintover.live.storage.store import MemoryStore
from paintover.live.world import World

MAX_STORED_VIEWS = 1024
_KEPT_CLEARS = 32
_MAX_PAGED_IN = 8


def _number(name: str) -> int:
    """A clear's name starts with its number."""
    return int(name[:16], 16)


class Persistence:
    """`author` names this session. Unless it is `shared`, it neither shows nor changes what others have stored."""

    def __init__(self, world: World, store: MemoryStore, author: str, notify: Callable[[str], None], *, shared: bool):
        self._world, self._store, self._author, self._notify, self._shared = world, store, author, notify, shared
        self._listing: dict[str, Kind] | None = None
        self._entries: dict[str, StoredEntry] = {}
        self._offered: set[str] = set()
        self._evidence: dict[str, Evidence] = defaultdict(Evidence)
        self._last_clear: int | None = None
        self._probes: Probes | None = None

    @property
    def has_unsaved(self) -> bool:
        return any(keyframe.name not in self._entries for keyframe in self._world.memory.keyframes)

    def sync(self, view: Callable[[], PackedKeyframe], *, moved: bool = True) -> bool:
        """Take in what has been stored since the last call, and return whether any paint must go at once.

        `view` gives what the session sees. It is asked only if there is something to compare that with.
        """
        try:
            listing = self._store.listing()
        except PaintoverError as error:
            self._notify(str(error))
            return False
        changed, self._listing = listing != self._listing, listing
        gone = self._entries.keys() - listing.keys()
        if changed:
            self._entries = {name: entry for name, entry in self._entries.items() if name not in gone}
            for name in listing.keys() - self._entries.keys():
                with self._reading():
                    self._entries[name] = self._store.entry(name, listing[name])
        doubtful = [entry for entry in self._entries.values() if self._is_in_doubt(entry)]
        if doubtful and (changed or moved):
            self._judge(doubtful, Probes.of(view()))
        elif not changed:
            return False
        edited = self._drop(gone | {entry.name for entry in doubtful if not self._is_shown(entry)})
        return edited | self._replay_clears() | self._load()

    def page_in(self, view: Callable[[], PackedKeyframe]) -> None:
        """Load the stored views that show what the view lacks paint for. The store may hold more than fits."""
        memory = self._world.memory
        held = {keyframe.name for keyframe in memory.keyframes}
        if not memory.budget_bytes or not (absent := [e for e in self._shown("view") if e.name not in held]):
            return
        scenery = view()
        probes, keyframes = Probes.of(scenery), [*memory.pins, *memory.keyframes]
        lacking = probes.solid.copy()
        if keyframes:
            lacking &= survey(scenery, keyframes, probe_step(scenery.size)).max(axis=0) < RELIABLE
        if not lacking.any():
            return
        offers = {entry: probes.seen_by(entry.paint_probes)[0] for entry in absent}
        for _ in range(min(_MAX_PAGED_IN, len(offers))):
            gains = {entry: int(np.count_nonzero(offer & lacking)) for entry, offer in offers.items()}
            if not gains[best := max(gains, key=gains.__getitem__)]:
                return
            del offers[best]
            with self._reading():
                keyframe = self._store.keyframe(best)
                if (gained := lacking & (survey(scenery, [keyframe], probe_step(scenery.size))[0] >= RELIABLE)).any():
                    lacking &= ~gained
                    memory.take([keyframe, *memory.keyframes, *memory.pins])

    @contextmanager
    def editing(self, view: PackedKeyframe) -> Iterator[None]:
        """The methods below are called within this, which brings the world up to date before and after."""
        self._probes = Probes.of(view)
        try:
            with self._store.writing():
                self.sync(lambda: view)
                yield
        finally:
            self.sync(lambda: view)

    @property
    def clears(self) -> int:
        """How many there have been, by anyone."""
        return max((_number(name) for name, kind in (self._listing or {}).items() if kind == "clear"), default=0)

    def add(self, keyframe: PackedKeyframe) -> None:
        self._store.add(self._entry("pin" if keyframe.pinned else "view", keyframe.name, self._probes), keyframe)

    def unpin(self, region: PackedKeyframe | None) -> None:
        for entry in self._editable("pin", region):
            self._replace(entry, lambda pin: released([pin], region))

    def clear(self, region: PackedKeyframe | None, replacement: PackedKeyframe | None = None) -> None:
        for entry in self._editable("view", region):
            if region is None:
                self._store.remove(entry)
            else:
                self._replace(entry, lambda keyframe: erased([keyframe], region))
        if replacement:
            self.add(replacement)
        if not self._shared:
            self._world.clear(region, sparing=self._entries)
            return
        # Last, so that a session which sees it finds the other files as they are to be.
        self._store.add(self._entry("clear", new_name(self.clears + 1), self._probes), region)
        for entry in self._entries.values():
            if entry.kind == "clear" and _number(entry.name) <= self.clears + 1 - _KEPT_CLEARS:
                self._store.remove(entry)

    def save(self) -> None:
        """Store the views that are not stored yet. Only this session's own earlier paint of a view is replaced."""
        if not self.has_unsaved:
            return
        with self._store.writing():
            # First, or paint that somebody has cleared would come back.
            self.sync(lambda: self._world.memory.keyframes[0])
            unsaved = [keyframe for keyframe in self._world.memory.keyframes if keyframe.name not in self._entries]
            stored = [entry for entry in self._entries.values() if entry.kind == "view"]
            if len(stored) + len(unsaved) > MAX_STORED_VIEWS:
                raise fault(
                    f"{self._store.key.level_name} has {len(stored)} saved views in this style, and {len(unsaved)} "
                    f"more would pass the limit of {MAX_STORED_VIEWS}. Clear some paint; its pins stay."
                )
            for keyframe in unsaved:
                entry = replace(
                    self._entry("view", keyframe.name, Probes.of(keyframe)), camera=keyframe.camera, size=keyframe.size
                )
                self._store.add(entry, keyframe)
                self._entries[keyframe.name] = entry
                for old in stored:
                    if old.author == self._author and old.size == keyframe.size and self._is_replaced(old, keyframe):
                        self._store.remove(old)

    def _is_replaced(self, old: StoredEntry, keyframe: PackedKeyframe) -> bool:
        """Whether the keyframe is of the same view and has paint wherever the old one had."""
        if not (old.camera and same_camera(old.camera, keyframe.camera)):
            return False
        with self._reading():
            return not self._store.keyframe(old).inner_depths[keyframe.inner_depths == 0].any()
        return False

    def _entry(self, kind: Kind, name: str, probes: Probes | None) -> StoredEntry:
        assert probes is not None
        return StoredEntry(
            kind, name, self._author, self._store.key.project is not None, probes, self._world.fill_model.sums
        )

    def _replace(self, entry: StoredEntry, edit: Callable[[PackedKeyframe], list[PackedKeyframe]]) -> None:
        """What is left is written before the old file goes, so that a kill in between loses nothing."""
        old = None
        with self._reading():
            old = self._store.keyframe(entry)
        if old is None or (left := edit(old)) == [old]:
            return
        for keyframe in left:
            self._store.add(replace(entry, kind="pin" if keyframe.pinned else "view", name=keyframe.name), keyframe)
        self._store.remove(entry)

    def _is_in_doubt(self, entry: StoredEntry) -> bool:
        known = entry.claimed or entry.author == self._author or self._evidence[entry.author].settled
        return self._shared and not known

    def _is_ours(self, entry: StoredEntry) -> bool:
        return entry.author == self._author or (self._shared and (entry.claimed or self._evidence[entry.author].same))

    def _is_shown(self, entry: StoredEntry) -> bool:
        return self._is_ours(entry) or (self._shared and not self._evidence[entry.author].different)

    def _shown(self, kind: Kind) -> list[StoredEntry]:
        """Newest first."""
        entries = (entry for entry in self._entries.values() if entry.kind == kind and self._is_shown(entry))
        return sorted(entries, key=lambda entry: entry.name, reverse=True)

    def _editable(self, kind: Kind, region: PackedKeyframe | None) -> list[StoredEntry]:
        """A region is matched surface by surface. An edit of the whole level takes only what is known to be of it."""
        shown = self._shown(kind)
        if region is not None:
            return shown
        if spared := sum(not self._is_ours(entry) for entry in shown):
            self._notify(
                f"{spared} stored {kind}s of {self._store.key.level_name} were left, since they are of places that "
                "this session has not seen, and may be another game's. Look there and try again, or name a project."
            )
        return [entry for entry in shown if self._is_ours(entry)]

    def _judge(self, doubtful: list[StoredEntry], probes: Probes) -> None:
        for entry in doubtful:
            self._evidence[entry.author].add(probes, entry.probes)
        if any(entry.kind != "clear" and not self._is_shown(entry) for entry in doubtful):
            self._notify(
                f"Some stored paint of {self._store.key.level_name} is of other geometry, so it is neither shown nor "
                "changed. If two games have a level of that name, give each a project."
            )

    def _drop(self, names: set[str]) -> bool:
        memory = self._world.memory
        kept = [keyframe for keyframe in (*memory.pins, *memory.keyframes) if keyframe.name not in names]
        self._offered -= names
        if dropped := len(kept) < len(memory.pins) + len(memory.keyframes):
            memory.take(kept)
        return dropped

    def _replay_clears(self) -> bool:
        """Stored views were cleared by whoever asked. This clears the paint that only this session has."""
        since, self._last_clear = self._last_clear, self.clears
        if since is None or not self._shared:
            return False
        fresh = [entry for entry in self._entries.values() if entry.kind == "clear" and _number(entry.name) > since]
        if edited := self.clears - since > _KEPT_CLEARS and any(map(self._is_shown, fresh)):
            self._world.clear(None, sparing=self._entries)
            self._notify(
                f"Others made over {_KEPT_CLEARS} edits to {self._store.key.level_name} while this session was away, "
                "so its unsaved paint there was dropped. Pins and saved paint are kept."
            )
        for entry in fresh:
            if self._is_shown(entry) if entry.camera else self._is_ours(entry):
                with self._reading():
                    self._world.clear(self._store.keyframe(entry) if entry.camera else None, sparing=self._entries)
                edited = True
        return edited

    def _load(self) -> bool:
        """Every pin, and as many new views as there is room for. Returns whether the pins changed."""
        world, memory = self._world, self._world.memory
        held = {keyframe.name: keyframe for keyframe in (*memory.pins, *memory.keyframes)}
        pins, views = [], list(memory.keyframes)
        for entry in self._shown("pin"):
            with self._reading():
                pins.append(held.get(entry.name) or self._store.keyframe(entry))
        room = memory.budget_bytes - sum(keyframe.nbytes for keyframe in (*pins, *views))
        for entry in self._shown("view"):
            if entry.name not in self._offered | held.keys() and entry.nbytes <= room and len(views) < MAX_KEYFRAMES:
                with self._reading():
                    views.append(self._store.keyframe(entry))
                room -= entry.nbytes
            self._offered.add(entry.name)
        repinned = pins != memory.pins
        if repinned or views != memory.keyframes:
            memory.take([*pins, *views])
        if world.fill is None and (painted := [*self._shown("view"), *self._shown("pin")]):
            world.fill_model = FillModel(max(painted, key=lambda entry: entry.name).palette)
            world.fill = world.fill_model.fill()
        return repinned

    @contextmanager
    def _reading(self) -> Iterator[None]:
        """One damaged file must not hide the others. It is left where it is."""
        try:
            with suppress(FileNotFoundError):
                yield
        except UnreadableError as error:
            self._notify(str(error))
