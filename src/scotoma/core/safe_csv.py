"""CSV that a spreadsheet opens as data: no cell of it runs as a formula."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain

from scotoma.core.text import printable

# A text that has marks of its own in front gets one more, so that taking one off always gives it back.
_FORMULA = re.compile(r"'*+\s*+[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")
# The csv module would leave a semicolon or a tab unquoted, where some spreadsheets start a new cell.
_SEPARATOR = re.compile(r'[",;\t\n]')


def to_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "".join(",".join(map(_cell, row)) + "\n" for row in chain([header], rows))


def unmarked(cell: str) -> str:
    """A cell's text as it was before `to_csv` wrote it."""
    return cell[1:] if cell.startswith("'") and _needs_mark(cell[1:]) else cell


def _cell(value: object) -> str:
    text = "" if value is None else printable(str(value))
    if isinstance(value, str) and _needs_mark(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if _SEPARATOR.search(text) else text


def _needs_mark(text: str) -> bool:
    return bool(_FORMULA.match(text)) and not _NUMBER.fullmatch(text)
