"""The results as rows of text, for the terminal and for the report."""

from collections.abc import Iterator, Mapping
from typing import Any

from paintover.scoring.entity_metrics import FIGURES, HIGHER_IS_BETTER

Results = Mapping[str, Any]
Table = list[list[str]]

_BROKEN_DOWN = ("temporal_match", "position_match", "on_time", "wrong_identity", "missed_count_changes")
TRUSTED_MATCH = 0.8


def _percent(results: Results | None, name: str, *, interval: bool = False) -> str:
    if not results or name not in results["intervals"]:
        return "-"
    low, high = results["intervals"][name]
    return f"{100 * results[name]:.1f}" + (f" ({100 * low:.1f} to {100 * high:.1f})" if interval else "")


def comparison(columns: Mapping[str, Results | None]) -> Table:
    rows = [
        [
            name,
            "higher" if name in HIGHER_IS_BETTER else "lower",
            *(_percent(r, name, interval=True) for r in columns.values()),
        ]
        for name in FIGURES
    ]
    return [["% (95% interval)", "better", *columns], *rows]


def tables(results: Results) -> Iterator[Table]:
    """The first row of each is its heading."""
    truth = results["true_video"]
    yield comparison({"this video": results, "true video": truth})
    for key in ("by_size", "by_genre"):
        names = [name for name in _BROKEN_DOWN if name in next(iter(results[key].values()))]
        rows = [
            [
                part,
                str(own["entities"]),
                *(f"{_percent(own, n)} / {_percent(truth and truth[key][part], n)}" for n in names),
            ]
            for part, own in results[key].items()
        ]
        if len(rows) > 1:
            yield [[f"{key.replace('_', ' ')}: this / true", "entities", *names], *rows]


def remarks(results: Results) -> Iterator[str]:
    counts = {"clips": results["clips"], "entities": results["entities"], "count changes": results["count_changes"]}
    yield (
        ", ".join(f"{name}: {count}" for name, count in counts.items()).capitalize()
        + f". Detector: {results['detector']}."
    )
    if (truth := results["true_video"]) is None:
        yield "There is no true video, so the detector's own errors cannot be told from the renderer's."
    elif truth["temporal_match"] < TRUSTED_MATCH:
        yield (
            f"The detector finds only {truth['temporal_match']:.0%} in the true video, so these figures say little. "
            "Teach it this look with `paintover train-detector`, or pass another --detector."
        )


def laid_out(table: Table) -> str:
    widths = [max(map(len, column)) + 3 for column in zip(*table, strict=True)]
    return "\n".join("".join(map(str.ljust, row, widths)).rstrip() for row in table)


def as_text(results: Results) -> str:
    return "\n\n".join([*map(laid_out, tables(results)), "\n".join(remarks(results))])
