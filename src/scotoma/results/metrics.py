"""Each metric of each probe, by each of its groupings, with n and an interval."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scotoma.core.hashing import derive_seed
from scotoma.core.messages import Status
from scotoma.metrics.base import UNREAD_RATE, Metric, Scale
from scotoma.probes.registry import classes_of, unpooled_keys
from scotoma.results.tables import probe_fields
from scotoma.stats.clusters import Clustered, Floats
from scotoma.stats.intervals import (
    Estimate,
    Z,
    largest_step,
    mean_interval,
    paired_interval,
    pooled_interval,
    rate_interval,
    value_interval,
)
from scotoma.stats.sequential import anytime_z

Positions = NDArray[np.intp]

UNANSWERED = tuple(status.value for status in Status if status is not Status.ANSWERED)
_BOUNDS = {Scale.GAP: (-1, 1), Scale.CIDER: (0, 10)}


@dataclass(frozen=True)
class MetricRow:
    probe: str
    metric: str
    by: Mapping[str, str | int]
    value: float | None
    low: float | None
    high: float | None
    k: int | None
    n: int
    units: int
    counts: Mapping[str, int]  # the eligible trials that gave no answer, by status
    scale: Scale = Scale.RATE
    better: str | None = None

    def to_dict(self) -> dict[str, Any]:
        record = vars(self) | {"by": dict(self.by), "counts": dict(self.counts)}
        del record["scale"], record["better"]
        return record


def probe_keys(name: str) -> list[str]:
    return [key for probe in classes_of(name) for key in probe.keys]


def metrics_of(name: str, trials: pd.DataFrame) -> list[Metric]:
    """The probe's own metrics, and `unread_rate`, which every probe has."""
    own = list(classes_of(name)[-1].metrics_of(trials))
    return own if any(metric.name == UNREAD_RATE.name for metric in own) else [*own, UNREAD_RATE]


def groupings(
    keys: Sequence[str], fields: Sequence[str], unpooled: Collection[str], fixed: int = 0
) -> list[tuple[str, ...]]:
    """Each leading subset of `keys`, never pooling what must not be; the short ones again with each field.

    `fixed` more keys have one level in all the rows.
    """
    leading = [
        tuple(key for place, key in enumerate(keys) if place < length or key in unpooled)
        for length in range(len(keys) + 1)
    ]
    leading = list(dict.fromkeys(leading))
    short = [each for each in leading if len(each) + fixed <= 1 or each == leading[0]]
    return leading + [(*each, field) for field in fields for each in short]


def metric_rows(
    tables: Mapping[str, pd.DataFrame],
    fields: Mapping[str, Mapping[str, str | None]],
    seed: int,
    *,
    anytime: bool = False,
) -> list[MetricRow]:
    """`fields` gives, for each item field to break down by, each item's value.

    `anytime` is for a run that chose what to ask by its results.
    """
    rows: list[MetricRow] = []
    for name, trials in tables.items():
        keys, probes = probe_keys(name), classes_of(name)
        by_item = {field: trials["item"].map(of) for field, of in fields.items()}
        by_item |= {field: trials[field] for field in probe_fields(name)}
        groups = _Groups(len(trials), {key: trials[key] for key in keys} | by_item)
        raced = [probe.races for probe in probes if probe.races and "even" in trials]
        for metric in metrics_of(name, trials):
            if not (applies := metric.reaches(trials)).any():
                continue
            measure = Measure(name, metric, trials, applies, seed, anytime)
            own_keys = [key for key in keys if key not in metric.without]
            for key_set in groupings(
                own_keys, [] if metric.is_overall else list(by_item), unpooled_keys(name), len(metric.by)
            ):
                usable = (
                    applies & groups.holds_whole(key_set, trials[metric.unit], by_item)
                    if metric.unit
                    else applies
                )
                if set(raced) - set(key_set):
                    usable = usable & trials.even.to_numpy()
                for by, members in groups.of(key_set):
                    if len(members := members[usable[members]]) or not by:
                        rows.append(measure.row({**by, **metric.by}, members))
    return rows


