"""VLMEvalKit's TSV files, and the copies of MMBench and MMStar on the hub, which have the same columns."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import Any

from scotoma.core.items import LETTERS
from scotoma.core.text import plural
from scotoma.datasets.dataset import quote
from scotoma.datasets.formats import Wanted
from scotoma.datasets.inline import with_inline_options
from scotoma.datasets.names import column_key
from scotoma.datasets.published.lmms_eval import is_named
from scotoma.datasets.realign import straightened
from scotoma.datasets.table import Record, Table
from scotoma.datasets.values import is_blank, without_decimals

_OWN_COLUMNS = {"hint", "l2_category", "g_index"}
_BASE64 = ("/9j/", "iVBOR")  # of a JPEG and a PNG
_LONGEST_INDEX = 64  # an `image` this short is the index of the row that holds the image
ROTATION = 1_000_000  # is added to a question's index for each rotation of its options


def translate(table: Table, wanted: Wanted) -> Table | None:
    keys = set(map(column_key, table.columns))
    if not {"index", "question"} <= keys or not {"image", "image_path"} & keys or {"id", "options"} & keys:
        return None
    letters = takewhile(lambda letter: letter.lower() in keys, LETTERS)
    table = table.spelt("index", "question", "image", "image_path", "answer", "hint", "g_index", *letters)
    # Saved again with commas, a file with no column of its own is known by its base64.
    is_resaved = table.separator and any(
        each.text("image").startswith(_BASE64) for each in table.records[:20]
    )
    if not (table.separator == "\t" or keys & _OWN_COLUMNS or {"a", "b"} <= keys or is_resaved):
        return None
    records = straightened(table)
    images = {_index(record): record.cells.get("image") for record in records}
    records = [_with_picture(_with_text(record), images) for record in records]
    records, notes = _with_rotations(records)
    if is_named("mmvp", table) and "pair" not in keys:
        records = [each.having(pair=place // 2 + 1) for place, each in enumerate(records)]
    folder = _picture_folder(table)
    return replace(table.with_records(records), notes=table.notes + notes, folder=folder, layout="VLMEvalKit")


def unrotated(index: str) -> str:
    """The index of the question that this one is a rotation of, or else its own."""
    return str(int(index) % ROTATION) if index.isdecimal() and len(index) < 20 else index


def _index(record: Record, column: str = "index") -> str:
    return without_decimals(record.text(column))


def _with_text(record: Record) -> Record:
    # These files are written and read by pandas, for which "nan" is an empty cell.
    record = record.having(**{name: None for name in ("hint", *LETTERS) if record.text(name) == "nan"})
    if not any(map(record.text, LETTERS)):
        record = with_inline_options(record)
    hint, question = record.text("hint"), record.text("question")
    return record.having(question=f"Hint: {hint}\n{question}") if hint and question else record


def _with_picture(record: Record, images: Mapping[str, Any]) -> Record:
    image = record.cells.get("image")
    if is_blank(image):
        if is_blank(path := record.cells.get("image_path")) and not record.fault:
            return replace(record, notes=(*record.notes, "the row has no image; VLMEvalKit would drop it"))
        return record.having(image=path)
    if not isinstance(image, str | int | float) or len(str(image)) > _LONGEST_INDEX:
        return record
    other = _index(record, "image")
    shared = images.get(other)
    if isinstance(shared, Mapping | bytes) or len(str(shared)) > _LONGEST_INDEX:
        return record.having(image=shared)
    if other in images or other.isdecimal():
        fault = f"it shares the image of index {quote(other)}, but no such row holds an image"
        return replace(record, fault=record.fault or fault)
    return record


def _with_rotations(records: list[Record]) -> tuple[list[Record], tuple[str, ...]]:
    """Circular evaluation lists a question again for each rotation of its options."""
    seen: Counter[str] = Counter()
    numbered = {}
    for place, record in sorted(enumerate(records), key=lambda each: _index(each[1]).zfill(20)):
        group = _index(record, "g_index") or unrotated(_index(record))
        numbered[place] = record.having(g_index=group, rotation=seen[group])
        seen[group] += bool(group)
    turned = sum(seen.values()) - len(+seen)
    if not turned or len(set(map(_index, records))) == len(seen):
        return records, ()
    note = f"{plural(turned, 'row')} only rotate the options of others; --where rotation=0 leaves them out"
    return [numbered[place] for place in range(len(records))], (note,)


def _picture_folder(table: Table) -> Path:
    """`image_path` starts at $LMUData/images/<data set>, and the file itself lies in $LMUData."""
    if "image" in table.columns:
        return table.folder
    roots = (table.folder, Path(os.environ.get("LMUData") or "~/LMUData").expanduser())  # noqa: SIM112
    folders = (root / "images" / Path(table.source).stem for root in roots)
    return next(filter(Path.is_dir, folders), table.folder)
