"""From a table to its items."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from scotoma.core.errors import InputError, PictureError
from scotoma.datasets.checks import Collector
from scotoma.datasets.columns import Columns, map_columns
from scotoma.datasets.dataset import Dataset
from scotoma.datasets.layouts import recognise
from scotoma.datasets.names import normalise
from scotoma.datasets.pictures import PictureFinder
from scotoma.datasets.problems import BadRow, listing
from scotoma.datasets.published.lmms_eval import keyed_by_position
from scotoma.datasets.realign import realign, straightened
from scotoma.datasets.rows import TASK_FIELDS, RowReader
from scotoma.datasets.table import Table
from scotoma.datasets.urls import Downloads
from scotoma.datasets.values import looks_like_object, without_decimals
from scotoma.datasets.whereabouts import folder_nearby, picture_folder, why_no_pictures

_URL_COLUMNS = ("image_url", "url")
_DECIMAL = re.compile(r"\d+[.,]\d+")
_THREE_ZEROS = re.compile(r"\d+[.,]000")


@dataclass(frozen=True)
class Asked:
    """How the caller wants a table read."""

    images: Path | None
    columns: Mapping[str, str]
    answer_columns: tuple[str, ...]
    question: str
    needs_question: bool
    pictures: bool
    downloads: Downloads | None


def _with_positions_read(table: Table, asked: Asked) -> tuple[Table, Asked]:
    """`--column answer_index=THEIRS` names a key that is an option's position."""
    chosen = {
        "answer" if normalise(name) == "answer_index" else name: each for name, each in asked.columns.items()
    }
    if len(chosen) < len(asked.columns):
        raise InputError(
            "--column answer=... and --column answer_index=... both name the key; give one of them"
        )
    if chosen == asked.columns or not table.columns:
        return table, asked
    records = straightened(table)
    for column in map_columns(table, chosen).fields["answer"] if table.layout != "AI2D" else ():
        records = [keyed_by_position(record, column) for record in records]
    return replace(table, records=records, separator=None), replace(asked, columns=chosen)


def _columns(table: Table, asked: Asked) -> Columns:
    if not table.columns:
        return map_columns(table, {})
    table = replace(table, folder=asked.images or table.folder)
    columns = map_columns(table, asked.columns, asked.answer_columns)
    urls = [column for name in _URL_COLUMNS for column in table.columns if normalise(column) == name]
    if urls and asked.downloads and not asked.images and not columns.has_pictures:
        return map_columns(table, {**asked.columns, "image": urls[0]}, asked.answer_columns)
    return columns


def _says_what_to_do(table: Table, columns: Columns) -> bool:
    """Whether some column can stand in for a question."""
    keys = (
        record.cells.get(column) for record in table.records for column in columns.fields.get("answer", ())
    )
    told = {"question", "system", "grader", *TASK_FIELDS} & set(columns.fields)
    return bool(told or columns.key) or any(map(looks_like_object, keys))


def _only_metadata(columns: Columns) -> str:
    return (
        f"there is no question column, and these are only metadata: {listing(list(columns.metadata), 8)}. "
        "--column question=THEIRS names a question, and --answer-columns A,B the fields of a key"
    )


def read_table(table: Table, asked: Asked) -> Dataset:
    table, asked = _with_positions_read(table, asked)
    found = Collector(table.source, table.unit)
    for note in table.notes:
        found.report(None, None, note)
    images, pictures = asked.images, asked.pictures
    columns = _columns(table, asked)
    if table.columns and not asked.question and not _says_what_to_do(table, columns):
        advice = "Name it with --column question=THEIRS (any field maps as --column NAME=THEIRS), "
        advice += "or ask every row the same with --question TEXT"
        if has_pictures := columns.has_pictures or images is not None:
            advice += ". For fields to extract, name their columns with --answer-columns A,B"
        if asked.needs_question or not has_pictures:
            listed = listing(table.columns)
            raise InputError(f"{table.source} has no question column. Its columns are {listed}. {advice}")
        if columns.metadata:
            found.report(None, None, _only_metadata(columns))
    # Where other rows have a question, one that lacks it is a mistake, whatever the system message says.
    needs_question = asked.needs_question or any(columns.text(r.cells, "question") for r in table.records)
    layout = recognise(table, columns)
    if pictures and layout.pictures_apart and not images:
        images = folder_nearby(table, columns)
        pictures = images is not None
    by_id = None if columns.has_pictures else images or picture_folder(table, layout)
    is_pictured = by_id or (pictures and columns.has_pictures)
    if not is_pictured and (warning := why_no_pictures(table, columns, layout)):
        found.report(None, None, warning)
    finder = PictureFinder(by_id or images or table.folder, layout.pictures_apart, asked.downloads)
    reader = RowReader(columns, layout, finder, by_id is not None, asked.question, pictures, needs_question)

    records = realign(table, columns, layout)
    if pictures:
        finder.fetch_ahead(
            cell for each in records if not each.fault for cell in columns.picture_cells(each.cells)
        )
    ids = _undo_decimals([columns.text(record.cells, "id") for record in records])
    for number, (record, written_id) in enumerate(zip(records, ids, strict=True), 1):
        try:
            if record.fault:
                raise BadRow(record.fault)
            item, why_absent = reader.item(written_id or str(number), record.cells)
        except (BadRow, PictureError) as error:
            found.report(record.line, written_id or None, str(error), skipped=True)
            continue
        found.add(record.line, item, why_absent)
        for note in record.notes:
            found.report(record.line, item.id, note)
    finder.close()
    return Dataset(
        found.items, table.name, table.source, layout.name, columns.describe(), found.problems(), found.absent
    )


def _undo_decimals(ids: list[str]) -> list[str]:
    """Reads 1.0 as 1, but not among ids such as 1.1 and 1.2."""
    if all(_THREE_ZEROS.fullmatch(text) for text in ids if text):  # so they are no thousands
        return [text[:-4] for text in ids]
    whole = [without_decimals(text) for text in ids]
    return ids if any(map(_DECIMAL.fullmatch, whole)) else whole
