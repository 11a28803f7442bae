"""VLMEvalKit's predictions: its data set's table, without the images and with a `prediction` column."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from scotoma.datasets.names import normalise
from scotoma.datasets.published.vlmevalkit import unrotated
from scotoma.datasets.table import Record
from scotoma.datasets.values import without_decimals
from scotoma.features.imports import rules
from scotoma.features.imports.circular import as_rotated
from scotoma.features.imports.entries import Entry, Format, Sheet
from scotoma.features.imports.formats import replies
from scotoma.features.imports.join import shown_order

_FAILURE = "Failed to obtain answer"
_GRADES = ("hit", "log", "res", "score", "extracted")  # what its evaluation adds, in a file of its own
_OUTPUT_ONLY = ("prediction", "thinking", "g_index", *_GRADES)


def _fits(sheet: Sheet) -> bool:
    named = all(map(sheet.column, ("index", "question", "prediction")))
    goes_by_index = sheet.column("id") == sheet.column("index")
    return named and goes_by_index and not sheet.given.columns and not sheet.table.has("image")


def _read(sheet: Sheet, record: Record, number: int) -> Iterator[Entry]:
    entry = replies.plain_entry(sheet, record, number)
    model, benchmark = rules.split_name(sheet.stem)
    entry = replace(
        entry,
        item_id=without_decimals(entry.item_id),
        model=entry.model or model,
        failure=entry.text if _FAILURE in entry.text else None,
        benchmark=benchmark,
        rule=rules.rule_of(benchmark),
        # It unpacks a nameless image as INDEX.jpg, which says nothing.
        clues=replace(entry.clues, image=entry.clues.image if _names_images(entry) else ""),
    )
    first_id, turn = sheet.once(_rotations).get(entry.item_id, (entry.item_id, 0))
    first = sheet.once(_by_index).get(first_id, record)
    order = shown_order(replies.options_of(sheet, first), entry.clues.options)
    if rotated := as_rotated(entry, order, turn):
        yield replace(rotated, item_id=first_id)
    else:
        yield replace(entry, row=_row(sheet, record, entry.item_id))


def _names_images(entry: Entry) -> bool:
    return PurePath(entry.clues.image).stem != without_decimals(entry.item_id)


def _rotations(sheet: Sheet) -> dict[str, tuple[str, int]]:
    """By index, that of the first row of its circular group, and its own place in the group."""
    groups: dict[str, list[str]] = {}
    for index, record in sorted(sheet.once(_by_index).items(), key=lambda each: each[0].zfill(20)):
        groups.setdefault(without_decimals(sheet.glance(record, "g_index")) or unrotated(index), []).append(
            index
        )
    return {index: (group[0], turn) for group in groups.values() for turn, index in enumerate(group)}


def _row(sheet: Sheet, record: Record, index: str) -> dict[str, Any]:
    """With the columns back by which the data set's own file is known."""
    row = {name: each for name, each in record.cells.items() if not _is_output(name)}
    row = {"hint": None, **row, "image": None}
    if "mmvp" in normalise(sheet.stem).split("_") and not sheet.column("pair"):
        row["pair"] = sheet.once(_places).get(index, 0) // 2 + 1
    return row


def _places(sheet: Sheet) -> dict[str, int]:
    return {index: place for place, index in enumerate(sheet.once(_by_index))}


def _by_index(sheet: Sheet) -> dict[str, Record]:
    return {without_decimals(sheet.glance(record, "id")): record for record in sheet.records}


def _is_output(column: str) -> bool:
    return column in _OUTPUT_ONLY or column.startswith("eval_")


def _is_graded_copy(sheet: Sheet) -> str | None:
    others = (path.stem for path in sheet.table.folder.glob("*") if path.suffix in (".xlsx", ".tsv", ".json"))
    is_graded = any(
        each in _GRADES or each.startswith("eval_") for each in map(normalise, sheet.table.columns)
    )
    is_copy = is_graded and any(sheet.stem.startswith(f"{stem}_") for stem in others)
    return "it repeats another file's predictions" if is_copy else None


FORMAT = Format(
    "VLMEvalKit predictions",
    replies.FORMAT.names,
    _fits,
    _read,
    _is_graded_copy,
    others=(*_OUTPUT_ONLY, "question", "hint", "image_path"),
)
