"""What a spreadsheet leaves in a table that is no data: a row of totals, errors, and guessed dates."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from scotoma.core.text import plural
from scotoma.datasets.dataset import quote
from scotoma.datasets.table import Table
from scotoma.datasets.values import SHEET_ERROR

_TOTAL = re.compile(r"(?:grand |sub)?(?:totals?|sum|average|mean):?", re.IGNORECASE)
_NUMBER_OR_BLANK = re.compile(r"[-+]?[\d.,\s]*+%?")
_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_SIGNS = {
    "a spreadsheet's error": SHEET_ERROR,
    "a date that a spreadsheet may have made of 1/2 or 3-4": re.compile(rf"\d\d?-{_MONTH}|{_MONTH}-\d\d"),
}
_LONGEST_SIGN = 8


def without_totals(table: Table) -> Table:
    """A last row of "Total" and numbers is left out, or is a bad row where it could be data too."""
    if len(table.records) < 2:
        return table
    *others, last = table.records
    worded = [column for column in table.columns if not _NUMBER_OR_BLANK.fullmatch(last.text(column))]
    if len(worded) != 1 or not _TOTAL.fullmatch(last.text(worded[0])):
        return table
    if any(
        not any(_NUMBER_OR_BLANK.fullmatch(each.text(column)) for each in others)
        for column in table.columns
        if column != worded[0]
    ):
        return replace(
            table, records=others, notes=(f"{table.unit} {last.line} holds totals, and is left out",)
        )
    fault = "it looks like a row of totals: delete it, or move it up if it is data"
    return replace(table, records=[*others, replace(last, fault=last.fault or fault)])


def damaged_cells(table: Table) -> Iterator[str]:
    """A note for each column and sign. The cells are kept, since a question may be about a spreadsheet."""
    found: dict[tuple[str, str], list[tuple[int, str]]] = {}
    for record in table.records:
        for column, cell in record.cells.items():
            if isinstance(cell, str) and 4 <= len(cell) <= _LONGEST_SIGN:
                for what, sign in _SIGNS.items():
                    if sign.fullmatch(cell):
                        found.setdefault((column, what), []).append((record.line, cell))
    for (column, what), cells in found.items():
        line, cell = cells[0]
        yield (
            f"{quote(column)} holds {what} in {plural(len(cells), 'cell')}, kept as text; "
            f"the first is {cell} at {table.unit} {line}"
        )
