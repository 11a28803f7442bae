"""One figure of one run, for any levels of its probe's keys and its items' fields."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scotoma.core.items import Item
from scotoma.core.trials import Condition
from scotoma.features.compare.paired import Side
from scotoma.metrics.base import Metric, Scale
from scotoma.probes.registry import classes_of
from scotoma.results.metrics import Measure, MetricRow, metrics_of, probe_keys

HIGHER, LOWER = 1, -1
UNREAD = "unread_rate"
_GRADES = ("low", "easy", "medium", "high", "hard")

Marks = NDArray[np.bool_]


@dataclass(frozen=True)
class Figure:
    """What is measured: a row of the metrics, without its value."""

    probe: str
    metric: str
    levels: tuple[tuple[str, str | int], ...] = ()
    scale: Scale = field(default=Scale.RATE, compare=False)
    better: int | None = field(default=None, compare=False)  # HIGHER or LOWER, if either is
    is_control: bool = field(default=False, compare=False)
    is_of_read_replies: bool = field(default=False, compare=False)

    @property
    def by(self) -> dict[str, str | int]:
        return dict(self.levels)

    @property
    def name(self) -> str:
        """As `--metric` takes it."""
        return ":".join([f"{self.probe}.{self.metric}", *(f"{key}={level}" for key, level in self.levels)])

    def to_dict(self) -> dict[str, Any]:
        return {"probe": self.probe, "metric": self.metric, "by": self.by}


def better_side(metric: Metric) -> int | None:
    return {"higher": HIGHER, "lower": LOWER, None: None}[metric.better]


def in_order(levels: Sequence[str | int]) -> list[str | int]:
    """Low before medium before high, and 2 before 10."""

    def rank(level: str | int) -> tuple[int, float, str]:
        text = str(level).lower()
        if text in _GRADES:
            return 0, _GRADES.index(text), ""
        return (1, float(text), "") if text.replace(".", "", 1).isdecimal() else (2, 0, text)

    return sorted(levels, key=rank)


class ProbeMetrics:
    """Measures one probe's trials in one run."""

    def __init__(
        self, probe: str, trials: pd.DataFrame, items: Sequence[Item], anytime: bool, seed: int
    ) -> None:
        self.probe, self.trials, self.keys = probe, trials, probe_keys(probe)
        self._items, self._anytime, self._seed = items, anytime, seed
        self._columns: dict[str, tuple[NDArray[np.intp], list[Any]]] = {}
        self._measures: dict[int, Measure] = {}

    @cached_property
    def metrics(self) -> list[tuple[Metric, Marks]]:
        """Each metric that applies to some trials, with those."""
        own = metrics_of(self.probe, self.trials) if len(self.trials) else ()
        found = ((metric, metric.reaches(self.trials)) for metric in own)
        return [(metric, applies) for metric, applies in found if applies.any()]

    def levels(self, keys: Sequence[str], among: Marks) -> Iterator[dict[str, str | int]]:
        """The combinations of levels that those trials have."""
        if not keys:
            yield {}
            return
        codes, names = self._column(keys[0])
        for code in np.unique(codes[among & (codes >= 0)]):
            for rest in self.levels(keys[1:], among & (codes == code)):
                yield {keys[0]: names[code], **rest}

    def at(self, by: Condition) -> Marks:
        marks = np.ones(len(self.trials), bool)
        for key, level in by.items():
            codes, names = self._column(key)
            marks &= codes == names.index(level) if level in names else False
        return marks

    def row(self, figure: Figure) -> MetricRow | None:
        if not (found := self._find(figure)):
            return None
        place, members = found
        return self._measure(place).row(figure.by, members)

    def side(self, figure: Figure) -> tuple[Side, Metric] | None:
        """For the trials of a cohort."""
        if not (found := self._find(figure)):
            return None
        place, members = found
        measure = self._measure(place)
        members = members[measure.scored[members]]
        sets, clusters = (self.trials[column].to_numpy()[members] for column in ("set", "cluster"))
        return Side(sets, clusters, measure.values[members]), self.metrics[place][0]

    def statuses(self, figures: Sequence[Figure]) -> Counter[str]:
        """Of the trials that any of the figures draws on."""
        members = [found[1] for figure in figures if (found := self._find(figure))]
        return Counter(self.trials.status.to_numpy()[np.unique(np.concatenate(members))] if members else ())

    def _measure(self, place: int) -> Measure:
        if place not in self._measures:
            metric, applies = self.metrics[place]
            self._measures[place] = Measure(
                self.probe, metric, self.trials, applies, self._seed, self._anytime
            )
        return self._measures[place]

    def _find(self, figure: Figure) -> tuple[int, NDArray[np.intp]] | None:
        by = figure.by
        fitting = [
            (place, metric, applies)
            for place, (metric, applies) in enumerate(self.metrics)
            if metric.name == figure.metric and metric.by.items() <= by.items()
        ]
        for place, metric, applies in sorted(fitting, key=lambda each: -len(each[1].by)):
            own = {key: level for key, level in by.items() if key not in metric.by}
            usable = applies & self.at(own)
            if metric.unit:  # a pair that a field parts belongs to neither of its levels
                for key in own.keys() - set(self.keys):
                    kinds = pd.Series(self._column(key)[0]).groupby(self.trials[metric.unit].to_numpy())
                    usable &= kinds.transform("nunique").to_numpy() == 1
            raced = {probe.races for probe in classes_of(self.probe) if probe.races}
            if "even" in self.trials and raced - own.keys():
                usable &= self.trials.even.to_numpy()
            if usable.any():
                return place, np.flatnonzero(usable)
        return None

    def _column(self, key: str) -> tuple[NDArray[np.intp], list[Any]]:
        """Each trial's place among the key's levels, or -1."""
        if key not in self._columns:
            if key in self.keys:
                values = self.trials[key]
            else:
                values = self.trials["item"].map({item.id: item.text_of(key) for item in self._items})
            codes, found = pd.factorize(values)
            names = found.tolist()
            ordered = in_order(names)
            places = {name: place for place, name in enumerate(ordered)}
            self._columns[key] = np.array([*map(places.get, names), -1], dtype=np.intp)[codes], ordered
        return self._columns[key]
