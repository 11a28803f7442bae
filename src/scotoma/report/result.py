"""Everything that a report says, in no format yet."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from scotoma.analysis.findings import Check
from scotoma.analysis.metrics import MetricRow
from scotoma.report.examples import Case

JSON_FORMAT = 1


@dataclass(frozen=True)
class Result:
    run: str
    model: str
    data: str
    complete: bool
    items: int
    counts: Mapping[str, int]  # trials by status
    replies: Mapping[str, int | None]  # fresh and cached, and the fresh ones' tokens
    chance: Mapping[str, float]  # what guessing would score, by baseline metric
    metrics: Sequence[MetricRow]
    checks: Sequence[Check]
    fields: Sequence[str]  # asked for with --by
    notes: Sequence[str]
    skipped_rows: Sequence[str]
    skipped_probes: Sequence[Mapping[str, Any]]
    provenance: Mapping[str, Any]
    cases: Mapping[str, Case]  # by trial id: the findings' examples, the mistakes and the unread
    mistakes: Sequence[str]  # a few baseline trials with a wrong answer
    unread: Sequence[str]  # a few trials whose reply gave no answer

    @property
    def findings(self) -> list[Check]:
        return sorted((check for check in self.checks if check.holds), key=lambda check: check.p)

    @property
    def other_checks(self) -> list[Check]:
        return [check for check in self.checks if not check.holds]

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": JSON_FORMAT,
            "run": self.run,
            "model": self.model,
            "data": self.data,
            "complete": self.complete,
            "items": self.items,
            "counts": dict(self.counts),
            "replies": dict(self.replies),
            "chance": dict(self.chance),
            "metrics": [row.to_dict() for row in self.metrics],
            "findings": [check.to_dict() for check in self.findings],
            "not_found": [check.to_dict() for check in self.other_checks],
            "notes": list(self.notes),
            "skipped_rows": list(self.skipped_rows),
            "skipped_probes": [dict(each) for each in self.skipped_probes],
            "provenance": dict(self.provenance),
        }