class _Groups:
    """A table's rows by their levels. A row that lacks a key is in none of that key's groups."""

    def __init__(self, size: int, columns: Mapping[str, pd.Series]) -> None:
        self._coded = {key: pd.factorize(column, sort=True) for key, column in columns.items()}
        self._size = size
        self._found: dict[tuple[str, ...], list[tuple[dict[str, Any], Positions]]] = {}

    def of(self, keys: tuple[str, ...]) -> list[tuple[dict[str, Any], Positions]]:
        """Each group's `by` and its rows' positions."""
        if keys not in self._found:
            self._found[keys] = list(self._split(keys, {}, np.arange(self._size)))
        return self._found[keys]

    def holds_whole(
        self, keys: Sequence[str], units: pd.Series, fields: Collection[str]
    ) -> NDArray[np.bool_]:
        """The rows whose unit, such as a pair, is not parted by any of the item fields among `keys`."""
        whole = np.ones(self._size, bool)
        for key in set(keys) & set(fields):
            whole &= (
                pd.Series(self._coded[key][0]).groupby(units.to_numpy()).transform("nunique").to_numpy() == 1
            )
        return whole

    def _split(
        self, keys: Sequence[str], by: dict[str, Any], members: Positions
    ) -> Iterator[tuple[dict[str, Any], Positions]]:
        if not keys:
            yield by, members
            return
        codes, levels = self._coded[keys[0]]
        members = members[np.argsort(codes[members], kind="stable")]
        for part in np.split(members, np.flatnonzero(np.diff(codes[members])) + 1):
            if len(part) and codes[part[0]] >= 0:
                level = levels[codes[part[0]]]
                plain = level.item() if isinstance(level, np.generic) else level
                yield from self._split(keys[1:], by | {keys[0]: plain}, part)


class Measure:
    def __init__(
        self,
        probe: str,
        metric: Metric,
        trials: pd.DataFrame,
        applies: NDArray[np.bool_],
        seed: int,
        anytime: bool,
    ) -> None:
        observed = metric.observe(trials if applies.all() else trials[applies])
        eligible = trials.index.isin(observed.index)
        self._probe, self._metric, self._seed, self._anytime = probe, metric, derive_seed(seed), anytime
        # For each trial, its value or its tallies.
        self.values: Floats = observed.reindex(trials.index).to_numpy(dtype=float).reshape(len(trials), -1)
        self.scored = ~np.isnan(self.values).any(axis=1)
        self._clusters = trials.cluster.to_numpy(dtype=np.intp)
        # Each eligible trial's place in UNANSWERED, from 1, or else 0.
        self._unanswered = (pd.Index(UNANSWERED, dtype=object).get_indexer(trials.status) + 1) * eligible

    def row(self, by: dict[str, Any], members: Positions) -> MetricRow:
        metric, scored = self._metric, members[self.scored[members]]
        unanswered = np.bincount(self._unanswered[members], minlength=len(UNANSWERED) + 1)
        counts = dict(zip(UNANSWERED, unanswered[1:].tolist(), strict=True))
        values, clusters = self.values[scored], self._clusters[scored]
        clusters = (np.cumsum(np.bincount(clusters) > 0) - 1)[clusters]  # from 0, with no gap
        units = int(clusters.max(initial=-1)) + 1
        estimate = (
            self._estimate(values, clusters, anytime_z(units) if self._anytime else Z) if units else None
        )
        k, n = round(values.sum()) if metric.is_count else None, len(scored)
        if metric.counts_parts:
            k, n = (round(total) for total in values.sum(axis=0))
        value, low, high = estimate or (None, None, None)
        return MetricRow(
            self._probe, metric.name, by, value, low, high, k, n, units, counts, metric.scale, metric.better
        )

    def _estimate(self, values: Floats, clusters: Positions, z: float) -> Estimate | None:
        metric = self._metric
        tallies = np.stack(
            [np.bincount(clusters, weights=column) for column in values.T], axis=1, dtype=float
        )
        if metric.counts_parts:
            own = tallies[tallies[:, 1] > 0]
            return rate_interval(Clustered(own[:, 0], own[:, 1]), z) if len(own) else None
        if metric.combine:
            if np.isnan(metric.combine(tallies.sum(axis=0))):
                return None
            return pooled_interval(tallies, metric.combine, self._seed, _BOUNDS.get(metric.scale, (0, 1)), z)
        data = Clustered(tallies[:, 0], np.bincount(clusters).astype(float))
        if metric.scale is Scale.VALUE:
            return value_interval(data, z)
        if metric.scale is Scale.GAP:
            is_whole = np.isin(values, (-1, 0, 1)).all()
            return paired_interval(data, 1 if is_whole else largest_step(data.sums / data.sizes), z)
        return rate_interval(data, z) if metric.is_count else mean_interval(data, self._seed, z)
