"""All that a session knows about how one level looks in one way. Only the painter's thread changes it."""

import copy
from collections.abc import Container
from dataclasses import dataclass, replace

import cv2
import numpy as np

from paintover.core.errors import PaintoverError
from paintover.core.frame import Array, Class
from paintover.history.keyframes import Keyframe
from paintover.history.packed import CLASS_BITS, DETAIL_SHIFT, FULL_DETAIL, MARKS, PackedKeyframe
from paintover.history.reproject import bordered, reusable_depth
from paintover.live import fusion, paint_checks
from paintover.live.entity_boxes import Boxes
from paintover.live.impostors.cache import ImpostorCache
from paintover.live.impostors.extraction import Cutting, cut_out
from paintover.live.memory import Memory, erased, released
from paintover.live.options import LiveOptions
from paintover.live.palette import Palette
from paintover.live.selection import best_layers
from paintover.live.shading.passes import Fill, ShaderPass, compose, survey
from paintover.live.view import View
from paintover.renderers.interface import Painted

RECENT = 2
# The share of a view that must be new for its sheet to be remembered: in passing, and where the camera has stopped.
_NEW_IN_PASSING, _NEW_AT_REST = 0.1, 0.0002
_FAINT = 30  # Loose paint's quality is below this when the painter looks.


@dataclass(frozen=True, eq=False)
class Recollection:
    """A view as it is remembered: colour and quality, and which pixels are pinned."""

    view: View
    known: Array
    pinned: Array | None

    def keyframe(self) -> Keyframe | None:
        """The renderer's context."""
        sound = self.known[..., 3] >= fusion.SOUND
        if self.pinned is not None:
            sound |= self.pinned
        if not sound.any():
            return None
        color, frame = cv2.cvtColor(self.known, cv2.COLOR_RGBA2RGB), self.view.frame
        depth_m = reusable_depth(self.view.depth_m, ~sound | (self.view.ids > 0))
        return Keyframe(frame.index, bordered(color), depth_m, frame.camera)


