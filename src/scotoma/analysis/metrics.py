"""Each metric of each probe, by each of its groupings, with n and an interval."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from scotoma.core.hashing import derive_seed
from scotoma.core.messages import Status
from scotoma.probes.measures import NEVER_POOLED, Metric
from scotoma.probes.registry import classes_of
from scotoma.stats.clusters import by_cluster
from scotoma.stats.intervals import mean_interval, rate_interval

UNANSWERED = tuple(status.value for status in Status if status is not Status.ANSWERED)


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

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"by": dict(self.by), "counts": dict(self.counts)}


def probe_keys(name: str) -> list[str]:
    return [key for probe in classes_of(name) for key in probe.keys]


def groupings(keys: Sequence[str], fields: Sequence[str]) -> list[tuple[str, ...]]:
    """Each leading subset of `keys`, never pooling what must not be; the short ones again with each field."""
    leading = [
        tuple(key for place, key in enumerate(keys) if place < length or key in NEVER_POOLED)
        for length in range(len(keys) + 1)
    ]
    leading = list(dict.fromkeys(leading))
    short = [each for each in leading if len(each) <= 1 or each == leading[0]]
    return leading + [(*each, field) for field in fields for each in short]


def metric_rows(
    tables: Mapping[str, pd.DataFrame], fields: Mapping[str, Mapping[str, str | None]], seed: int
) -> list[MetricRow]:
    """`fields` gives, for each item field to break down by, each item's value."""
    rows: list[MetricRow] = []
    for name, trials in tables.items():
        keys = probe_keys(name)
        levels = pd.DataFrame(
            {key: trials[key] for key in keys}
            | {field: trials["item"].map(of) for field, of in fields.items()},
            index=trials.index,
        )
        for metric in classes_of(name)[-1].metrics:
            covered = trials[metric.applies(trials)] if metric.applies else trials
            if len(covered):
                measure = _Measure(name, metric, covered, seed)
                own = levels.loc[covered.index]
                if metric.unit:
                    own = own.where(own.groupby(covered[metric.unit]).transform("nunique", dropna=False) == 1)
                for by, members in _groups(own, groupings(keys, list(fields))):
                    rows.append(measure.row(by, members))
    return rows


def _groups(
    levels: pd.DataFrame, key_sets: Sequence[tuple[str, ...]]
) -> Iterator[tuple[dict[str, Any], Any]]:
    """Each group's `by` and its rows' positions. A trial that lacks a key is in none of that key's groups."""
    for keys in key_sets:
        if not keys:
            yield {}, np.arange(len(levels))
            continue
        known = np.flatnonzero(levels[list(keys)].notna().all(axis=1))
        found = levels.iloc[known].groupby(list(keys)).indices
        for level in sorted(found):
            values = level if isinstance(level, tuple) else (level,)
            plain = [value.item() if isinstance(value, np.generic) else value for value in values]
            yield dict(zip(keys, plain, strict=True)), known[found[level]]


class _Measure:
    def __init__(self, probe: str, metric: Metric, trials: pd.DataFrame, seed: int) -> None:
        observed = metric.observe(trials)
        eligible = trials.index.isin(observed.index)
        self._probe, self._metric, self._seed = probe, metric, seed
        self._values = observed.reindex(trials.index).to_numpy(dtype=float)
        self._clusters = trials.cluster.to_numpy()
        self._unanswered = {status: eligible & (trials.status == status).to_numpy() for status in UNANSWERED}

    def row(self, by: dict[str, Any], members: Any) -> MetricRow:
        name, is_count = self._metric.name, self._metric.is_count
        counts = {status: int(marked[members].sum()) for status, marked in self._unanswered.items()}
        scored = members[~np.isnan(self._values[members])]
        if not len(scored):
            return MetricRow(self._probe, name, by, None, None, None, 0 if is_count else None, 0, 0, counts)
        data = by_cluster(self._values[scored], self._clusters[scored])
        estimate = rate_interval(data) if is_count else mean_interval(data, derive_seed(self._seed, name, by))
        k = round(data.sums.sum()) if is_count else None
        return MetricRow(self._probe, name, by, *estimate, k, len(scored), len(data.sums), counts)
