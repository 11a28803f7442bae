"""Excel workbooks."""

from __future__ import annotations

import re
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

from scotoma.core.errors import InputError
from scotoma.datasets.formats.grid import Row, find_header, table_of
from scotoma.datasets.formats.wanted import Wanted
from scotoma.datasets.table import Table
from scotoma.datasets.values import is_blank

_PERCENT = re.compile(r"0(?:\.(0+))?%")
_PADDED = re.compile("00+")


def read_workbook(path: Path, wanted: Wanted) -> Table:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            sheets = _sheets(path, wanted.split)
    except Exception as error:  # zipfile, the XML parser and openpyxl each have their own
        raise InputError(f"not a readable xlsx workbook: {error}") from error
    known = {name: find_header(rows, wanted.names).known for name, rows in sheets.items()}
    likely = [name for name in sheets if known[name] >= min(max(known.values()), 2) and sheets[name]]
    name, notes = wanted.choose(likely if likely and wanted.split is None else list(sheets), "sheet")
    return replace(table_of(sheets[name], wanted.names, "row"), notes=notes, has_splits=True)


def _sheets(path: Path, chosen: str | None) -> dict[str, list[Row]]:
    import openpyxl

    # From an open file, since openpyxl would judge a path by its extension.
    with path.open("rb") as file:
        written = openpyxl.load_workbook(file, read_only=True)
        computed = openpyxl.load_workbook(file, read_only=True, data_only=True)
        return {
            sheet.title: _rows(sheet, computed[sheet.title]) if chosen in (None, sheet.title) else []
            for sheet in written.worksheets
            if sheet.sheet_state == "visible" or sheet.title == chosen
        }


def _rows(written: Any, computed: Any) -> list[Row]:
    for sheet in (written, computed):
        sheet.reset_dimensions()  # some programs store a wrong size
    grid = list(written.iter_rows())
    has_formulas = any(cell.data_type == "f" for cells in grid for cell in cells)
    rows = []
    results = computed.iter_rows() if has_formulas else grid
    for number, (cells, values) in enumerate(zip(grid, results, strict=True), 1):
        unsaved = [
            cell.coordinate
            for cell, result in zip(cells, values, strict=True)
            if cell.data_type == "f" and result.value is None and result.data_type == "n"
        ]
        fault = f"cell {unsaved[0]} is a formula with no saved result" if unsaved else None
        fields = [_shown(cell) for cell in values]
        while fields and is_blank(fields[-1]):
            fields.pop()
        if fields or fault:
            rows.append(Row(number, fields, fault))
    # A sheet has no short rows: it just does not store its empty cells.
    width = max((len(row.fields) for row in rows), default=0)
    return [row._replace(fields=[*row.fields, *[None] * (width - len(row.fields))]) for row in rows]


def _shown(cell: Any) -> Any:
    """The cell's value, as text where the number alone is not what was typed: 50%, 007."""
    if cell.data_type == "n" and cell.value is not None:
        if percent := _PERCENT.fullmatch(cell.number_format):
            return f"{cell.value:.{len(percent[1] or '')}%}"
        if _PADDED.fullmatch(cell.number_format) and isinstance(cell.value, int):
            return f"{cell.value:0{len(cell.number_format)}}"
    return cell.value
