"""`Comparison`: compared runs, for people and for programs."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from scotoma.core.files import write_file
from scotoma.core.safe_csv import to_csv
from scotoma.features.compare import words
from scotoma.features.compare.changes import Parting
from scotoma.features.compare.ci import summary_page, to_junit
from scotoma.features.compare.page import page
from scotoma.features.compare.result import Compared
from scotoma.render.document import Document
from scotoma.render.markdown import to_markdown
from scotoma.render.page import Page
from scotoma.render.wording import levels
from scotoma.results.metrics import UNANSWERED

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


class Comparison(Document[Compared]):
    """Runs side by side. It prints as a table, and shows as a page in a notebook."""

    @property
    def verdict(self) -> str | None:
        """The gate's: `pass`, `fail` or `inconclusive`."""
        return self._result.gate.verdict.value if self._result.gate else None

    @property
    def passed(self) -> bool:
        """False if the gate failed, or was strict and inconclusive."""
        return self._result.gate is None or self._result.gate.passed

    @property
    def reasons(self) -> list[str]:
        """What kept the gate from a pass."""
        gate = self._result.gate
        return [text for verdict, text in words.reasons(gate) if verdict != "pass"] if gate else []

    def to_dict(self) -> dict[str, Any]:
        return to_dict(self._result)

    def save_figures(self, folder: str | os.PathLike[str]) -> list[Path]:
        """Write each figure as SVG and as PDF."""
        from scotoma.features.compare.figures import draw

        files = {Path(folder).expanduser() / name: content for name, content in draw(self._result).items()}
        for path, content in files.items():
            write_file(path, content)
        return list(files)

    def _page(self, *, in_terminal: bool = False) -> Page:
        return page(self._result, in_terminal=in_terminal)

    def _own_formats(self) -> Mapping[str, Callable[[], str]]:
        return {
            "csv": lambda: to_sheet(self._result),
            "junit": lambda: to_junit(self._result),
            "summary": lambda: to_markdown(summary_page(self._result)),
        }

    @property
    def partings(self) -> dict[str, Sequence[Parting]]:
        """By probe, each trial on which the first two runs differ, the regressions first."""
        pair = tuple(each.name for each in self._result.entrants[:2])
        return {each.probe: each.partings for each in self._result.changed if (each.a, each.b) == pair}
