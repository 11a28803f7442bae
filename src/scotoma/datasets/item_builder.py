"""From a table to its items."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from scotoma.core.errors import InputError, PictureError
from scotoma.core.items import Item, Kind
from scotoma.core.signed_urls import without_signatures
from scotoma.datasets import column_guesses
from scotoma.datasets.answers import AnswerColumn
from scotoma.datasets.boxes import CORNERS, XYWH, BoxColumn, find_box_column
from scotoma.datasets.checks import Collector
from scotoma.datasets.columns import Columns, is_empty, map_columns
from scotoma.datasets.dataset import BadRow, Dataset, listing
from scotoma.datasets.ids import told_apart, undo_decimals
from scotoma.datasets.image_paths import ImagePaths, find_images, image_column, why_no_pictures
from scotoma.datasets.images import PictureFinder
from scotoma.datasets.layouts import Layout, by_signature, recognise
from scotoma.datasets.names import normalise
from scotoma.datasets.published.lmms_eval import keyed_by_position
from scotoma.datasets.realign import realign, straightened
from scotoma.datasets.rows import TASK_FIELDS, RowReader
from scotoma.datasets.table import Record, Table
from scotoma.datasets.unused import media_columns, unused_columns
from scotoma.datasets.urls import Downloads
from scotoma.datasets.values import is_list, looks_like_object

_URL_COLUMNS = ("image_url", "url")
_EMBEDDED = "decoded_image"  # on the hub, beside an `image` that is only a path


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
    defers: bool = False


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


def _columns(table: Table, asked: Asked, layout: Layout | None) -> Columns:
    """By the user's choice, then the layout's, then the columns' names, and last by what they hold."""
    if not table.columns:
        return map_columns(table, {})
    table = replace(table, folder=asked.images or table.folder)
    chosen = dict(asked.columns)
    columns = map_columns(table, chosen, asked.answer_columns)

    def choose(field: str, column: str | None) -> Columns:
        if not column or column not in columns.metadata or field in map(normalise, chosen):
            return columns
        chosen[field] = column
        return map_columns(table, chosen, asked.answer_columns)

    def lacks(field: str) -> bool:
        return field not in columns.fields and not (field == "answer" and columns.key)

    for field, theirs in layout.columns.items() if layout else ():
        if lacks(field) or theirs == _EMBEDDED:
            columns = choose(field, next((each for each in table.columns if normalise(each) == theirs), None))
    if lacks("question") and not asked.question and not _has_other_task(table, columns):
        columns = choose("question", column_guesses.question_column(table, columns))
    if lacks("answer") and (asked.question or not lacks("question")):
        columns = choose("answer", column_guesses.answer_column(table, columns))
    if not columns.has_pictures and asked.downloads and not asked.images:
        urls = (column for name in _URL_COLUMNS for column in table.columns if normalise(column) == name)
        columns = choose("image", next(urls, None))
    if not columns.has_pictures and (layout or not table.layout or asked.images):
        columns = choose("image", image_column(table, columns, asked.images))
    if not asked.needs_question and _is_plain_text(table, columns, "history"):  # for a template's {history}
        fields = {field: each for field, each in columns.fields.items() if field != "history"}
        metadata = {**columns.metadata, **{column: column.strip() for column in columns.fields["history"]}}
        columns = replace(columns, fields=fields, metadata=metadata)
    return columns


def _is_plain_text(table: Table, columns: Columns, field: str) -> bool:
    cells = [record.cells.get(column) for record in table.records for column in columns.fields.get(field, ())]
    return bool(cells) and not any(is_list(cell) or str(cell).lstrip().startswith("[") for cell in cells)


def _has_other_task(table: Table, columns: Columns) -> bool:
    """Whether the rows are to be captioned or drawn, or have fields to extract."""
    keys = (
        record.cells.get(column) for record in table.records for column in columns.fields.get("answer", ())
    )
    return bool(set(TASK_FIELDS) & set(columns.fields) or columns.key) or any(map(looks_like_object, keys))


def _without_question(table: Table, columns: Columns, asked: Asked) -> str | None:
    """Refuses a table that does not say what to do, or warns where a system message says it."""
    is_told = {"question", "system", "grader"} & set(columns.fields) or _has_other_task(table, columns)
    if not table.columns or asked.question or is_told:
        return None
    advice = "Name it with --column question=THEIRS (any field maps as --column NAME=THEIRS), "
    advice += "or ask every row the same with --question TEXT"
    if has_pictures := columns.has_pictures or asked.images is not None:
        advice += ". For fields to extract, name their columns with --answer-columns A,B"
    if asked.needs_question or not has_pictures:
        listed = listing(table.columns)
        raise InputError(f"{table.source} has no question column. Its columns are {listed}. {advice}")
    if not columns.metadata:
        return None
    return (
        f"there is no question column, and these are only metadata: {listing(list(columns.metadata), 8)}. "
        "--column question=THEIRS names a question, and --answer-columns A,B the fields of a key"
    )


