"""Columns that are kept only as metadata, though they seem meant for the model or the grader."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from scotoma.core.items import Item, as_text
from scotoma.datasets.columns import Columns, is_empty
from scotoma.datasets.conversations import looks_like_messages
from scotoma.datasets.dataset import BadRow, listing, quote
from scotoma.datasets.images import PictureFinder, looks_like_picture, picture_list, written_name
from scotoma.datasets.names import normalise
from scotoma.datasets.table import Table
from scotoma.datasets.urls import is_url
from scotoma.datasets.values import is_blank, scalar_text

_ROWS_SAMPLED = 20
_MEDIA_COLUMN = re.compile(r"(video|audio)s?(?:_?(?:\d+|paths?|files?|file_?name|urls?|name))?")
_MEDIA_MARK = re.compile(r"<(video|audio)(?:[ _]?\d+)?>", re.IGNORECASE)
_MEDIA_SUFFIXES = (".mp4", ".avi", ".mov", ".mkv", ".webm", ".mpg", ".m4v", ".wav", ".mp3", ".flac", ".m4a")
_NOTHING = ("none", "null", "nan", "n/a", "false", "true", "no", "yes", "0", "[]")
_TRUTH_NAME = re.compile(
    r"(?:\w+_)?(?:answers?|ans|labels?|truth|groundtruth|gts?|gold|targets?|solutions?|correct|expected|reference)"
    r"(?:_(?!types?\Z|id\Z|format\Z)\w+)?|key|output|response|annotations?"
)
_TRUTH_VALUE = re.compile(r"yes|no|\(?[a-e]\)?", re.IGNORECASE)
_CONTEXT_COLUMNS = ("context", "hint", "passage", "instruction", "system_prompt", "system_message", "tools")


def refuse_other_media(
    cells: Mapping[str, Any], columns: Sequence[str], question: str, *, pictured: bool
) -> None:
    """An item that is asked without its video would be scored on a guess."""
    for column in columns:
        cell = cells.get(column)
        if is_empty(cell) or (scalar_text(cell) or "").lower() in _NOTHING:
            continue
        if _MEDIA_COLUMN.fullmatch(normalise(column)) or not pictured:
            raise BadRow(
                f"{quote(column)} holds video or audio, and only text and images can be asked. List its "
                'frames under "images", and remove the column or rename it to "source"'
            )
    if mark := _MEDIA_MARK.search(question):
        raise BadRow(f"the question marks a {mark[0]}, and only text and images can be asked")


def media_columns(table: Table, columns: Columns) -> list[str]:
    """Those that hold video or audio, by their names or by their files' names."""
    return [
        column
        for column in columns.metadata
        if _MEDIA_COLUMN.fullmatch(normalise(column))
        or any(
            str(cell)[-5:].lower().endswith(_MEDIA_SUFFIXES)
            for cell in _sample(table, column)
            if isinstance(cell, str)
        )
    ]


def unused_columns(
    table: Table, columns: Columns, items: Sequence[Item], finder: PictureFinder, *, is_told: bool
) -> Iterator[str]:
    """A warning for each kind. `is_told` is whether a template or system message may use any column."""
    samples = {column: cells for column in columns.metadata if (cells := _sample(table, column))}
    asks = any(item.question for item in items)
    is_keyless = asks and not any(item.answer is not None or item.references for item in items)
    if is_keyless and (likely := _like_ground_truth(samples)):
        has_positions = any(item.options for item in items) and str(samples[likely[0]][0]).isdecimal()
        flag = f"--column {'answer_index' if has_positions else 'answer'}={likely[0]}"
        yield f"no ground truth was read, so nothing is scored; if {listing(likely, 4)} holds it, pass {flag}"
    shown = {name for item in items for name in item.image_names}
    for column, cells in samples.items():
        key = normalise(column)
        if any(item.pictures for item in items[:_ROWS_SAMPLED]) and _has_other_images(cells, shown, finder):
            own = columns.describe().get("image", "THEIRS").replace(", ", ",")
            yield f"the images in {quote(column)} are not sent; --column image={own},{column} adds them"
        elif any(map(looks_like_messages, cells)):
            yield f"the turns in {quote(column)} are not sent; --column history={column} sends them"
        elif (
            key in _CONTEXT_COLUMNS and not is_told and not _is_in_questions(columns.metadata[column], items)
        ):
            advice = (
                f"--column system={column}" if "system" in key else f"a --prompt template with {{{column}}}"
            )
            yield f"{quote(column)} is not sent to the model; {advice} sends it"


def _sample(table: Table, column: str) -> list[Any]:
    """Its first filled cells."""
    cells: list[Any] = []
    for record in table.records:
        if not is_blank(cell := record.cells.get(column)):
            cells.append(cell)
        if len(cells) == _ROWS_SAMPLED:
            break
    return cells


def _like_ground_truth(samples: Mapping[str, list[Any]]) -> list[str]:
    return [column for column in samples if _TRUTH_NAME.fullmatch(normalise(column))] or [
        column
        for column, cells in samples.items()
        if all(isinstance(cell, str) and _TRUTH_VALUE.fullmatch(cell.strip()) for cell in cells)
        and normalise(column) not in ("group", "split", "set", "grade")
    ]


def _has_other_images(cells: list[Any], shown: set[str], finder: PictureFinder) -> bool:
    """Whether they are embedded or at hand. A mere name may only tell where an image came from."""
    try:
        images = [each for cell in cells for each in picture_list(cell) if looks_like_picture(each)]
    except BadRow:
        return False
    names = map(written_name, images)
    return any(not name or (name not in shown and _is_another_file(name, shown, finder)) for name in names)


def _is_another_file(name: str, shown: set[str], finder: PictureFinder) -> bool:
    path = None if is_url(name) else finder.locate(name)
    return path is not None and not any(finder.locate(each) == path for each in shown if path.name in each)


def _is_in_questions(field: str, items: Sequence[Item]) -> bool:
    texts = ((as_text(item.metadata.get(field)), item.question) for item in items)
    return all(text in question for text, question in texts if text)
