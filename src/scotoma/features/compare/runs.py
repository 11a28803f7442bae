"""A run, as a comparison takes it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from scotoma.core.items import Item
from scotoma.features.compare.metrics import Figure, ProbeMetrics
from scotoma.probes.draw import DRAW
from scotoma.results.metrics import MetricRow
from scotoma.results.tables import mark_even_trials

SEEING, DRAWING = "understanding", "drawing"

Tables = dict[str, pd.DataFrame]


@dataclass(frozen=True, eq=False)
class ComparedRun:
    name: str
    model: str
    items: Sequence[Item]  # those that have a trial
    probes: Sequence[str]
    # Builds the probes' tables for some of the items, which may have been given other groupings.
    read: Callable[[Sequence[Item]], Tables]
    complete: bool = True
    is_adaptive: bool = False
    counts: Mapping[str, int] = field(default_factory=dict)
    data: str = ""
    settings: Mapping[str, Any] = field(default_factory=dict)  # what, besides the model, shapes its replies
    unjudged: Sequence[str | None] = ()  # categories of drawings that its judge cannot grade
    warnings: Sequence[str] = ()
    notes: Sequence[str] = ()  # on the ground truth that all the runs were graded by
    speed: Mapping[str, float | None] = field(default_factory=dict)
    seed: int = 0
    specs: Sequence[str] = ()  # its --probe flags; an import has none
    spared: int = 0  # planned items that an adaptive run did not need
    judge: str | None = None  # the model that it was given as a judge
    is_judged: bool = False  # that judge gave some verdict
    grader_code: Mapping[str, str] = field(default_factory=dict)  # by `python:` grader, its fingerprint

    @property
    def direction(self) -> str:
        return DRAWING if DRAW in self.probes else SEEING

    @cached_property
    def tables(self) -> Tables:
        """On all its own items."""
        return self.read(self.items)

    @cached_property
    def gauges(self) -> dict[str, ProbeMetrics]:
        """By probe, on all its own items."""
        tables = {probe: trials.copy() for probe, trials in self.tables.items()}
        if self.is_adaptive:
            mark_even_trials(tables)
        return {
            probe: ProbeMetrics(probe, trials, self.items, self.is_adaptive, self.seed)
            for probe, trials in tables.items()
        }

    def specs_of(self, probe: str) -> frozenset[str]:
        """The settings that the probe, and each below it, ran under."""
        parts = (part for spec in self.specs for part in spec.split("+"))
        return frozenset(part for part in parts if part.partition(":")[0] in probe.split("+"))

    def row(self, figure: Figure) -> MetricRow | None:
        return self.gauges[figure.probe].row(figure) if figure.probe in self.gauges else None

    def to_dict(self) -> dict[str, Any]:
        return {
            "model": self.model,
            "data": self.data,
            "direction": self.direction,
            "complete": self.complete,
            "adaptive": self.is_adaptive,
            "items": len(self.items),
            "probes": list(self.probes),
            "counts": dict(self.counts),
            "speed": dict(self.speed),
        }
