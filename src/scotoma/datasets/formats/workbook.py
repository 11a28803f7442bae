"""Excel workbooks."""

from __future__ import annotations

import datetime
import re
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from scotoma.core.errors import InputError
from scotoma.datasets.formats.decompression_limit import Growth
from scotoma.datasets.formats.grid import Row, find_header, table_of
from scotoma.datasets.formats.read_hints import Wanted
from scotoma.datasets.table import Table
from scotoma.datasets.values import is_blank

_PERCENT = re.compile(r"0(?:\.(0+))?%")
_PADDED = re.compile("00+")
_CLOCK = re.compile(r"(hh?):mm(?:;@)?")
_GUESSED_DATES = ("d-mmm", "mmm-yy")  # the formats that Excel gives to what it took for a date
_FORMULA = re.compile(rb"[<:]f[ >/]")
_MERGED = re.compile(rb"""mergeCell ref=["']([A-Z]{1,3})([0-9]{1,7}):[A-Z]{1,3}([0-9]{1,7})""")
_BYTES_A_ROW, _BYTES_A_CELL = 256, 32


def read_workbook(path: Path, wanted: Wanted) -> Table:
    growth = Growth(path)
    try:
        with zipfile.ZipFile(path) as archive:
            growth.check_declared(sum(member.file_size for member in archive.infolist()))
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            sheets = _sheets(path, wanted.split, growth)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # zipfile, the XML parser and openpyxl each have their own
        raise InputError(f"not a readable xlsx workbook: {error}") from error
    known = {name: find_header(rows, wanted.names).known for name, rows in sheets.items()}
    likely = [name for name in sheets if known[name] >= min(max(known.values()), 2) and sheets[name]]
    name, notes = wanted.choose(likely if likely and wanted.split is None else list(sheets), "sheet")
    table = table_of(sheets[name], wanted.names, "row")
    # A sheet has no short rows: it just does not store its empty cells.
    growth.take(_BYTES_A_CELL * len(table.columns) * len(table.records))
    blank = dict.fromkeys(table.columns)
    records = [replace(record, cells=blank | dict(record.cells)) for record in table.records]
    return replace(table, records=records, notes=notes + table.notes, has_splits=True)


def _sheets(path: Path, chosen: str | None, growth: Growth) -> dict[str, list[Row]]:
    import openpyxl

    # From an open file, since openpyxl would judge a path by its extension.
    with path.open("rb") as file:
        as_typed = cache(lambda: openpyxl.load_workbook(file, read_only=True))
        sheets: dict[str, list[Row]] = {}
        book: Any = openpyxl.load_workbook(file, read_only=True, data_only=True)
        for sheet in book.worksheets:
            if sheet.title == chosen or (chosen is None and sheet.sheet_state == "visible"):
                has_formulas, merged = _outline(sheet)
                rows = _rows(sheet, as_typed()[sheet.title] if has_formulas else None, growth)
                sheets[sheet.title] = _filled_down(list(rows), merged)
            elif sheet.sheet_state == "visible":
                sheets[sheet.title] = []
        return sheets


def _outline(sheet: Any) -> tuple[bool, dict[int, dict[int, int]]]:
    """Whether it has formulas, and the merged cells: by first row, each one's column and last row."""
    from openpyxl.utils import column_index_from_string

    with sheet._get_source() as source:  # a read-only sheet tells neither
        xml = source.read()
    merged: dict[int, dict[int, int]] = {}
    for column, first, last in _MERGED.findall(xml):
        merged.setdefault(int(first), {})[column_index_from_string(column.decode()) - 1] = int(last)
    return _FORMULA.search(xml) is not None, merged


def _rows(computed: Any, typed: Any, growth: Growth) -> Iterator[Row]:
    for sheet in filter(None, (computed, typed)):
        sheet.reset_dimensions()  # some programs store a wrong size
    typed_rows = typed.iter_rows() if typed else iter(())
    for number, cells in enumerate(computed.iter_rows(), 1):
        faults = [
            f"cell {each.coordinate} is a formula with no saved result"
            for each, result in zip(next(typed_rows, ()), cells, strict=False)
            if each.data_type == "f" and result.value is None and result.data_type == "n"
        ]
        notes = tuple(
            f"cell {cell.coordinate} is read as a date, which a spreadsheet also makes of 1/2 or 3-4"
            for cell in cells
            if cell.data_type == "d" and cell.number_format in _GUESSED_DATES
        )
        fields = [_shown(cell) for cell in cells]
        growth.take(_BYTES_A_ROW + sum(len(each) if isinstance(each, str) else 8 for each in fields))
        while fields and is_blank(fields[-1]):
            fields.pop()
        if fields or faults:
            yield Row(number, fields, next(iter(faults), None), notes)


def _filled_down(rows: list[Row], merged: dict[int, dict[int, int]]) -> list[Row]:
    """A cell that is merged down several rows, such as two questions' image, belongs to each of them."""
    reaching: dict[int, tuple[int, Any]] = {}  # by column, the last row and the value
    for place, row in enumerate(rows):
        if reaching := {column: each for column, each in reaching.items() if each[0] >= row.line}:
            fields = [*row.fields, *[None] * (max(reaching) + 1 - len(row.fields))]
            for column, (_, value) in reaching.items():
                fields[column] = value
            rows[place] = row._replace(fields=fields)
        for column, last in merged.get(row.line, {}).items():
            if column < len(row.fields):
                reaching[column] = last, row.fields[column]
    return rows


def _shown(cell: Any) -> Any:
    """The cell's value, as text where the value alone is not what was typed: 50%, 007, 9:30."""
    value = cell.value
    if isinstance(value, str):
        return value.replace("_x000D_\n", "\n").replace("_x000D_", "\n")  # how Excel stores a CR
    if isinstance(value, datetime.time) and (clock := _CLOCK.fullmatch(cell.number_format)):
        return f"{value.hour:0{len(clock[1])}}:{value.minute:02}"
    if cell.data_type == "n" and value is not None:
        if percent := _PERCENT.fullmatch(cell.number_format):
            return f"{value:.{len(percent[1] or '')}%}"
        if _PADDED.fullmatch(cell.number_format) and isinstance(value, int):
            return f"{value:0{len(cell.number_format)}}"
    return value
