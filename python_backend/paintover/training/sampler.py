"""Draws batches. A step's samples depend only on the seed and the step, whatever the resumes or process count."""

from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from paintover.clips.clip import Clip
from paintover.core.errors import PaintoverError
from paintover.training.cache import ExampleCache
from paintover.training.objective import Sample, Tensors
from paintover.training.selection import ClipSource
from paintover.training.settings import TrainingSettings

_PREFETCH = 2


@dataclass(frozen=True, eq=False)
class ExampleRef:
    cache: ExampleCache
    number: int
    names: list[str]

    def read(self) -> Tensors:
        return self.cache.read(self.number, self.names)


class BatchSampler:
    """Each source gives its weight's share of the examples, and a batch comes from one size bucket."""

    def __init__(self, caches: Mapping[ClipSource, Sequence[ExampleCache]], settings: TrainingSettings) -> None:
        self._settings, self._init_examples = settings, list[ExampleRef]()
        self._entries: dict[str, list[ExampleRef]] = defaultdict(list)
        chances: dict[str, list[float]] = defaultdict(list)
        for source, own in caches.items():
            for augmented, share in ((False, 1 - settings.augment), (True, settings.augment)):
                found = list(self._listed([cache for cache in own if cache.augmented == augmented]))
                for bucket, entry in found if share else ():
                    self._entries[bucket].append(entry)
                    chances[bucket].append(source.weight * share / len(found))
        self._within = {bucket: np.cumsum(values) for bucket, values in sorted(chances.items())}
        totals = np.array([values[-1] for values in self._within.values()])
        self.buckets = dict(zip(self._within, (totals / totals.sum()).tolist(), strict=True))

    def _listed(self, caches: Sequence[ExampleCache]) -> Iterator[tuple[str, ExampleRef]]:
        for cache in caches:
            if (index := cache.index()) is None:
                raise PaintoverError(f"{cache.path} is missing. Every machine of a run must see the output folder.")
            for number, (bucket, names) in enumerate(index):
                if bucket is not None:
                    yield bucket, ExampleRef(cache, number, names)
                elif not cache.augmented:
                    self._init_examples.append(ExampleRef(cache, number, names))

    def __len__(self) -> int:
        return sum(map(len, self._entries.values()))

    def init_examples(self) -> Iterator[tuple[Clip, Tensors]]:
        return ((entry.cache.clip, entry.read()) for entry in self._init_examples)

    def entries(self, step: int) -> list[ExampleRef]:
        """The global batch."""
        rng = np.random.default_rng([self._settings.seed, step])
        bucket = str(rng.choice(list(self.buckets), p=list(self.buckets.values())))
        within = self._within[bucket]
        return [
            self._entries[bucket][n] for n in np.searchsorted(within, within[-1] * rng.random(self._settings.batch))
        ]

    def batches(self, first: int, process: int, processes: int) -> Iterator[list[Sample]]:
        """One process's part of each batch from step `first` on, read ahead on another thread."""

        def load(step: int) -> list[Sample]:
            mine, seed = list(enumerate(self.entries(step), 1))[process::processes], self._settings.seed
            progress = step / self._settings.steps
            return [Sample(entry.read(), np.random.default_rng([seed, step, n]), progress) for n, entry in mine]

        with ThreadPoolExecutor(1, "paintover-examples") as reader:
            coming: deque[Future[list[Sample]]] = deque()
            for step in range(first, self._settings.steps):
                coming.append(reader.submit(load, step))
                if len(coming) > _PREFETCH:
                    yield coming.popleft().result()
            yield from (future.result() for future in coming)
