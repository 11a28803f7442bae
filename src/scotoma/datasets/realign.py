"""Rows whose fields have shifted, through an unquoted comma, a stray one or a missing one.

Every way to fit the fields to the header is tried. A value is kept only if all the ways that give a
sound item agree on it, so a shifted field is never taken for another.
"""

from __future__ import annotations

import itertools
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from scotoma.datasets.answers import read_answer
from scotoma.datasets.columns import Columns, map_columns
from scotoma.datasets.dataset import BadRow, quote
from scotoma.datasets.layouts import Layout
from scotoma.datasets.names import normalise
from scotoma.datasets.options import read_options
from scotoma.datasets.table import Record, Table
from scotoma.datasets.values import is_blank, scalar_text

_PROMPTS = ("prompt_implicit", "prompt_explicit")
_MOST_READINGS = 100
_IN_A_SHEET = "give each filled column a heading"
_STOP_FOR_COMMA = re.compile(r"(?<=[a-z])\.(?=[A-Za-z]{2,} )")


def straightened(table: Table) -> list[Record]:
    """The records with each field in its own column, for a layout's translator to reshape."""
    return realign(table, map_columns(table, {}), Layout("native"))


def realign(table: Table, columns: Columns, layout: Layout) -> list[Record]:
    header = table.columns
    if has_spare := bool(header) and normalise(header[-1]) == layout.spare_column:
        header = header[:-1]
    if table.separator is None and has_spare:  # converted from CSV, shifts and all
        in_order = [
            replace(r, cells={name: r.cells.get(name) for name in table.columns}) for r in table.records
        ]
        table = replace(table, records=in_order, separator=",")
    if table.separator is None or not header:
        return table.records
    spares_are_rare = 2 * sum(len(record.cells) > len(header) for record in table.records) < len(
        table.records
    )
    fitting = [record for record in table.records if len(_fields(record, len(header))) <= len(header)]
    filled = Counter(name for record in fitting for name, cell in record.cells.items() if not is_blank(cell))
    usual = frozenset(column for column in header if 2 * filled[column] >= len(fitting))
    rows = _Rows(header, columns, table, usual)
    keys = usual.intersection(itertools.chain(columns.fields.get("answer", ()), *columns.key.values()))
    fields_read = usual.difference(columns.metadata, rows.prompts)
    records = []
    for record in table.records:
        fields = _fields(record, len(header))
        if record.fault:
            records.append(record)
        elif len(fields) > len(header):
            records.append(rows.fit_long(record, fields))
        elif any(column not in record.cells for column in keys):
            records.append(
                replace(record, fault=f"{rows.count(fields)}, so the answer is missing or shifted")
            )
        elif len(record.cells) > len(header) and spares_are_rare:
            note = f"{rows.count([*record.cells])}; repaired by leaving out the last, which is empty"
            records.append(rows.fit_prompts(replace(record, notes=(*record.notes, note))))
        elif any(column not in record.cells for column in fields_read):
            note = f"{rows.count(fields)}; the last are taken as empty, so check that none has shifted"
            records.append(rows.fit_prompts(replace(record, notes=(*record.notes, note))))
        else:
            records.append(rows.fit_prompts(record))
    return records


def _fields(record: Record, width: int) -> list[Any]:
    fields = [*record.cells.values(), *record.extra]
    has_empty_spare = not record.extra and len(fields) > width and is_blank(fields[-1])
    return fields[:-1] if has_empty_spare else fields


class _Reading(NamedTuple):
    cells: dict[str, Any]
    rejoined: list[str]  # the columns whose text was cut at a separator
    after_empty: list[str]  # the columns that had a stray empty field before them


