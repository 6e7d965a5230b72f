"""One run, from chosen clips to a style folder."""

import hashlib
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch

from paintover.core.errors import PaintoverError
from paintover.core.files import hash_of, new_folder, updating_folder
from paintover.core.outputs import blank_mark, check_writable
from paintover.renderers.nano import custom_figures, weights
from paintover.scoring.detection.registry import DetectorFor
from paintover.styles.style import Style, read_style
from paintover.training.cache import ExampleCache
from paintover.training.checkpoint import Checkpoint, adapter_of
from paintover.training.loop import Loop, StepReport
from paintover.training.objective import Objective
from paintover.training.pool import Pool
from paintover.training.previews import Previews, spread_over_levels
from paintover.training.process_group import ProcessGroup
from paintover.training.published import check_lora, labels_in, lora_files, lora_label
from paintover.training.selection import Selection, caption_of, identity_of
from paintover.training.settings import TrainingSettings
from paintover.training.style_folder import CHECKPOINT, WORK, check_output, write_style

Bar = Callable[[str, int, int], AbstractContextManager[Callable[[str], None]]]
"""Given a label, a total and how much is done, it yields a function that advances by one and shows a note."""

_RESULTS = (CHECKPOINT, "previews/step-*.png", "previews/[0-9]*-*-*.mp4", "tensorboard/events.out.tfevents.*")


@dataclass(frozen=True)
class Conduct:
    """How a run goes about its work. None of this changes the LoRA beyond rounding, so it may differ on resuming."""

    micro_batch: int | None = None
    checkpointing: bool = True
    save_every_s: float = 120
    preview_every: int | None = None
    previews: int = 3
    restart: bool = False
    force: bool = False


def _facts(selection: Selection, objective: Objective, settings: TrainingSettings) -> dict[str, object]:
    sources = [
        (source.weight, [(identity_of(clip), objective.reads_text and caption_of(clip)) for clip in clips])
        for source, clips in selection.used.items()
    ]
    clips = hashlib.sha256(repr(sources).encode()).hexdigest()
    return {**objective.facts, **asdict(settings), "clips": clips, "conditioning": objective.cache_key}


