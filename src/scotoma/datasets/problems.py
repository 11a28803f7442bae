"""What is wrong in a source, and where."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from scotoma.core.errors import InputError
from scotoma.core.signed_urls import without_queries


class BadRow(InputError):
    """A record that gives no item. The message is the cause alone; the reader adds the place."""


class AbsentImage(BadRow):
    """An image's file is not there. Its item can be inspected and graded, but not asked."""


@dataclass(frozen=True)
class Problem:
    """A bad row that is left out (`skipped`), or a repair or warning for what is kept."""

    source: str
    line: int | None
    item: str | None
    cause: str
    skipped: bool
    unit: str = "line"  # what `line` counts: "line" of a text file, "row" of a sheet, or "record"

    def __str__(self) -> str:
        place = self.source if self.line is None else f"{self.source}, {self.unit} {self.line}"
        if self.item is not None:
            place += f" (id {_shorten(self.item)})"
        return _one_line(without_queries(f"{place}: {self.cause}"))

    def to_dict(self) -> dict[str, Any]:
        return dict(vars(self))


def quote(text: str) -> str:
    """A user's text, fit for a message."""
    return f'"{_one_line(_shorten(text))}"'


def listing(names: list[str] | tuple[str, ...], most: int = 30) -> str:
    shown = ", ".join(map(quote, names[:most])) or "none"
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"


def _shorten(text: str, most: int = 100) -> str:
    text = without_queries(text)
    return text if len(text) <= most else text[: most - 3] + "..."


def _one_line(text: str) -> str:
    """Escapes line breaks, and the control characters that could steer a terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