class _Rows:
    def __init__(self, header: Sequence[str], columns: Columns, table: Table, usual: frozenset[str]) -> None:
        self.header = header
        self.columns = columns
        self.separator = table.separator or ","
        self.advice = _IN_A_SHEET if table.unit == "row" else "put quotes round text that holds a separator"
        self.usual = usual  # the columns that most rows fill
        self.prompts = [column for field in _PROMPTS for column in columns.fields.get(field, ())]

    def count(self, fields: Sequence[Any]) -> str:
        return f"the row has {len(fields)} fields where {len(self.header)} are expected"

    def fit_long(self, record: Record, fields: list[Any]) -> Record:
        readings = [reading for reading in self._readings(fields) if self._is_sound(reading.cells)]
        only_trailing = all(map(is_blank, fields[len(self.header) :]))
        if only_trailing and not any(reading.rejoined for reading in readings):
            # A value cut at a separator, such as 1,5, pushes its end into a column that is mostly empty.
            if self.header[-1] in self.usual or is_blank(fields[len(self.header) - 1]):
                return record
            readings = []
        if readings:
            first = readings[0]
            # An empty field is no proof of a stray separator in a column that is often empty.
            doubtful = set(first.after_empty) - self.usual
            doubtful |= {
                column
                for column in self.header
                if len({scalar_text(reading.cells[column]) for reading in readings}) > 1
            }
            if not doubtful:
                repairs = [
                    f"rejoining {each} at an unquoted {quote(self.separator)}" for each in first.rejoined
                ]
                repairs += [f"leaving out an empty field before {each}" for each in first.after_empty]
                note = f"{self.count(fields)}; repaired by {' and '.join(dict.fromkeys(repairs))}"
                return Record(record.line, first.cells, notes=(*record.notes, note))
            if doubtful <= set(self.prompts):
                return self._without_prompts(replace(record, cells=first.cells), self.count(fields))
        elif self._prompts_come_last():
            # Whatever went wrong among the prompts, the fields before them may still be sound.
            cells = dict(zip(self.header, fields, strict=False))
            if self._is_sound(cells) and self.columns.text(cells, "options"):
                return self._without_prompts(replace(record, cells=cells), self.count(fields))
        return replace(record, fault=f"{self.count(fields)}, with no one clear reading: {self.advice}")

    def fit_prompts(self, record: Record) -> Record:
        """Mends a row whose last two columns are the prompts, and which holds only one."""
        if len(self.prompts) != 2 or not self._prompts_come_last():
            return record
        first, second = self.header[-2:]
        text = scalar_text(record.cells.get(first))
        if not text or not is_blank(record.cells.get(second)):
            return record
        parts = _STOP_FOR_COMMA.split(text)
        if len(parts) == 2 and parts[0].split()[0].lower() == parts[1].split()[0].lower():
            note = "the two prompts are in one field; repaired by splitting it at the full stop between them"
            cells = {**record.cells, first: parts[0], second: parts[1]}
            return replace(record, cells=cells, notes=(*record.notes, note))
        if second in record.cells:
            return record
        return self._without_prompts(record, self.count(list(record.cells)))

    def _prompts_come_last(self) -> bool:
        return bool(self.prompts) and set(self.header[-len(self.prompts) :]) == set(self.prompts)

    def _without_prompts(self, record: Record, cause: str) -> Record:
        cells = {column: cell for column, cell in record.cells.items() if column not in self.prompts}
        cause += "; the prompts cannot be told apart"
        if not self.columns.text(cells, "question"):
            return replace(record, fault=f"{cause}: {self.advice}")
        note = f"{cause}, so the question is kept without them"
        return Record(record.line, cells, notes=(*record.notes, note))

    def _readings(self, fields: list[Any]) -> Iterator[_Reading]:
        """Each way to lose the surplus: by leaving out empty fields, and by rejoining text at `, `."""
        width = len(self.header)
        first_droppable = width if all(map(is_blank, fields[width:])) else 0
        places = [
            place
            for place, field in enumerate(fields)
            if (
                place >= first_droppable
                if is_blank(field)
                else place and _continues(fields[place - 1], field)
            )
        ]
        surplus = len(fields) - width
        if len(places) > _MOST_READINGS or math.comb(len(places), surplus) > _MOST_READINGS:
            return
        for lost in itertools.combinations(places, surplus):
            if reading := self._reading(fields, lost):
                yield reading

    def _reading(self, fields: list[Any], lost: Sequence[int]) -> _Reading | None:
        values: list[Any] = []
        rejoined, after_empty = [], []
        for place, field in enumerate(fields):
            if place not in lost:
                values.append(field)
            elif not is_blank(field):
                column = self.header[len(values) - 1]
                if column in self.prompts and field.lstrip()[0].isupper():
                    return None  # the start of the next prompt, after a stray space
                values[-1] += self.separator + field
                rejoined.append(column)
            elif len(values) < len(self.header):
                after_empty.append(self.header[len(values)])
        return _Reading(dict(zip(self.header, values, strict=True)), rejoined, after_empty)

    def _is_sound(self, cells: dict[str, Any]) -> bool:
        try:
            read_answer(self.columns.value(cells, "answer"), read_options(cells, self.columns))
        except BadRow:
            return False
        return "question" not in self.columns.fields or bool(self.columns.text(cells, "question"))


def _continues(before: Any, field: Any) -> bool:
    """Whether two fields may be one text cut at a comma, which in prose has a space after it."""
    return isinstance(before, str) and isinstance(field, str) and not is_blank(before) and field[0] == " "
