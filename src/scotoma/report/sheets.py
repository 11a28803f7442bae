"""CSV that a spreadsheet opens as data: no cell of it runs as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from scotoma.analysis.metrics import UNANSWERED
from scotoma.core.text import printable
from scotoma.report.result import Result
from scotoma.report.wording import levels

_FORMULA = re.compile(r"\s*[=+\-@]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def to_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(header)
    writer.writerows([_inert(cell) for cell in row] for row in rows)
    return text.getvalue()


def metrics_csv(result: Result) -> str:
    header = (
        "probe",
        "metric",
        "by",
        "value",
        "low",
        "high",
        "k",
        "n",
        "units",
        *UNANSWERED,
        "run",
        "complete",
    )
    records = (
        vars(row) | dict(row.counts) | {"by": levels(row.by), "run": result.run, "complete": result.complete}
        for row in result.metrics
    )
    return to_csv(header, ([record[column] for column in header] for record in records))


def _inert(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    text = printable(cell)
    return "'" + text if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
