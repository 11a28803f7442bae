"""Rows of cells under a header, as CSV files, sheets and DataFrames have them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from scotoma.core.errors import InputError
from scotoma.core.text import plural
from scotoma.datasets.dataset import quote
from scotoma.datasets.formats.spreadsheet_artifacts import damaged_cells, without_totals
from scotoma.datasets.names import column_key, is_series, normalise
from scotoma.datasets.table import Record, Table
from scotoma.datasets.values import is_blank, scalar_text

HEADER_SEARCH_ROWS = 30


class Row(NamedTuple):
    line: int
    fields: Sequence[Any]
    fault: str | None = None
    notes: tuple[str, ...] = ()

    @property
    def filled(self) -> int:
        return sum(not is_blank(field) for field in self.fields)


class Header(NamedTuple):
    known: int  # how many of its names the reader knows
    filled: int
    place: int


def find_header(rows: Sequence[Row], names: frozenset[str]) -> Header:
    """The header among the first rows, none of which is empty. What stands above it is a title."""
    headers = [
        Header(
            len(names & {normalise(each) for each in row.fields if isinstance(each, str)}), row.filled, place
        )
        for place, row in enumerate(rows[:HEADER_SEARCH_ROWS])
    ]
    if not headers:
        return Header(0, 0, 0)
    if first := next((header for header in headers if header.known > 1), None):
        # A title may hold two known names, but it is narrower than the header.
        better = (each for each in headers if each.known > first.known and each.filled > first.filled)
        return next(better, first)
    usual = Counter(header.filled for header in reversed(headers)).most_common(1)[0][0]
    first_full = next(header for header in headers if header.filled >= usual)
    return max(headers[: first_full.place + 1], key=lambda header: (header.known, header.filled))


def table_below(header: Row, rows: Sequence[Row], names: frozenset[str], unit: str) -> Table:
    columns = _column_names(header.fields, names)
    width = len(columns)
    # Some programs end every row with a separator. Only a row that is longer than the rest is suspect.
    lengths = Counter(len(row.fields) for row in rows)
    padded = max([len(header.fields), *(length for length, _ in lengths.most_common(1))])
    records, heading = [], _keys(header)
    for row in rows:
        if _is_header_again(row, heading, names):
            continue
        extra = list(row.fields[width:])
        while extra and is_blank(extra[-1]) and len(row.fields) <= padded:
            extra.pop()
        cells = dict(zip(columns, row.fields, strict=False))
        records.append(Record(row.line, cells, tuple(extra), row.fault, row.notes))
    return Table(columns, records, unit, separator=",")


def table_of(rows: Sequence[Row], names: frozenset[str], unit: str) -> Table:
    if not rows:
        return Table((), [], unit)
    place = find_header(rows, names).place
    table = without_totals(table_below(rows[place], rows[place + 1 :], names, unit))
    notes = [*table.notes, *damaged_cells(table)]
    # As where a sheet was sorted with its header.
    if like_data := [row for row in rows[:place] if row.filled >= max(3, rows[place].filled - 1)]:
        count = plural(len(like_data), f"full {unit}")
        notes.append(f"the header is at {unit} {rows[place].line}; left out: {count} above it")
    return replace(table, notes=tuple(notes))


def _keys(row: Row) -> list[str]:
    keys = [normalise(field) if isinstance(field, str) else "" for field in row.fields]
    while keys and not keys[-1]:
        keys.pop()
    return keys


def _is_header_again(row: Row, heading: list[str], names: frozenset[str]) -> bool:
    """As where two files were joined. Under a header of other columns, the rows would be misread."""
    first = next((field for field in row.fields if not is_blank(field)), None)
    if not isinstance(first, str) or normalise(first) not in heading:
        return False
    keys = _keys(row)
    if keys == heading:
        return len(keys) > 1
    own, others = set(heading) - {""}, set(keys) - {""}
    if len(own & others & names) > 1 and (own <= others or others <= own):
        raise InputError(f"there is a second header, with other columns, in row {row.line}: keep one table")
    return False


def _column_names(fields: Sequence[Any], names: frozenset[str]) -> tuple[str, ...]:
    written = [scalar_text(field) or "" for field in fields]
    while written and not written[-1]:
        written.pop()
    columns: dict[str, None] = {}
    first_places: dict[str, int] = {}
    for place, name in enumerate(written, 1):
        key = column_key(name)
        first = first_places.setdefault(key, place)
        if first != place and (key in names or is_series(key)):
            raise InputError(
                f"columns {first} and {place} are both named {quote(name)}: rename or remove one"
            )
        name = name or f"column_{place}"
        while name in columns:
            name = f"{name} ({place})"
        columns[name] = None
    return tuple(columns)
