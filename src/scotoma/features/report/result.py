"""Everything that a report says, in no format yet."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from scotoma.core.trials import BASELINE, Condition
from scotoma.features.report.examples import Case
from scotoma.metrics.display import Listing
from scotoma.results.findings import Check
from scotoma.results.metrics import MetricRow

JSON_FORMAT = 1


def at_chance(metrics: Sequence[MetricRow], chance: Mapping[str, float]) -> bool:
    """Whether the baseline's accuracy cannot be told from guessing."""
    overall = (row for row in metrics if (row.probe, row.metric, row.by) == (BASELINE, "accuracy", {}))
    level = chance.get("accuracy", -1)
    return any(
        row.low is not None and row.high is not None and row.low <= level <= row.high for row in overall
    )


@dataclass(frozen=True)
class Result:
    run: str
    model: str
    data: str
    complete: bool
    is_imported: bool
    items: int
    items_asked: int  # fewer, in a run that has stopped early
    counts: Mapping[str, int]  # trials by status
    replies: Mapping[str, int | None]  # fresh and cached, and the fresh ones' tokens
    cost: float | None  # of the fresh replies, at the user's prices
    chance: Mapping[str, float]  # what guessing would score, by baseline metric
    metrics: Sequence[MetricRow]
    checks: Sequence[Check]
    listings: Sequence[Listing]
    fields: Sequence[str]  # asked for with --by
    notes: Sequence[str]
    skipped_rows: Sequence[str]
    skipped_probes: Sequence[Mapping[str, Any]]
    provenance: Mapping[str, Any]
    cases: Mapping[str, Case]  # by trial id: the findings' examples, the mistakes and the unread
    mistakes: Sequence[str]  # a few baseline trials with a wrong answer
    unread: Sequence[str]  # a few trials whose reply gave no answer
    judge: Mapping[str, Any] | None = None  # of drawings: its model, and its standing in each category
    galleries: Mapping[str, Sequence[str]] = field(default_factory=dict)  # by title, a few drawings' trials
    items_in_data: int | None = None  # before --where and --limit
    obtained: tuple[str, str] | None = None  # the times of its first and last replies
    graders: Sequence[str] = ()
    is_readable: bool = True  # more than a few baseline replies gave an answer
    alerts: Sequence[str] = ()  # the notes that must be read before any result
    workspace_flags: Sequence[str] = ()  # what a command needs to find the run
    speed: Mapping[str, float | None] = field(default_factory=dict)  # latency, tokens and cost
    corrections: Mapping[str, int] = field(default_factory=dict)
    min_effect: float = 0.1  # the size that matters

    @property
    def unjudged(self) -> Sequence[str | None]:
        """The categories whose drawings the judge is not fit to grade."""
        return self.judge["unjudged"] if self.judge else ()

    @property
    def findings(self) -> list[Check]:
        return sorted(
            (check for check in self.checks if check.holds), key=lambda check: (-check.harm, check.p)
        )

    @property
    def other_checks(self) -> list[Check]:
        return [check for check in self.checks if not check.holds]

    @property
    def is_at_chance(self) -> bool:
        return at_chance(self.metrics, self.chance)

    @property
    def single_probes(self) -> list[str]:
        """The probes that have figures, but for those on top of another."""
        return [name for name in dict.fromkeys(row.probe for row in self.metrics) if "+" not in name]

    def across(self, probe: str, metric: str, by: Condition, key: str) -> dict[str | int, MetricRow]:
        """The rows that have the levels of `by` and one key more, by their level of that."""
        return {
            row.by[key]: row
            for row in self._rows_by_metric.get((probe, metric), ())
            if key in row.by and row.by == {**by, key: row.by[key]}
        }

    @cached_property
    def _rows_by_metric(self) -> dict[tuple[str, str], list[MetricRow]]:
        rows: dict[tuple[str, str], list[MetricRow]] = {}
        for row in self.metrics:
            rows.setdefault((row.probe, row.metric), []).append(row)
        return rows

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": JSON_FORMAT,
            "run": self.run,
            "model": self.model,
            "data": self.data,
            "complete": self.complete,
            "items": self.items,
            "items_asked": self.items_asked,
            "items_in_data": self.items_in_data,
            "graders": list(self.graders),
            "counts": dict(self.counts),
            "replies": dict(self.replies),
            "cost": self.cost,
            "speed": dict(self.speed),
            "corrections": dict(self.corrections),
            "chance": dict(self.chance),
            "metrics": [row.to_dict() for row in self.metrics],
            "findings": [check.to_dict() for check in self.findings],
            "not_found": [check.to_dict() for check in self.other_checks],
            "lists": {each.name: [dict(row) for row in each.rows] for each in self.listings},
            "notes": list(self.notes),
            "skipped_rows": list(self.skipped_rows),
            "skipped_probes": [dict(each) for each in self.skipped_probes],
            "provenance": {**self.provenance, "obtained": self.obtained and list(self.obtained)},
            **({"judge": dict(self.judge)} if self.judge else {}),
        }
