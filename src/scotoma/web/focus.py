"""The condition that a view is about, as its address gives it: `probe=corrupt&at.corruption=snow`."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from scotoma.core.errors import InputError
from scotoma.grading.captions.tuples import TASKS
from scotoma.metrics.base import Metric
from scotoma.probes.registry import unpooled_keys
from scotoma.results.metrics import Positions
from scotoma.web.snapshot import Snapshot
from scotoma.web.trials import Level, ProbeTrials

Query = Mapping[str, str]


@dataclass(frozen=True)
class Focus:
    trials: ProbeTrials
    by: Mapping[str, Level]
    choices: Mapping[str, list[Level]]  # for each key that can be chosen now, its levels

    @cached_property
    def members(self) -> Positions:
        return self.trials.members(self.by)

    @cached_property
    def alone(self) -> ProbeTrials:
        return self.trials.only(self.members)

    @property
    def key(self) -> tuple[Any, ...]:
        return (self.trials.name, *self.by.items())

    @property
    def query(self) -> dict[str, str]:
        return {"probe": self.trials.name} | {f"at.{key}": str(level) for key, level in self.by.items()}

    @property
    def along(self) -> str | None:
        """The key that the probe's curves run along, if it has several steps here."""
        keys = (curve.along for probe in self.trials.classes for curve in probe.curves)
        return next((key for key in keys if len(self.choices.get(key, ())) > 1), None)

    def by_for(self, metric: Metric) -> dict[str, Level]:
        return {key: level for key, level in self.by.items() if key not in metric.without}

    @cached_property
    def declared(self) -> list[tuple[str, Metric]]:
        """The probe's own metrics that speak of this condition, each under its summary line's label."""
        only = {key: levels[0] for key, levels in self.choices.items() if len(levels) == 1}
        lines = [line for line in self.trials.lines if not (line.probe or line.is_detail)]
        usual = {metric.name for metric in self.trials.top.metrics}
        found = []
        for metric in self.trials.metrics:
            levels = {**only, **self.by, **metric.by}.items()
            fitting = (line for line in lines if metric.by.items() <= line.by.items() <= levels)
            label = next((line.label for line in fitting if line.metric == metric.name), None)
            if not label and not metric.by and metric.name in usual:
                label = in_words(metric.name)
            if label and self.trials.applies_to(metric, self.members):
                found.append((label, metric))
        return found

    def to_dict(self, snapshot: Snapshot) -> dict[str, Any]:
        keys = [
            {
                "key": key,
                "level": self.by.get(key),
                "levels": levels,
                "pools": key not in unpooled_keys(self.trials.name),
            }
            for key, levels in self.choices.items()
            if len(levels) > 1 or key in self.by
        ]
        return {
            "probe": self.trials.name,
            "title": self.trials.title,
            "probes": [[name, each.title] for name, each in snapshot.probes.items()],
            "keys": keys,
            "query": self.query,
            "trials": len(self.members),
        }


def read_focus(snapshot: Snapshot, query: Query) -> Focus:
    if not snapshot.probes:
        raise InputError(f'the run "{snapshot.run.name}" has no trials yet')
    name = query.get("probe") or next(iter(snapshot.probes))
    if name not in snapshot.probes:
        raise InputError(f'this run has no trials of "{name}"; its probes are {", ".join(snapshot.probes)}')
    trials = snapshot.probes[name]
    by: dict[str, Level] = {}
    choices: dict[str, list[Level]] = {}
    for key in trials.keys:
        levels, wanted = trials.levels(key, by), query.get(f"at.{key}")
        named = {str(level): level for level in levels}
        if not levels:
            continue
        choices[key] = levels
        if wanted in named:
            by[key] = named[wanted]
        elif wanted and wanted not in map(str, trials.levels(key, {})):
            raise InputError(f'{name} has no {key} "{wanted}" in this run; it has {", ".join(named)}')
        elif key in unpooled_keys(trials.name):
            leading = (line.by[key] for line in trials.lines if line.by.get(key) in levels)
            by[key] = next(leading, levels[0])
    return Focus(trials, by, choices)


def link(snapshot: Snapshot, probe: str, by: Mapping[str, Any], metric: str = "") -> dict[str, str]:
    """The address of the trials behind a figure or a finding."""
    query = {"probe": probe} | ({"show": metric} if metric else {})
    keys = snapshot.probes[probe].keys if probe in snapshot.probes else []
    for key, level in by.items():
        if key in keys:
            query[f"at.{key}"] = str(level)
        elif key == "task" and level in TASKS:
            query["task"] = str(level)
        elif key in snapshot.fields:
            query[f"is.{key}"] = str(level)
        elif metric:
            query["show"] += f":{level}"
    return query


def in_words(name: str) -> str:
    return name.replace("_", " ").capitalize()