def _answer_column(records: list[Record], columns: Columns, layout: Layout, question: str) -> AnswerColumn:
    options = (*columns.fields.get("options", ()), *columns.options.get(0, ()))
    rows = [
        (
            columns.text(record.cells, "question") or question,
            record.cells[column],
            not all(is_empty(record.cells.get(each)) for each in options),
        )
        for record in records
        for column in columns.fields.get("answer", ())
        if column in record.cells and not record.fault
    ]
    answers = AnswerColumn.of(rows)
    return replace(answers, has_annotators=answers.has_annotators or layout.has_annotators)


def read_table(table: Table, asked: Asked) -> Dataset:
    for_boxes = {
        normalise(name): each for name, each in asked.columns.items() if normalise(name) in (CORNERS, XYWH)
    }
    others = {name: each for name, each in asked.columns.items() if normalise(name) not in for_boxes}
    table, asked = _with_positions_read(table, replace(asked, columns=others))
    signed = by_signature(table)
    columns = _columns(table, asked, signed)
    notes = [*table.notes, _without_question(table, columns, asked)]
    # Where other rows have a question, one that lacks it is a mistake, whatever the system message says.
    needs_question = asked.needs_question or any(columns.text(r.cells, "question") for r in table.records)
    layout = signed or recognise(table, columns)
    place = find_images(table, columns, layout, asked.images)
    reads_pictures = asked.pictures and (place is not None or not layout.pictures_apart)
    if not place or not (reads_pictures or asked.images):
        notes.append(why_no_pictures(table, columns, layout))
    place = place or ImagePaths(table.folder)
    finder = PictureFinder(place.folder, layout.pictures_apart, asked.downloads, place.left_off)
    records = realign(table, columns, layout)
    reader = RowReader(
        columns,
        layout,
        finder,
        place,
        _answer_column(records, columns, layout, asked.question),
        media_columns(table, columns),
        asked.question,
        reads_pictures or (place.by_id and asked.images is not None),
        needs_question,
    )
    ids = undo_decimals([without_signatures(columns.text(record.cells, "id")) for record in records])
    rows = [
        _Row(record, written or str(number), written)
        for number, (record, written) in enumerate(zip(records, ids, strict=True), 1)
    ]
    # Repeated ids are told apart by their images.
    is_deferred = asked.defers and reads_pictures and len({row.id for row in rows}) == len(rows)
    found = Collector(table.source, table.unit)
    for note in filter(None, notes):
        found.report(None, None, note)
    reading = replace(reader, opens_pictures=not is_deferred)
    items = _read_rows(rows, reading, found)
    boxes = find_box_column([item for _, item, _ in items], for_boxes, layout.box_form, found.source)
    _collect(items, boxes, layout, found)
    finder.close()
    for note in unused_columns(table, columns, found.items, finder, is_told=not asked.needs_question):
        found.report(None, None, note)

    def dataset(own: Collector) -> Dataset:
        return Dataset(
            own.items, table.name, table.source, layout.name, columns.describe(), own.problems(), own.absent
        )

    def opened(wanted: Collection[str]) -> Dataset:
        own = Collector(table.source, table.unit)
        _collect(_read_rows([row for row in rows if row.id in wanted], reader, own), boxes, layout, own)
        finder.close()
        return dataset(own)

    return replace(dataset(found), opener=opened if is_deferred else None)


class _Row(NamedTuple):
    record: Record
    id: str
    written_id: str


_Read = tuple[Record, Item, str | None]  # and why its images are absent


def _read_rows(rows: Sequence[_Row], reader: RowReader, found: Collector) -> list[_Read]:
    if reader.reads_pictures and reader.opens_pictures:
        sound = (row.record.cells for row in rows if not row.record.fault)
        reader.finder.fetch_ahead(cell for cells in sound for cell in reader.columns.picture_cells(cells))
    read = []
    for row in rows:
        try:
            read.append((row.record, *_read_row(row, reader)))
        except (BadRow, PictureError) as error:
            found.report(row.record.line, row.written_id or None, str(error), skipped=True)
    items, repeats = told_apart([item for _, item, _ in read])
    if repeats:
        found.report(None, None, repeats)
    return [(record, item, why_absent) for (record, _, why_absent), item in zip(read, items, strict=True)]


def _read_row(row: _Row, reader: RowReader) -> tuple[Item, str | None]:
    if row.record.fault:
        raise BadRow(row.record.fault)
    try:
        return reader.item(row.id, row.record.cells)
    except BadRow:
        if reader.opens_pictures:
            raise
    # The fault may be the stand-in's, as where one cell holds several pages.
    return replace(reader, opens_pictures=True).item(row.id, row.record.cells)


def _collect(rows: Sequence[_Read], boxes: BoxColumn | None, layout: Layout, found: Collector) -> None:
    for record, item, why_absent in rows:
        try:
            item = boxes.add_to(item) if boxes else item
        except BadRow as error:
            found.report(record.line, item.id, str(error), skipped=True)
            continue
        if item.kind is Kind.LOCATION and not item.grader and (rule := layout.location_rule):
            item = replace(item, grader=rule, default_grader=rule)
        found.add(record.line, item, why_absent)
        for note in record.notes:
            found.report(record.line, item.id, note)
