"""Makes clips of render passes: their colour is the finished view, and their geometry is drawn as its blockout."""

import hashlib
import logging
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from paintover.clips import manifest as mf
from paintover.clips.augment import augmented_pairs
from paintover.clips.caption import caption
from paintover.clips.clip import Clip
from paintover.clips.contact_sheet import frames_to_show
from paintover.clips.footage_in import find_footage
from paintover.clips.overwriting import is_up_to_date, remove_clip, replacing_clip
from paintover.clips.passes.blockout import as_blockout
from paintover.clips.passes.sequence import PassSequence
from paintover.clips.validation.validate import store_report, validate
from paintover.clips.writer import ClipWriter
from paintover.core.errors import PaintoverError
from paintover.core.files import hash_of
from paintover.core.frame import IMAGE_FIELDS, Array, Frame
from paintover.core.progress import tracked
from paintover.core.shards import Shard
from paintover.recording.importing.plan import ImportSettings, clip_folders, recipe_hash
from paintover.renderers import sizing
from paintover.renderers.interface import RendererSpec

log = logging.getLogger("paintover")


def _hash_of_all(paths: Iterable[Path]) -> str:
    return hashlib.sha256("".join(map(hash_of, paths)).encode()).hexdigest()


class PassImport:
    """One sequence, cut into pieces of the longest length. A cut between shots is marked within its clip."""

    def __init__(self, source: Path, output: Path, recipe: ImportSettings, camera: str | None) -> None:
        self._passes = passes = PassSequence(source, camera, usual_fps=recipe.fps)
        if missing := [role for role in ("color", "depth") if role not in passes.layers]:
            raise PaintoverError(f"{source} has no {missing[0]} pass, and a clip needs colour and depth. Render both.")
        if source.is_dir() and (videos := [path for path in find_footage(source) if path.is_file()]):
            log.warning("%s is read as render passes. To import a video in it, such as %s, name it.", source, videos[0])
        self._output, self._recipe, self._fps = output, recipe, min(recipe.fps, passes.fps)
        title = (source if source.is_dir() else source.parent).resolve().name[:100]
        self._name = f"{title}-{_hash_of_all(passes.files(passes.numbers[:1]))[:8]}"
        step = passes.fps / self._fps
        kept = [int(tick * step + 1e-6) for tick in range(math.ceil(len(passes.numbers) / step - 1e-6))]
        self._pieces = [kept[start : start + recipe.frames] for start in range(0, len(kept), recipe.frames)]

    def _folder(self, piece: int, variant: int) -> Path:
        return self._output / self._name / (f"clip-{piece:04}" + f"-v{variant}" * bool(variant))

    def _pairs(self, indices: Sequence[int]) -> Iterator[tuple[Frame, Array]]:
        spec = RendererSpec("import", 1, False, 1, self._recipe.most_pixels, frozenset(IMAGE_FIELDS), False)
        fit = sizing.fit_for(self._passes.size, spec)
        for tick, frame in enumerate(tracked(self._passes.frames(indices), len(indices), "Redrawing")):
            finished = sizing.fitted(replace(frame, index=tick, time_s=tick / self._fps), fit, spec)
            yield as_blockout(finished), finished.color

    def _write(self, piece: int, variant: int, inputs: dict[str, str]) -> list[str]:
        """The validator's errors. A clip that has any is kept, and training leaves it out."""
        recipe, indices = self._recipe, self._pieces[piece]
        origin = mf.Origin(
            source="footage", engine=self._passes.tool, fps=self._fps, level=self._name, seed=recipe.seed, clip=piece,
            recipe=recipe_hash(recipe), inputs=inputs,
        )  # fmt: skip
        rng, pairs = (
            np.random.default_rng([recipe.seed, int(self._name[-8:], 16), piece, variant]),
            self._pairs(indices),
        )
        with replacing_clip(self._folder(piece, variant)) as partial:
            with ClipWriter(partial, origin, frames_to_show(len(indices))) as writer:
                for frame, target in augmented_pairs(pairs, rng, jitter_target=True) if variant else pairs:
                    writer.add(frame, target)
                writer.finish(caption([], recipe.description, recipe.style))
            clip = Clip(partial)
            store_report(clip, report := validate(clip))
        for finding in (finding for finding in report.findings if finding.check == "depth_unit"):
            log.warning("%s", finding.message)
        return [finding.message for finding in report.findings if finding.severity == "error"]

    def run(self, variants: int, shard: Shard, *, dry_run: bool, force: bool) -> list[str]:
        """What went wrong, if anything."""
        passes, recipe, faults = self._passes, self._recipe, list[str]()
        print("\n".join(passes.summary), flush=True)
        whole = [piece for piece, indices in enumerate(self._pieces) if len(indices) >= recipe.shortest]
        places = {self._folder(piece, variant) for piece in whole for variant in range(1 + variants)}
        outdated = [
            folder
            for folder in sorted(set(clip_folders(self._output, self._name)) - places)
            if (folder / mf.MANIFEST).is_file() and Clip(folder).manifest.recipe != recipe_hash(recipe)
            if not is_up_to_date(folder, recipe_hash(recipe), {}, force=force)
        ]
        for piece in shard.of(range(len(self._pieces))):
            numbers = [passes.numbers[index] for index in self._pieces[piece]]
            span = f"{passes.source} frames {numbers[0]} to {numbers[-1]}"
            if piece not in whole:
                print(f"dropped  {span}: it has {len(numbers)} frames, and --shortest is {recipe.shortest}.")
                continue
            inputs = {"The passes": _hash_of_all(passes.files(numbers))}
            inputs |= {path.name: hash_of(path) for path in passes.side_files}
            todo = [
                variant
                for variant in range(1 + variants)
                if not is_up_to_date(self._folder(piece, variant), recipe_hash(recipe), inputs, force=force)
            ]
            for variant in () if dry_run else todo:
                errors = self._write(piece, variant, inputs)
                faults += [f"{self._folder(piece, variant)} failed validation: {error}" for error in errors]
            state = "done" if not todo else "kept" if dry_run else "wrote"
            print(f"{state:9}{span}: {self._folder(piece, 0)}", flush=True)
        for folder in () if dry_run else outdated:
            remove_clip(folder)
            print(f"removed  {folder}: it was of other settings.")
        if not whole:
            faults.append(f"{passes.source} has too few frames for a clip. Render more, or lower --shortest.")
        return faults
