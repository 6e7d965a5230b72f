"""`python -m tools recipe detector SCENARIOS` makes the shipped detector, from the sandbox's true renders."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer
from paintover.clips.scenarios.scenario_file import read_scenario_file
from paintover.clips.scenarios.timeline import timeline
from paintover.clips.visibility import entity_visibility
from paintover.core.camera import rescaled
from paintover.core.files import replacing
from paintover.core.frame import PROXY_COLORS
from paintover.sandbox.level_catalog import open_level, survey_level
from paintover.sandbox.looks import BlockoutLook
from paintover.sandbox.playback import shot_of
from paintover.sandbox.stage import DEFAULT_SUN, Stage
from paintover.sandbox.themes import THEMES
from paintover.scoring.detection.builtin import load_detector_network, save_detector_network
from paintover.scoring.detection.examples import LabelledPicture, example
from paintover.scoring.detection.network import DetectorNetwork
from paintover.training.detector import fit_detector

FIRST_SEED = 30_000
_WINDOW, _VIEWS, _LOOKS = (384, 256), 8, 2


def draw_examples(stage: Stage, path: Path, number: int, motley: bool) -> Iterator[LabelledPicture]:
    """Windows on some frames of one clip, at varied scales. In a `motley` clip each entity has a colour of its own."""
    rng = np.random.default_rng([FIRST_SEED, number])
    scenario = read_scenario_file(path, seed=FIRST_SEED + number).clip(0)
    level = open_level(f"{scenario.level or 'town'}-{FIRST_SEED + number}")
    moments = list(timeline(scenario, survey_level(level)))
    stage.load(level, moments[0].sun_direction or DEFAULT_SUN)
    for index in np.linspace(0, len(moments) - 1, _VIEWS).astype(int):
        scale = rng.uniform(0.33, 0.55)
        shot = shot_of(moments[index], _WINDOW)
        camera = rescaled(shot.camera, scale, scale)
        cx, cy = np.multiply(_WINDOW, 0.5 + rng.normal(0, 0.1, 2))
        entities = [replace(entity, color=str(rng.choice(list(PROXY_COLORS)))) for entity in shot.entities]
        shot = replace(shot, camera=replace(camera, cx=cx, cy=cy), entities=entities if motley else shot.entities)
        if rng.random() < 0.4:
            shot = replace(shot, atmosphere=type(shot.atmosphere)())
        seen = entity_visibility(
            stage.blockout(shot, BlockoutLook(shadows=False)), {a.entity.id: a.shape for a in moments[index].cast}
        )
        for picture in stage.finished(shot, rng.choice(list(THEMES), _LOOKS, replace=False).tolist()).colors.values():
            yield example(picture, [entity.color for entity in shot.entities], seen)


def _examples(scenarios: list[Path], clips: int, folder: Path) -> Iterator[LabelledPicture]:
    with Stage() as stage:
        for number in range(clips):
            if not (path := folder / f"{number}.npz").exists():
                drawn = draw_examples(stage, scenarios[number % len(scenarios)], number, motley=number < 0.6 * clips)
                with replacing(path) as partial:
                    np.savez(partial, *(array for e in drawn for array in (e.jpeg, e.labels)))
            with np.load(path) as stored:
                arrays = list(stored.values())
            yield from map(LabelledPicture, arrays[::2], arrays[1::2])


def main(
    scenarios: Annotated[Path, typer.Argument(help="A folder of scenario files.")],
    work: Annotated[Path, typer.Option(help="Holds the renders, which are reused, and the result.")] = Path(
        "runs/detector"
    ),
    clips: Annotated[int, typer.Option(min=1)] = 190,
    steps: Annotated[int, typer.Option(min=0)] = 4500,
    start: Annotated[Path | None, typer.Option(help="A detector to continue from.")] = None,
) -> None:
    """Draw true renders of training levels, and train a detector on them."""
    torch.manual_seed(0)
    sources = list(_examples(sorted(scenarios.glob("*.toml")), clips, work / "renders"))
    model, losses = load_detector_network(start) if start else DetectorNetwork(), []
    for step, loss in enumerate(fit_detector(model, sources, steps), 1):
        losses.append(loss)
        if step % 100 == 0 or step == steps:
            print(f"step {step} of {steps}: loss {np.mean(losses[-100:]):.3f}", flush=True)
            save_detector_network(model, work / "detector.safetensors")
