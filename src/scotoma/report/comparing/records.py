"""A comparison for programs: JSON and CSV."""

import json
from typing import Any

from scotoma.analysis.metrics import UNANSWERED
from scotoma.comparison.result import Compared
from scotoma.core.cells import to_csv
from scotoma.report.comparing import words
from scotoma.report.wording import levels

JSON_FORMAT = 1
_COLUMNS = ("kind", "run", "against", "probe", "metric", "by", "value", "low", "high", "p", "k", "n", "units")


def to_dict(compared: Compared) -> dict[str, Any]:
    record: dict[str, Any] = {"format": JSON_FORMAT, "runs": [each.name for each in compared.entrants]}
    record["changed"] = [each.to_dict() for each in compared.changed]
    if gate := compared.gate:
        record["verdict"] = gate.verdict.value
        record["gate"] = {
            **{"old": gate.old, "new": gate.new, "passed": gate.passed, "strict": gate.rules.is_strict},
            **{"margin": gate.rules.margin, "tolerance": gate.rules.tolerance},
            "max_changed": gate.rules.max_changed,
            "checks": [check.to_dict() | {"text": words.reason(check, gate)} for check in gate.checks],
        }
    shared = {each.name: compared.shared_items(each.name) for each in compared.entrants}
    return record | {
        "about": {each.name: each.to_dict() | {"shared": shared[each.name]} for each in compared.entrants},
        "items": next(iter(shared.values())) if len(set(shared.values())) == 1 else None,
        "unmatched": {each.name: len(each.items) - shared[each.name] for each in compared.entrants},
        "metrics": [{"run": run, **row.to_dict()} for run, row in compared.metrics],
        "differences": [each.to_dict() for each in compared.differences],
        "failures": [each.to_dict() for each in compared.failures],
        "profile": compared.profile and compared.profile.to_dict(),
        "notes": list(compared.notes),
    }


def to_sheet(compared: Compared) -> str:
    """Rows for the changed answers, then each run's metrics, the differences, and a gate's checks."""
    records: list[dict[str, Any]] = [
        each.to_dict()
        | {"kind": "changed", "run": each.b, "against": each.a, "metric": "changed"}
        | {"items": json.dumps(list(each.items), ensure_ascii=False)}
        for each in compared.changed
    ]
    records += [
        {"kind": "metric", "run": run, **row.to_dict(), **row.counts} for run, row in compared.metrics
    ]
    for each in (difference.to_dict() for difference in compared.differences):
        records.append(
            each | {"kind": "difference", "run": each["b"], "against": each["a"], "value": each["effect"]}
        )
    if gate := compared.gate:
        for each in (check.to_dict() | {"text": words.reason(check, gate)} for check in gate.checks):
            value = each.get("effect", each.get("value"))
            records.append(each | {"kind": "gate", "run": gate.new, "against": gate.old, "value": value})
    header = (*_COLUMNS, *UNANSWERED, *(("verdict", "text") if gate else ()), "items")
    flat = (each | {"by": levels(each.get("by", {}))} for each in records)
    return to_csv(header, ([each.get(column) for column in header] for each in flat))
