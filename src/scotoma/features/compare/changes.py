"""Which answers differ between two runs. That needs no ground truth, and shows what equal scores hide."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scotoma.features.compare.leaderboard import Scales
from scotoma.metrics.agreement import is_one_answer
from scotoma.probes.draw import DRAW
from scotoma.stats.clusters import by_cluster
from scotoma.stats.intervals import Estimate, Z, rate_interval
from scotoma.stats.sequential import anytime_z

_SAME_QUESTION = ["item_position", "condition"]
_COLUMNS = [*_SAME_QUESTION, "item", "trial", "cluster", "status", "grader", "choice", "correct", "score"]
WORSE, BETTER, OTHER = DIRECTIONS = ("worse", "better", "other")


class Parting(NamedTuple):
    """One trial on which the runs differ."""

    items: tuple[str, str]  # its item's id in each run
    trials: tuple[str, str]
    condition: str  # JSON
    direction: str  # for the second run


@dataclass(frozen=True)
class Changed:
    """Of the trials of one probe that both runs were asked, and that at least one of them answered."""

    a: str
    b: str
    probe: str
    k: int
    n: int
    share: Estimate | None
    items: Sequence[str]  # by their ids in `b`, with those that turned worse first
    lost: int  # of k: right in `a` only
    gained: int  # right in `b` only
    unread: int  # answered in one run only
    partings: Sequence[Parting] = ()

    def to_dict(self) -> dict[str, Any]:
        value, low, high = self.share or (None, None, None)
        return {
            **{"a": self.a, "b": self.b, "probe": self.probe, "k": self.k, "n": self.n},
            **{"value": value, "low": low, "high": high, "items": list(self.items)},
            **{"lost": self.lost, "gained": self.gained, "unread": self.unread},
        }


def changed_answers(scales: Scales) -> Iterator[Changed]:
    """For each probe, from the baseline on, and each pair of runs. A drawing is no answer."""
    for probe in scales.cohort.probes:
        if probe != DRAW:
            tables = {run: _replied(trials) for run, trials in scales.cohort.having(probe).items()}
            for a, b in combinations(tables, 2):
                both = tables[a].merge(tables[b], on=_SAME_QUESTION, suffixes=("_a", "_b"))
                yield _count(a, b, probe, both, scales.anytime)


def _replied(trials: pd.DataFrame) -> pd.DataFrame:
    return trials.loc[trials.status != "error", _COLUMNS].drop_duplicates(_SAME_QUESTION)


def _count(a: str, b: str, probe: str, both: pd.DataFrame, anytime: bool) -> Changed:
    both = both[(both.status_a == "answered") | (both.status_b == "answered")]
    in_one = (both.status_a != both.status_b).to_numpy(dtype=bool)
    differs = in_one | _differ(both)
    share = None
    if len(both):
        clusters = by_cluster(differs, both.cluster_b)
        share = rate_interval(clusters, anytime_z(len(clusters.sums)) if anytime else Z)
    gains = (both.score_b - both.score_a).fillna(0).to_numpy()[differs]
    order = np.lexsort((-np.abs(gains), np.select([gains < 0, gains > 0], [0, 1], 2)))
    own, gains = both[differs].iloc[order], gains[order]
    rows = zip(own.item_a, own.item_b, own.trial_a, own.trial_b, own.condition, gains, strict=True)
    return Changed(
        *(a, b, probe, len(own), len(both), share),
        items=list(dict.fromkeys(own.item_b)),
        lost=int((own.correct_a > own.correct_b).sum()),
        gained=int((own.correct_a < own.correct_b).sum()),
        unread=int(in_one.sum()),
        partings=[
            Parting(
                (one, other), (first, second), condition, WORSE if gain < 0 else BETTER if gain > 0 else OTHER
            )
            for one, other, first, second, condition, gain in rows
        ],
    )


def _differ(both: pd.DataFrame) -> NDArray[np.bool_]:
    """Two ways to write one answer, such as "2" and "2.0", are no change."""
    is_read = both.choice_a.notna() & both.choice_b.notna()
    differs = np.array(is_read & (both.choice_a != both.choice_b), dtype=bool)
    doubtful = both.loc[differs, ["grader_a", "choice_a", "choice_b", "correct_a", "correct_b"]]
    differs[np.flatnonzero(differs)] = [not is_one_answer(*row) for row in doubtful.to_numpy()]
    # An import may bring grades without the answers behind them.
    return differs | (~is_read & ((both.correct_a - both.correct_b).abs() > 0)).to_numpy(dtype=bool)
