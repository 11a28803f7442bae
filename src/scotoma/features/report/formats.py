"""`Report`: a run's result, ready to be shown in any format."""

from collections.abc import Callable, Mapping
from typing import Any

from scotoma.core.safe_csv import to_csv
from scotoma.features.report.page import page
from scotoma.features.report.result import Result
from scotoma.features.report.summary import coverage
from scotoma.render.document import Document
from scotoma.render.page import Page
from scotoma.render.wording import levels
from scotoma.results.metrics import UNANSWERED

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


class Report(Document[Result]):
    """A run's figures and findings. It prints as a table, and shows as a page in a notebook."""

    @property
    def complete(self) -> bool:
        return self._result.complete

    @property
    def is_readable(self) -> bool:
        """False if an answer could be read from almost no baseline reply."""
        return self._result.is_readable

    def to_dict(self) -> dict[str, Any]:
        return self._result.to_dict()

    def _page(self, *, in_terminal: bool = False) -> Page:
        return page(self._result, in_terminal=in_terminal)

    def _own_formats(self) -> Mapping[str, Callable[[], str]]:
        return {"csv": lambda: metrics_csv(self._result)}


class BriefReport(Report):
    """The first screen alone."""

    def __init__(self, report: Report) -> None:
        super().__init__(report._result)

    def _page(self, *, in_terminal: bool = False) -> Page:
        return page(self._result, in_terminal=in_terminal, is_brief=True)
