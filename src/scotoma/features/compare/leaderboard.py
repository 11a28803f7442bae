"""Each run's figures on the shared items, and each pair's differences, corrected as one family."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, groupby
from typing import Any, NamedTuple

import numpy as np

from scotoma.features.compare.cohort import Cohort
from scotoma.features.compare.metrics import Figure, ProbeMetrics
from scotoma.features.compare.paired import LEVEL, Paired, paired_difference
from scotoma.features.compare.selectors import (
    CHANNEL,
    Selector,
    headline,
    root_scores,
    select,
    split,
    unread_figures,
)
from scotoma.metrics.base import Scale
from scotoma.probes.registry import classes_of
from scotoma.results.metrics import MetricRow
from scotoma.stats.significance import holm

_EXAMPLES = 5


class Breakdown(NamedTuple):
    figure: Figure
    key: str
    parts: Sequence[Figure]


@dataclass(frozen=True)
class Difference:
    """Run `b` less run `a`."""

    a: str
    b: str
    figure: Figure
    paired: Paired | None  # None where no item is eligible on both sides
    rose: Sequence[str] = ()  # a few items, by their ids in `b`
    fell: Sequence[str] = ()
    p: float = 1.0

    @property
    def holds(self) -> bool:
        return self.p < LEVEL

    @property
    def winner(self) -> str | None:
        if not (self.holds and self.paired and self.figure.better):
            return None
        return self.b if self.paired.effect * self.figure.better > 0 else self.a

    def to_dict(self) -> dict[str, Any]:
        paired = self.paired
        effect, low, high = paired.interval() if paired else (None, None, None)
        return {
            **{"a": self.a, "b": self.b, **self.figure.to_dict()},
            **{"effect": effect, "low": low, "high": high},
            **{"p": self.p, "p_uncorrected": paired.p if paired else 1.0},
            **{"value_a": paired and paired.before, "value_b": paired and paired.after},
            **{"n": len(paired.sets) if paired else 0, "units": paired.units if paired else 0},
            **{"significant": self.holds, "better": self.winner},
            **{"rose": list(self.rose), "fell": list(self.fell)},
        }


class Scales:
    """Measures a cohort's runs, alone and in pairs."""

    def __init__(self, cohort: Cohort) -> None:
        self.cohort = cohort
        # One run's race picks the trials that all are measured on.
        self.anytime = any(each.is_adaptive for each in cohort.entrants)
        seeds = {each.name: each.seed for each in cohort.entrants}
        self.gauges = {
            probe: {
                run: ProbeMetrics(probe, trials, cohort.items[run], self.anytime, seeds[run])
                for run, trials in cohort.having(probe).items()
            }
            for probe in cohort.probes
        }

    @cached_property
    def all(self) -> list[ProbeMetrics]:
        return [gauge for by_run in self.gauges.values() for gauge in by_run.values()]

    def rows(self, figure: Figure) -> dict[str, MetricRow]:
        rows = {run: gauge.row(figure) for run, gauge in self.gauges[figure.probe].items()}
        return {run: row for run, row in rows.items() if row}

    def difference(self, a: str, b: str, figure: Figure) -> Difference | None:
        """None if either run lacks the figure."""
        gauges = self.gauges.get(figure.probe, {})
        before, after = (gauges[run].side(figure) if run in gauges else None for run in (a, b))
        if not (before and after):
            return None
        is_rate = figure.scale in (Scale.RATE, Scale.GAP)
        paired = paired_difference(
            before[0], after[0], after[1].combine, is_rate=is_rate, anytime=self.anytime
        )
        if paired is None:
            return Difference(a, b, figure, None)
        rose, fell = (_turned(paired, sign, gauges[b]) for sign in (1, -1))
        return Difference(a, b, figure, paired, rose, fell)


@dataclass(frozen=True)
class Leaderboard:
    scales: Scales
    figures: Sequence[Figure]
    breakdowns: Sequence[Breakdown]
    rows: Mapping[Figure, Mapping[str, MetricRow]]  # of the figures and of their parts, by run
    differences: Sequence[Difference]

    @property
    def runs(self) -> list[str]:
        return [each.name for each in self.scales.cohort.entrants]

    def of(self, figure: Figure) -> list[Difference]:
        return self._by_figure.get(figure, [])

    @cached_property
    def _by_figure(self) -> dict[Figure, list[Difference]]:
        return {figure: list(own) for figure, own in groupby(self.differences, lambda each: each.figure)}


def leaderboard(scales: Scales, selectors: Sequence[Selector], by: Sequence[str]) -> Leaderboard:
    """The differences are as yet uncorrected."""
    if selectors:
        figures = list(dict.fromkeys(each for selector in selectors for each in select(selector, scales.all)))
        wanted = []
    else:
        figures = [each for by_run in scales.gauges.values() for each in _usual(list(by_run.values()))]
        wanted = list(_usual_breakdowns(scales, figures))
    wanted += [(figure, key) for key in by for figure in figures]
    breakdowns = [
        Breakdown(figure, key, parts)
        for figure, key in dict.fromkeys(wanted)
        if len(parts := split(figure, key, scales.all)) > (key not in by)
    ]
    family = list(dict.fromkeys([*figures, *(part for each in breakdowns for part in each.parts)]))
    rows = {figure: scales.rows(figure) for figure in family}
    differences = (
        scales.difference(a, b, figure) for figure in family for a, b in combinations(rows[figure], 2)
    )
    return Leaderboard(scales, figures, breakdowns, rows, [each for each in differences if each])


def corrected(boards: Sequence[Leaderboard]) -> list[Leaderboard]:
    """Holm's correction, over every difference of every board."""
    family = [each.paired.p if each.paired else 1.0 for board in boards for each in board.differences]
    p_values = iter(holm(family))
    return [
        replace(board, differences=[replace(each, p=next(p_values)) for each in board.differences])
        for board in boards
    ]


def _usual(gauges: Sequence[ProbeMetrics]) -> list[Figure]:
    """A probe's summary, and its `unread_rate` where some run has a reply that was not read."""
    unread = (
        figure
        for figure in unread_figures(gauges)
        if any((row := gauge.row(figure)) and row.k for gauge in gauges)
    )
    return [*headline(gauges), *unread]


def _usual_breakdowns(scales: Scales, figures: Sequence[Figure]) -> Iterator[tuple[Figure, str]]:
    """Accuracy by category, a cue by its channel, and a sweep by its kinds."""
    yield from ((figure, "category") for figure in root_scores(scales.all) if figure.metric != "mean_score")
    for probe, by_run in scales.gauges.items():
        own = [figure for figure in figures if figure.probe == probe]
        keys = next(iter(by_run.values())).keys
        if CHANNEL in keys:
            yield from ((figure, CHANNEL) for figure in own)
        for pivot in classes_of(probe)[-1].pivots:
            if pivot.key in keys and pivot.key != CHANNEL:
                yield from ((each, pivot.key) for each in own[:1] if each.metric == pivot.columns[0].metric)


def _turned(paired: Paired, sign: int, gauge: ProbeMetrics) -> list[str]:
    """The items that moved furthest that way."""
    order = np.argsort(-sign * paired.changes, kind="stable")
    sets = paired.sets[order[sign * paired.changes[order] > 1e-12][: 20 * _EXAMPLES]]
    known, first = np.unique(gauge.trials["set"].to_numpy(), return_index=True)
    return list(dict.fromkeys(gauge.trials["item"].iloc[first[np.searchsorted(known, sets)]]))[:_EXAMPLES]
