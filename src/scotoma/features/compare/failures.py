"""Which items every run fails, and which only one does."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from scotoma.features.compare.leaderboard import Leaderboard
from scotoma.features.compare.metrics import HIGHER, Figure


@dataclass(frozen=True)
class Failures:
    figure: Figure
    items: int  # eligible in every run
    shared: Sequence[str]  # by their ids in the first run
    expected: float  # how many would be shared if the runs failed independently
    own: Mapping[str, Sequence[str]]  # by run, and by its own ids
    several: int  # failed by more than one run, but not by all

    def to_dict(self) -> dict[str, Any]:
        return self.figure.to_dict() | {
            "items": self.items,
            "shared": list(self.shared),
            "shared_by_chance": self.expected,
            "own": {run: list(items) for run, items in self.own.items()},
            "several": self.several,
        }


def failures(board: Leaderboard) -> Iterator[Failures]:
    """For each probe's first metric that counts successes or faults. An item fails in most of its trials."""
    first: dict[str, str] = {}
    for figure in board.figures:
        gauges = board.scales.gauges[figure.probe]
        sides = {run: found for run, gauge in gauges.items() if (found := gauge.side(figure))}
        is_counted = all(metric.is_count and not metric.unit for _, metric in sides.values())
        if len(sides) < 2 or not is_counted or not figure.better or figure.is_control:
            continue
        if first.setdefault(figure.probe, figure.metric) != figure.metric:
            continue
        shares = {}
        for run, (side, _) in sides.items():
            positions = gauges[run].trials.groupby("set").item_position.first()[side.sets].to_numpy()
            bad = 1 - side.values[:, 0] if figure.better == HIGHER else side.values[:, 0]
            shares[run] = pd.Series(bad).groupby(positions).mean()
        failed = pd.DataFrame(shares).dropna() > 0.5
        if len(failed):
            yield _count(board, figure, failed)


def _count(board: Leaderboard, figure: Figure, failed: pd.DataFrame) -> Failures:
    runs, how_many = list(failed.columns), failed.sum(axis=1)

    def ids(run: str, marks: pd.Series) -> list[str]:
        return [board.scales.cohort.items[run][position].id for position in failed.index[marks]]

    return Failures(
        figure,
        len(failed),
        ids(runs[0], how_many == len(runs)),
        float(np.prod(failed.mean()) * len(failed)),
        {run: ids(run, failed[run] & (how_many == 1)) for run in runs},
        int(((how_many > 1) & (how_many < len(runs))).sum()),
    )