class World:
    """`recent` sheets are the newest few, loose paint and all. `edition` is that of its last canvas."""

    def __init__(self, options: LiveOptions) -> None:
        self.memory, self._guarded = Memory(options.memory_bytes), options.guard
        self.recent: list[PackedKeyframe] = []
        self.foreseen: list[PackedKeyframe] = []
        self.palette, self.wardrobe = Palette(), ImpostorCache()
        self.fill: Fill | None = None
        self.edition = 0

    def recall(self, view: View) -> Recollection:
        if self.fill is None:
            return Recollection(view, np.zeros((*view.ids.shape, 4), np.uint8), None)
        lasting = self.memory.budget_bytes > 0
        layers = best_layers(view.scenery, [*self.memory.sheets, *(self.recent if lasting else [])], self.memory.pins)
        pins = [sheet for sheet, _ in layers if sheet.pinned]
        known = compose(ShaderPass(view.scenery, layers, self.fill, strict=True))
        return Recollection(view, known, survey(view.scenery, pins, 1).max(axis=0) > 0 if pins else None)

    def absorb(self, recalled: Recollection, painted: Painted, *, rerolled: bool = False) -> int:
        """Take in fresh paint, and return how many entities it lacked. Raises PaintoverError if it is unusable."""
        view, known, paint = recalled.view, recalled.known, painted.color
        scenery, cutting = view.scenery, Cutting([], np.zeros(view.ids.shape, bool), 0)
        labels = scenery.inner_depths & CLASS_BITS
        void = np.zeros(labels.shape, bool) if view.frame.passthrough is None else view.frame.passthrough > 0
        if self._guarded:
            if paint_checks.is_black(paint, view.color, known):
                raise black_paint()
            if self.fill is not None and not rerolled:
                paint = paint_checks.without_drift(paint, known, ~void & (view.ids == 0), self.palette.knows(labels))
            cutting = cut_out(view, paint, painted.matte)
        parts = self._parts(view, painted, cutting, void, labels)
        self.palette = self.palette.taught(scenery, paint, ~(parts.covered | parts.void))
        self.fill = self.palette.fill()
        self.wardrobe = self.wardrobe.with_new(cutting.sprites, view.frame.entities)
        paint = fusion.uncovered(scenery, paint, self.fill, parts)
        before, resting = self.memory.at(scenery), bool(self.recent) and self.recent[0].same_view(scenery)
        settled = fusion.settle(scenery, paint, parts, known, recalled.pinned, before)
        if (
            settled.novelty > (_NEW_IN_PASSING if before is None else _NEW_AT_REST)
            or (resting and before is None)
            or not self.memory.sheets
        ):
            self.memory.add(settled.lasting)
        self.foreseen = [] if resting else self.foreseen
        self.recent = [settled.shown, *(old for old in self.recent if not old.same_view(scenery))][:RECENT]
        return cutting.dropped

    def foresee(self, recalled: Recollection, paint: Array) -> None:
        """Take in the paint of a guessed view. It is shown for a while, and never remembered."""
        view, nothing = recalled.view, np.zeros(paint.shape[:2], bool)
        assert view.frame.passthrough is not None
        unknown = view.frame.passthrough > 0
        if paint_checks.is_black(paint, view.color, recalled.known):
            raise black_paint()
        paint = paint_checks.without_drift(paint, recalled.known, ~unknown, nothing)
        parts = fusion.PaintMasks(nothing, nothing, unknown)
        sheet = fusion.settle(view.scenery, paint, parts, recalled.known, recalled.pinned, None).shown
        self.foreseen = [sheet, *self.foreseen][:RECENT]

    def _parts(self, view: View, painted: Painted, cutting: Cutting, void: Array, labels: Array) -> fusion.PaintMasks:
        if not self._guarded:
            return fusion.PaintMasks(cutting.covered, cutting.covered, void)
        # Actors that have no record cannot be moved with their paint, so they keep their proxies.
        void = void | ((labels >= Class.CHARACTER) & (labels <= Class.PICKUP))
        if painted.moving is not None and not view.frame.entities:
            void |= painted.moving
        shaded = Boxes(view.frame.entities, view.scenery).shadows(view.scenery.depth_m, view.frame.sun_direction)
        return fusion.PaintMasks(cutting.covered, cutting.covered | shaded | (view.ids > 0), void)

    def pin_of(self, view: View, region: Array) -> PackedKeyframe:
        """The region's paint as it is shown now."""
        known = self.recall(view).known
        held = region & (known[..., 3] > _FAINT)
        if not held.any():
            raise PaintoverError(
                "That region has no paint to pin yet. Wait for the painter, then pin it.", code="memory"
            )
        texels = np.dstack([known[..., :3], view.scenery.inner_texels[..., 3]])
        depths = view.scenery.inner_depths & ~(MARKS ^ CLASS_BITS) | FULL_DETAIL << DETAIL_SHIFT
        sheet = replace(PackedKeyframe.of(depths, texels, view.scenery.camera).without(~held), pinned=True)
        self.memory.check_room_for_pin(sheet)
        return sheet

    def add(self, sheet: PackedKeyframe) -> None:
        self.memory.take([sheet, *self.memory.pins, *self.memory.sheets])

    def unpin(self, region: PackedKeyframe | None) -> None:
        self.memory.take([*self.memory.sheets, *released(self.memory.pins, region)])

    def clear(
        self, region: PackedKeyframe | None, replacement: PackedKeyframe | None = None, *, sparing: Container[str] = ()
    ) -> None:
        """Forget all but the pinned paint, and the sheets named in `sparing`."""

        def left(sheet: PackedKeyframe) -> list[PackedKeyframe]:
            return [sheet] if sheet.name in sparing else [] if region is None else erased([sheet], region)

        self.foreseen = []
        self.recent = [part for sheet in self.recent for part in left(sheet)]
        self.memory.sheets = [part for sheet in self.memory.sheets for part in left(sheet)]
        if region is None:
            self.palette = self.palette.faded()
        if replacement:
            self.add(replacement)

    def copy(self) -> "World":
        """Its lists are replaced and never changed, so the two may share them."""
        twin = copy.copy(self)
        twin.memory = copy.copy(self.memory)
        return twin


def black_paint() -> PaintoverError:
    text = "The renderer painted a black picture, which was discarded. Lower the style's strength, or change style."
    return PaintoverError(text, code="render")
