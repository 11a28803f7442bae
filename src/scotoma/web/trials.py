"""One probe's trials, with what picks a condition out of them and measures it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scotoma.metrics.base import ACCURACY, Metric, Scale
from scotoma.probes.registry import classes_of
from scotoma.results.metrics import Measure, MetricRow, Positions, probe_keys
from scotoma.stats.clusters import Floats

Level = str | int


class ProbeTrials:
    def __init__(
        self, name: str, table: pd.DataFrame, rows: Sequence[MetricRow], seed: int, anytime: bool
    ) -> None:
        self.name, self.table = name, table
        self.classes = classes_of(name)
        self.top = self.classes[-1]
        self.rows = rows  # the report's
        self.lines = list(self.top.summary_of([row.by for row in rows]))
        self.title = title_of(name)
        self.places: Positions = table.item_position.to_numpy(dtype=np.intp)  # of each trial's item
        self.has_parents = bool(table.parent.notna().all() and table.parent_status.notna().any())
        self.has_captions = bool(table.is_caption.any())
        self.metrics = list(self.top.metrics_of(table))
        self.errors = self._errors()
        self._seed, self._anytime = seed, anytime
        coded = {key: pd.factorize(table[key], sort=True) for key in probe_keys(name)}
        self._coded = {key: (codes, levels.tolist()) for key, (codes, levels) in coded.items() if len(levels)}
        self.keys = list(self._coded)
        # By the metric's identity, since two may share a name. All are constants, or kept by this object.
        self._measures: dict[int, Measure] = {}
        self._reach: dict[int, NDArray[np.bool_]] = {}

    @cached_property
    def ids(self) -> pd.Index:
        return pd.Index(self.table.trial)

    def only(self, members: Positions) -> ProbeTrials:
        return ProbeTrials(self.name, self.table.iloc[members], self.rows, self._seed, self._anytime)

    def column(self, name: str) -> Floats:
        return np.asarray(self.table[name].to_numpy(dtype=float))

    def members(self, by: Mapping[str, Level]) -> Positions:
        """The trials at these levels. Where a race's arms are pooled, an equal share of each, as reported."""
        inside = np.ones(len(self.table), bool)
        for key, level in by.items():
            codes, levels = self._coded[key]
            inside &= codes == levels.index(level) if level in levels else False
        if "even" in self.table and any(probe.races and probe.races not in by for probe in self.classes):
            inside &= self.table.even.to_numpy()
        return np.flatnonzero(inside)

    def levels(self, key: str, by: Mapping[str, Level]) -> list[Level]:
        """Those that occur together with `by`."""
        codes, levels = self._coded[key]
        inside = np.ones(len(codes), bool)
        for other, level in by.items():
            others, names = self._coded[other]
            inside &= others == names.index(level)
        return [levels[code] for code in np.flatnonzero(np.bincount(codes[inside] + 1)[1:])]

    def measure(self, metric: Metric, members: Positions) -> MetricRow:
        """By the report's own estimator, so that a figure is the same wherever it is shown."""
        return self._measure(metric).row({}, members[self._applies(metric)[members]])

    def values(self, metric: Metric) -> Floats:
        """Each trial's value of a metric that is a mean, or NaN."""
        return self._measure(metric).values[:, 0]

    def applies_to(self, metric: Metric, members: Positions) -> bool:
        return bool(self._applies(metric)[members].any())

    def _errors(self) -> tuple[Metric, Metric]:
        """The error of its trials, and of their parents."""
        own, before = ACCURACY, "parent_correct"
        if self.has_captions:
            own, before = Metric("score", _score, is_count=False, scale=Scale.SCORE), "parent_score"
        elif not self.has_parents:  # its accuracy is the run's own, and may leave some trials out
            own = next((each for each in self.metrics if each.name == own.name and not each.by), own)
        return (
            replace(own, name="error", better="lower", observe=lambda table: 1 - own.observe(table)),
            replace(own, name="error", better="lower", observe=lambda table: 1 - table[before]),
        )

    def _measure(self, metric: Metric) -> Measure:
        if (key := id(metric)) not in self._measures:
            applies = self._applies(metric)
            self._measures[key] = Measure(self.name, metric, self.table, applies, self._seed, self._anytime)
        return self._measures[key]

    def _applies(self, metric: Metric) -> NDArray[np.bool_]:
        if (key := id(metric)) not in self._reach:
            self._reach[key] = metric.reaches(self.table)
        return self._reach[key]


def title_of(name: str) -> str:
    return ", then ".join(probe.title.lower() for probe in classes_of(name)).capitalize()


def _score(table: pd.DataFrame) -> pd.Series:
    return table.score
