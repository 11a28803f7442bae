"""The data sets that lmms-eval uses, where their columns say less than its task code does.

MMVP, POPE and SEED-Bench need nothing here, and MMBench and MMStar are in `vlmevalkit`.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace

from scotoma.core.items import LETTERS
from scotoma.datasets.dataset import BadRow
from scotoma.datasets.formats import Wanted
from scotoma.datasets.inline import split_inline, with_inline_options
from scotoma.datasets.names import column_key, normalise
from scotoma.datasets.options import parse_options
from scotoma.datasets.realign import straightened
from scotoma.datasets.table import Record, Table
from scotoma.datasets.values import without_decimals

_MMMU_ID = re.compile(r"(?:dev|validation|test)_(.+)_\d+")
_LETTER_AT = {str(position): letter for position, letter in enumerate(LETTERS)}
_REALWORLDQA = "Please answer directly with"


def mmmu(table: Table, wanted: Wanted) -> Table | None:
    if not table.has("id", "question", "options", "image_1", "question_type"):
        return None
    table = table.spelt("id", "category", "answer")

    def native(record: Record) -> Record:
        if "category" not in table.columns and (match := _MMMU_ID.fullmatch(record.text("id"))):
            record = record.having(category=match[1])
        return _without_key(record, "?")

    return _as("MMMU", table, map(native, straightened(table)))


def blink(table: Table, wanted: Wanted) -> Table | None:
    if not table.has("idx", "question", "choices", "image_1", "sub_task"):
        return None
    table = table.spelt("question", "prompt", "sub_task", "category", "answer")

    def native(record: Record) -> Record:
        # `question` leaves out what the marks in the images mean, which `prompt` tells.
        with suppress(BadRow):
            if parts := split_inline(record.text("prompt")):
                record = record.having(question=parts[0])
        if "category" not in table.columns:
            record = record.having(category=record.cells.get("sub_task"))
        return _without_key(record, "hidden")

    return _as("BLINK", table, map(native, straightened(table)))


def ai2d(table: Table, wanted: Wanted) -> Table | None:
    """Its columns are the native ones, in which a key is never a position. So there must be no doubt."""
    if not table.has("image", "question", "options", "answer") or not table.records:
        return None
    table = table.spelt("image", "options", "answer")
    keys = [without_decimals(record.text("answer")) for record in table.records]
    if not all(key.isdecimal() for key in keys):
        return None
    if not is_named("ai2d", table):
        if len(table.columns) > 4 or not _is_from_hub(table) or "0" not in keys:
            return None
        if 2 * sum(map(_is_an_option, keys, table.records)) >= len(keys):
            return None
    table = replace(table, notes=(*table.notes, "the answers are read as positions from 0, as AI2D has them"))
    return _as("AI2D", table, (keyed_by_position(record, "answer") for record in straightened(table)))


def realworldqa(table: Table, wanted: Wanted) -> Table | None:
    if set(map(column_key, table.columns)) - {"image_path"} != {"image", "question", "answer"}:
        return None
    table = table.spelt("question", "answer")
    is_worded_so = any(_REALWORLDQA in record.text("question") for record in table.records)
    if not is_worded_so and not is_named("realworldqa", table):
        return None
    return _as("RealWorldQA", table, map(with_inline_options, straightened(table)))


def keyed_by_position(record: Record, column: str) -> Record:
    """The record with a letter in place of the column's position, which counts from 0."""
    written = without_decimals(record.text(column))
    if letter := _LETTER_AT.get(written):
        return record.having(**{column: letter})
    fault = f"{column} should be a position from 0 to {len(LETTERS) - 1}, not {written[:30]!r}"
    return replace(record, fault=record.fault or fault) if written else record


def _as(layout: str, table: Table, records: Iterable[Record]) -> Table:
    return replace(table.with_records(records), layout=layout)


def _without_key(record: Record, placeholder: str) -> Record:
    """A test split keeps its keys secret."""
    return record.having(answer=None) if record.text("answer") == placeholder else record


def is_named(name: str, table: Table) -> bool:
    return name in normalise(table.name).split("_")


def _is_from_hub(table: Table) -> bool:
    return all(isinstance(record.cells.get("image"), Mapping) for record in table.records)


def _is_an_option(key: str, record: Record) -> bool:
    try:
        return key in map(without_decimals, parse_options(record.cells.get("options")))
    except BadRow:
        return False
