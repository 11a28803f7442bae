"""Tab-separated questions with no header, as MME publishes them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from scotoma.datasets.formats.grid import Row, table_below
from scotoma.datasets.images import PictureFinder, looks_like_picture
from scotoma.datasets.table import Record, Table
from scotoma.datasets.values import scalar_text

LAYOUT = "MME"

_COLUMNS = ("image", "question", "answer", "prediction")
_QUESTIONS_FOLDER = "questions_answers_YN"


def headerless(rows: Sequence[Row], unit: str) -> Table | None:
    """The table, if its first row is already a question and its yes or no, perhaps after an image's name."""
    first = [scalar_text(field) or "" for field in rows[0].fields] if rows else []
    while first and not first[-1]:
        first.pop()
    start = 0 if first and looks_like_picture(first[0]) else 1
    columns = _COLUMNS[start : start + len(first)]
    if len(columns) != len(first) or "answer" not in columns or (start and len(first) > 2):
        return None
    if first[2 - start].lower().removesuffix(".") not in ("yes", "no") or len(first[1 - start]) < 6:
        return None
    return replace(table_below(Row(0, columns), rows, frozenset(), unit), layout=LAYOUT)


def placed(table: Table, path: Path, root: Path | None = None) -> Table:
    """With what the file's place tells. A task has one file, or a folder with a file for each image."""
    if "image" in table.columns:
        prefix = f"{path.stem}/" if root else ""
        records = [
            each.having(image=prefix + each.text("image"), category=path.stem) for each in table.records
        ]
    else:
        task = path.parent.parent if path.parent.name == _QUESTIONS_FOLDER else path.parent
        folders = [each for each in (path.parent, task / "images") if each.is_dir()]
        found = (image for folder in folders for image in PictureFinder(folder).by_stem.get(path.stem, ()))
        image = next(found, task / f"{path.stem}.jpg")
        base = root or task
        category = task.relative_to(base).parts[-1:] if task.is_relative_to(base) else ()
        name = image.relative_to(base).as_posix() if image.is_relative_to(base) else str(image.absolute())
        records = [each.having(image=name, category=next(iter(category), None)) for each in table.records]
        table = replace(table, folder=base)
    return replace(table.with_records(_paired(records)), image_folders=(path.stem, f"{path.stem}/images"))


def _paired(records: list[Record]) -> list[Record]:
    """An image's two questions are a pair, so that `pair_accuracy` is the benchmark's accuracy+."""
    images = [record.text("image") for record in records]
    if images[0::2] != images[1::2] or 2 * len(set(images)) != len(images):
        return records
    return [record.having(pair=image) for record, image in zip(records, images, strict=True)]
