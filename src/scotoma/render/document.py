"""A result that can be shown in every format, from its page and its record."""

import json
import os
from collections.abc import Callable, Mapping
from html import escape
from pathlib import Path
from typing import Any, Generic, TypeVar

from rich.console import Console, ConsoleOptions, RenderResult

from scotoma.core.errors import InputError
from scotoma.core.files import write_file
from scotoma.render import terminal
from scotoma.render.html import to_html
from scotoma.render.latex import to_latex
from scotoma.render.layout import as_text
from scotoma.render.markdown import to_markdown
from scotoma.render.page import Page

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
    ".xml": "junit",
}


class Document(Generic[Content]):
    """It prints as a table, and shows as a page in a notebook."""

    def __init__(self, result: Content) -> None:
        self._result = result

    def render(self, format: str = "table") -> str:
        """As `table`, `json`, `csv`, `markdown`, `latex` or `html`."""
        formats: dict[str, Callable[[], str]] = {
            "table": lambda: as_text(terminal.renderable(self._page(in_terminal=True))),
            "json": lambda: json.dumps(self.to_dict(), indent=2, allow_nan=False) + "\n",
            **self._own_formats(),
            "markdown": lambda: to_markdown(self._page()),
            "latex": lambda: to_latex(self._page()),
            "html": lambda: to_html(self._page()),
        }
        if format not in formats:
            raise InputError(f'there is no format "{format}"; the formats are {", ".join(formats)}')
        return formats[format]()

    def to_dict(self) -> dict[str, Any]:
        raise NotImplementedError

    def _page(self, *, in_terminal: bool = False) -> Page:
        raise NotImplementedError

    def _own_formats(self) -> Mapping[str, Callable[[], str]]:
        """Those that are not made from its page, such as CSV."""
        return {}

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
        yield terminal.renderable(self._page(in_terminal=True), options.max_width)

    def __repr__(self) -> str:
        return self.render()

    def _repr_html_(self) -> str:
        # In a frame, so that the page's style and the notebook's stay apart.
        page = escape(self.render("html"))
        style = "width: 100%; height: 48rem; border: 0"
        return f'<iframe title="scotoma report" style="{style}" srcdoc="{page}"></iframe>'
