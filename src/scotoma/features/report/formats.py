"""`Report`: a run's result, ready to be shown in any format."""

import json
import os
from collections.abc import Callable, Mapping
from html import escape
from pathlib import Path
from typing import Any, Generic, TypeVar

from rich.console import Console, ConsoleOptions, RenderResult

from scotoma.core.errors import InputError
from scotoma.core.files import write_file
from scotoma.core.safe_csv import to_csv
from scotoma.features.report import terminal
from scotoma.features.report.html import to_html
from scotoma.features.report.latex import to_latex
from scotoma.features.report.markdown import to_markdown
from scotoma.features.report.result import Result
from scotoma.features.report.summary import coverage
from scotoma.render.terminal_text import as_text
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

Content = TypeVar("Content")
_SUFFIXES = {
    "": "table",
    ".txt": "table",
    ".json": "json",
    ".csv": "csv",
    ".md": "markdown",
    ".tex": "latex",
    ".html": "html",
    ".htm": "html",
}


def metrics_csv(result: Result) -> str:
    about = {"run": result.run, "complete": result.complete, "covers": coverage(result)}
    about["obtained"] = result.obtained and result.obtained[1]
    records = (vars(row) | dict(row.counts) | {"by": levels(row.by)} | about for row in result.metrics)
    return to_csv(_COLUMNS, ([record[column] for column in _COLUMNS] for record in records))


FORMATS: dict[str, Callable[[Result], str]] = {
    "table": lambda result: as_text(terminal.renderable(result)),
    "json": lambda result: json.dumps(result.to_dict(), indent=2, allow_nan=False) + "\n",
    "csv": metrics_csv,
    "markdown": to_markdown,
    "latex": to_latex,
    "html": to_html,
}


class Document(Generic[Content]):
    """It prints as a table, and shows as a page in a notebook."""

    _formats: Mapping[str, Callable[[Content], str]]

    def __init__(self, result: Content) -> None:
        self._result = result

    def render(self, format: str = "table") -> str:
        """As `table`, `json`, `csv`, `markdown`, `latex` or `html`."""
        if format not in self._formats:
            raise InputError(f'there is no format "{format}"; the formats are {", ".join(self._formats)}')
        return self._formats[format](self._result)

    def save(self, path: str | os.PathLike[str], format: str | None = None) -> None:
        """Write it to a file, by default in the format that its suffix names."""
        path = Path(path).expanduser()
        format = format or _SUFFIXES.get(path.suffix.lower())
        if format is None:
            raise InputError(
                f"{path}: end the name in one of {', '.join(filter(None, _SUFFIXES))}, or give --format"
            )
        write_file(path, self.render(format))

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        raise NotImplementedError

    def __repr__(self) -> str:
        return self.render()

    def _repr_html_(self) -> str:
        # In a frame, so that the page's style and the notebook's stay apart.
        page = escape(self.render("html"))
        style = "width: 100%; height: 48rem; border: 0"
        return f'<iframe title="scotoma report" style="{style}" srcdoc="{page}"></iframe>'


class Report(Document[Result]):
    """A run's figures and findings. It prints as a table, and shows as a page in a notebook."""

    _formats = FORMATS

    @property
    def complete(self) -> bool:
        return self._result.complete

    @property
    def is_readable(self) -> bool:
        """False if an answer could be read from almost no baseline reply."""
        return self._result.is_readable

    def to_dict(self) -> dict[str, Any]:
        return self._result.to_dict()

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield terminal.renderable(self._result, options.max_width)