class TrainingRun:
    previews: type[Previews] = Previews

    def __init__(
        self,
        selection: Selection,
        objective: Objective,
        settings: TrainingSettings,
        output: Path,
        conduct: Conduct,
        team: ProcessGroup,
    ) -> None:
        self._selection, self._objective, self._settings = selection, objective, settings
        self._output, self._conduct, self._team = output, conduct, team
        self.work = output / WORK / objective.work_name
        self._checkpoint = Checkpoint(self.work / CHECKPOINT, _facts(selection, objective, settings))
        self._lora = output / objective.name
        self._find_step(restart=conduct.restart)
        self.seconds = self.waited_s = 0.0
        clips = spread_over_levels(selection.held_out, conduct.previews)
        self._previews = self.previews(objective, clips, self.work / "previews", writes=team.leads) if clips else None

    @classmethod
    def check_output(cls, folder: Path, objective: Objective, conduct: Conduct) -> None:
        cls._check_style(folder, objective, force=conduct.force)
        check_writable(folder / objective.name)
        if not conduct.force:
            checkpoint = Checkpoint(folder / WORK / objective.work_name / CHECKPOINT, {})
            check_lora(folder / objective.name, checkpoint, restart=conduct.restart)

    @staticmethod
    def _check_style(folder: Path, objective: Objective, *, force: bool) -> None:
        check_output(folder, objective, force=force)

    def _find_step(self, *, restart: bool = False) -> None:
        """Take up the checkpoint. With `force`, one that does not fit is discarded."""
        try:
            self.step = 0 if restart else self._checkpoint.step()
        except PaintoverError:
            if not self._conduct.force:
                raise
            self.step, restart = 0, True
        self._team.wait()
        if restart and self._team.leads:
            for path in [path for pattern in _RESULTS for path in self.work.glob(pattern)]:
                path.unlink()
        self._team.wait()

    def _note_existing_lora(self) -> None:
        """`check_output` has allowed it to be replaced, which must still hold if this run is killed and resumed."""
        self._checkpoint.replaces = [hash_of(path) for path in lora_files(self._lora)]
        copy = self.work / "lora-before-resuming"
        if self.step and self._checkpoint.saved().run is None and self._checkpoint.replaces and not copy.exists():
            with new_folder(copy) as partial:
                shutil.copytree(self._lora, partial, copy_function=shutil.copyfile, dirs_exist_ok=True)

    def prepare(self, bar: Bar, should_pause: Callable[[], bool]) -> Pool | None:
        """Load the base, and encode the clips that the cache lacks. Each process takes its share. None if paused."""
        objective, team, settings = self._objective, self._team, self._settings
        objective.load(
            team.device, torch.bfloat16 if settings.precision == "bf16" else torch.float32, sharded=team.sharded
        )
        self._checkpoint.facts["base weights"] = objective.base_hash
        self._find_step()
        ways = (False, True) if settings.augment else (False,)
        shelves = {
            source: [
                ExampleCache(clip, augmented, objective, self.work / "cache") for clip in clips for augmented in ways
            ]
            for source, clips in self._selection.used.items()
        }
        mine = [shelf for own in shelves.values() for shelf in own][team.number :: team.size]
        if missing := [shelf for shelf in mine if shelf.index() is None]:
            with bar("Encoding", len(mine), len(mine) - len(missing)) as advance, torch.no_grad():
                while missing:
                    missing.pop(0).fill()
                    advance("")
                    if should_pause():
                        break
        return None if team.mean(float(len(missing)))[0] else Pool(shelves, settings)

    def train(self, pool: Pool, bar: Bar, should_pause: Callable[[], bool]) -> None:
        """Go on to the last step, or to the first at which any process `should_pause`."""
        objective, team, settings, conduct = self._objective, self._team, self._settings, self._conduct
        if team.leads:
            self._note_existing_lora()
        torch.manual_seed(settings.seed)
        self._learner = objective.learner(settings, checkpointing=conduct.checkpointing)
        if not self.step:
            objective.start(self._learner, pool.undrawn())
        loop = Loop(objective, self._learner, settings, team, conduct.micro_batch or objective.micro_batch)
        if self.step:
            self._checkpoint.restore(self._learner, loop.optimizer)
        preview_every = conduct.preview_every or -(-settings.steps // 4)
        saved_at, smoothed = time.monotonic(), None
        with self._curves() as curves, bar("Training", settings.steps, self.step) as advance:
            for step in loop.steps(pool, self.step):
                self._note(step, curves)
                smoothed = step.loss if smoothed is None else 0.98 * smoothed + 0.02 * step.loss
                advance(f"loss {smoothed:.4f}")
                pausing, due = team.mean(
                    float(should_pause()), float(time.monotonic() - saved_at > conduct.save_every_s)
                )
                showing = step.number % preview_every == 0 or step.number == settings.steps
                if pausing or due or showing:
                    tensors = self._checkpoint.gather(self._learner, loop.optimizer)
                    if team.leads:
                        self._checkpoint.write(tensors, step.number)
                    saved_at = time.monotonic()
                if pausing:
                    break
                if showing:
                    self._show(curves)
        self._publish()

    def judge(self, detector_for: DetectorFor) -> Iterator[str]:
        if self._previews and (self._team.leads or self._team.sharded):
            yield from self._previews.verdict(read_style(self._output), detector_for)

    @contextmanager
    def _curves(self) -> Iterator[Any]:
        if not self._team.leads:
            yield None
            return
        from torch.utils.tensorboard import SummaryWriter

        # The steps that a killed run took after its last checkpoint are taken again, so their points are hidden.
        with SummaryWriter(str(self.work / "tensorboard"), purge_step=self.step + 1, flush_secs=10) as writer:
            yield writer

    def _note(self, step: StepReport, curves: Any) -> None:
        self.step, self.seconds, self.waited_s = step.number, self.seconds + step.seconds, self.waited_s + step.waited_s
        for name in ("loss", "rate", "gradient_norm", "seconds", "waited_s") if curves else ():
            curves.add_scalar(f"step/{name}", getattr(step, name), step.number)

    def _publish(self) -> Style:
        adapter = adapter_of(self._learner)
        if self._team.leads:
            label = lora_label(self._checkpoint.run, self.step)
            if labels_in(self._lora) != [label]:
                outdated = [*lora_files(self._lora), self._lora / custom_figures.FILE]
                with updating_folder(self._lora, weights.LORA_FILE, outdated) as partial:
                    self._objective.save(adapter, partial, blank_mark(label))
            self._checkpoint.replaces = []
            self._write_style()
        self._team.wait()
        return read_style(self._output)

    def _write_style(self) -> None:
        write_style(self._output, self._objective, self._selection.clips)

    def _show(self, curves: Any) -> None:
        style = self._publish()
        if self._previews and (self._team.leads or self._team.sharded):
            sheet, psnrs = self._previews.glance(style, self.step)
            if curves:
                curves.add_image("held_out/preview", sheet, self.step, dataformats="HWC")
                for name, value in psnrs.items():
                    curves.add_scalar(f"held_out/psnr_{name}", value, self.step)
