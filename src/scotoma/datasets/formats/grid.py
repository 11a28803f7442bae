"""Rows of cells under a header, as CSV files, sheets and DataFrames have them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from scotoma.core.errors import InputError
from scotoma.datasets.names import is_series, normalise
from scotoma.datasets.problems import quote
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
    for header in headers:
        if header.known > 1:
            return header
    usual = Counter(header.filled for header in reversed(headers)).most_common(1)[0][0]
    first_full = next(header for header in headers if header.filled >= usual)
    return max(headers[: first_full.place + 1], key=lambda header: (header.known, header.filled))


def table_below(header: Row, rows: Sequence[Row], names: frozenset[str], unit: str) -> Table:
    columns = _column_names(header.fields, names)
    width = len(columns)
    # Some programs end every row with a separator. Only a row that is longer than the rest is suspect.
    lengths = Counter(len(row.fields) for row in rows)
    padded = max([len(header.fields), *(length for length, _ in lengths.most_common(1))])
    records = []
    for row in rows:
        if _repeats(row, header):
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
    return table_below(rows[place], rows[place + 1 :], names, unit)


def _repeats(row: Row, header: Row) -> bool:
    """Whether the row is the header again, as where two files were joined."""
    pairs = zip(row.fields, header.fields, strict=False)
    alike = all(isinstance(field, str) and field.lstrip("\ufeff") == name for field, name in pairs)
    return alike and len(row.fields) == len(header.fields) > 1


def _column_names(fields: Sequence[Any], names: frozenset[str]) -> tuple[str, ...]:
    written = [scalar_text(field) or "" for field in fields]
    while written and not written[-1]:
        written.pop()
    columns: dict[str, None] = {}
    first_places: dict[str, int] = {}
    for place, name in enumerate(written, 1):
        # `image` and `images` may stand side by side, for different rows.
        key = "images" if name.lower() == "images" else normalise(name)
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
