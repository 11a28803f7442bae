"""MM-Vet v2, which names its images inside the question, between `<IMG>` marks."""

from __future__ import annotations

from dataclasses import replace

from scotoma.datasets.formats import Wanted
from scotoma.datasets.images import looks_like_picture
from scotoma.datasets.table import Record, Table

_MARK = "<IMG>"


def translate(table: Table, wanted: Wanted) -> Table | None:
    if not table.has("question", "capability") or any(map(table.has, ("image", "image_0", "imagename"))):
        return None
    table = table.spelt("question")
    if not any(_MARK in record.text("question") for record in table.records):
        return None
    return replace(table.with_records(map(_native, table.records)), layout="MM-Vet")


def _native(record: Record) -> Record:
    images, question = [], ""
    for piece in record.text("question").split(_MARK):
        if looks_like_picture(piece):
            images.append(piece.strip())
        question += f"<image {len(images)}>" if looks_like_picture(piece) else piece
    return record.having(question=question, image=images)
