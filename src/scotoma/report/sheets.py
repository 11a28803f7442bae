"""The report as CSV."""

from scotoma.analysis.metrics import UNANSWERED
from scotoma.core.cells import to_csv
from scotoma.report.result import Result
from scotoma.report.summary import coverage
from scotoma.report.wording import levels

_COLUMNS = (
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
    "covers",
    "obtained",
)


def metrics_csv(result: Result) -> str:
    about = {"run": result.run, "complete": result.complete, "covers": coverage(result)}
    about["obtained"] = result.obtained and result.obtained[1]
    records = (vars(row) | dict(row.counts) | {"by": levels(row.by)} | about for row in result.metrics)
    return to_csv(_COLUMNS, ([record[column] for column in _COLUMNS] for record in records))
