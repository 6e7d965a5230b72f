"""Writes one piece of footage as a clip, and as augmented copies."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from paintover.clips import manifest as mf
from paintover.clips.augment import augmented_pairs
from paintover.clips.caption import caption, with_absent_cast
from paintover.clips.contact_sheet import frames_to_show
from paintover.clips.overwriting import replacing_clip
from paintover.clips.writer import ClipWriter
from paintover.core.frame import Array, Frame
from paintover.recording.importing.pieces import Piece
from paintover.recording.importing.plan import ImportSettings, SourceVideo, recipe_hash
from paintover.recording.importing.redrawing import redrawn
from paintover.recording.importing.shapes import HULLS
from paintover.recording.importing.tracks import Track
from paintover.renderers.inverse.estimate import Estimate

_ABSENT_CAST = 2


def write_piece(
    folder: Path,
    video: SourceVideo,
    piece: Piece,
    variant: int,
    pictures: Sequence[Array],
    tracks: Sequence[Track],
    estimates: Sequence[Estimate],
    recipe: ImportSettings,
) -> None:
    """Each subject is drawn as one shape throughout. A `variant` above 0 has its own, with blur and jitter."""
    rng = np.random.default_rng([recipe.seed, int(video.name[-8:], 16), piece.number, variant])
    cast = {track.subject.color: track.subject for track in tracks}
    shapes = {color: recipe.shapes[int(rng.integers(len(recipe.shapes)))] for color in sorted(cast)}
    subjects = [cast[color].model_copy(update={"shape": shape}) for color, shape in shapes.items()]
    origin = mf.Origin(
        source="footage", engine="footage", fps=video.footage.fps, level=video.name, seed=recipe.seed,
        clip=piece.number,
        recipe=recipe_hash(recipe), inputs=recipe.inputs, subjects=subjects,
    )  # fmt: skip
    blockouts = redrawn(pictures, tracks, shapes, origin.fps, estimates)
    pairs: Iterable[tuple[Frame, Array]] = zip(blockouts, pictures, strict=True)
    hulls = {track.id: HULLS[shapes[track.subject.color]] for track in tracks}
    with replacing_clip(folder) as partial, ClipWriter(partial, origin, frames_to_show(len(pictures))) as writer:
        for frame, target in augmented_pairs(pairs, rng, jitter_target=True) if variant else pairs:
            writer.add(frame, target, shapes=hulls)
        shot = ["The camera moves through the scene" if piece.camera_moves else "The camera holds still"]
        writer.finish(caption(with_absent_cast(subjects, _ABSENT_CAST, rng), recipe.description, recipe.style, shot))
