"""SEAM's published layout: a row an item or, in its earlier form, a row for each of an item's three modes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from scotoma.core.items import LETTERS
from scotoma.datasets.dataset import BadRow, quote
from scotoma.datasets.formats import Wanted
from scotoma.datasets.options import parse_options
from scotoma.datasets.table import Record, Table
from scotoma.datasets.values import is_blank, without_decimals

# A file or split with these columns is one of SEAM's tasks, and is read together with the others.
COLUMNS = frozenset({"task", "index", "notation", "notation_type", "correct_idx"})

_OPTIONS = ("option_a", "option_b", "option_c", "option_d")
_SAME_IN_EVERY_MODE = ("question", "notation", "options", *_OPTIONS, "correct_idx", "correct_answer")
_USED = ("notation_type", "correct_idx", "correct_answer", "modality", "question_type")


def item_id(task: str, index: object) -> str:
    """`index` starts again in each task."""
    return f"{task}-{index}"


def translate(table: Table, wanted: Wanted) -> Table | None:
    if not table.has(*COLUMNS):
        return None
    table = table.spelt(*COLUMNS, *_SAME_IN_EVERY_MODE, *_USED, "image")
    records = [replace(record, fault=record.misfit) for record in table.records]
    records = _without_modes(records) if "modality" in table.columns else records
    return replace(table.with_records(map(_native, records)), layout="SEAM")


def _id(record: Record) -> str:
    task, index = record.text("task"), without_decimals(record.text("index"))
    return item_id(task, index) if task and index else ""


def _without_modes(records: Iterable[Record]) -> list[Record]:
    """One record for each item, with whatever any of its modes holds: the text-only row has no image."""
    merged: dict[object, Record] = {}
    for number, record in enumerate(records):
        first = merged.setdefault(key := _id(record) or number, record)
        filled = {column: cell for column, cell in record.cells.items() if not _is_absent(cell)}
        kept = {column: cell for column, cell in first.cells.items() if not _is_absent(cell)}
        differing = (
            f"its rows for the modes differ in {quote(column)}"
            for column in _SAME_IN_EVERY_MODE
            if column in filled and column in kept and str(filled[column]) != str(kept[column])
        )
        fault = first.fault or record.fault or next(differing, None)
        merged[key] = replace(first, cells={**first.cells, **filled, **kept}, fault=fault)
    return list(merged.values())


def _is_absent(cell: Any) -> bool:
    if isinstance(cell, Mapping):
        return all(map(_is_absent, cell.values()))
    return is_blank(cell) or (isinstance(cell, bytes) and not cell)


def _native(record: Record) -> Record:
    cells = record.cells
    native = {column: cell for column, cell in cells.items() if column not in _USED} | {
        "id": _id(record),
        "category": cells.get("task"),
        "notation_kind": cells.get("notation_type"),
    }
    try:
        if not native["id"]:
            raise BadRow("the task or the index is empty")
        if _is_absent(cells.get("image")):
            raise BadRow("the image is missing, and without it the item would be asked as text alone")
        if not record.text("notation"):
            raise BadRow("the notation is empty")
        return replace(record, cells=native | {"answer": _key(record)})
    except BadRow as error:
        return replace(record, cells=native, fault=record.fault or str(error))


def _key(record: Record) -> str:
    """The key's letter. `correct_answer` is an option's text even where that looks like a letter."""
    listed = record.cells.get("options")
    options = [record.text(column) for column in _OPTIONS] if is_blank(listed) else parse_options(listed)
    text, written = record.text("correct_answer"), without_decimals(record.text("correct_idx"))
    by_text = [place for place, option in enumerate(options) if text and _same(option, text)]
    if written in ("", "-1"):
        if len(by_text) != 1:
            raise BadRow(f"there is no key: correct_idx is unset, and no one option is {quote(text)}")
        return LETTERS[by_text[0]]
    if written not in map(str, range(min(len(options), len(LETTERS)))):
        raise BadRow(f"correct_idx is {quote(written)}, which is none of 0 to {len(options) - 1}")
    if text and int(written) not in by_text:
        option = quote(options[int(written)])
        raise BadRow(f"correct_idx points to {option}, but correct_answer is {quote(text)}")
    return LETTERS[int(written)]


def _same(option: str, text: str) -> bool:
    return without_decimals(option) == without_decimals(text)
