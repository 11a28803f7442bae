"""COCO's captions: `annotations` joined to `images`, which gives one record an image."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from scotoma.core.encoding import BAD_BYTES, has_bad_bytes
from scotoma.core.errors import InputError
from scotoma.core.text import plural
from scotoma.datasets.dataset import listing
from scotoma.datasets.formats import Wanted
from scotoma.datasets.table import Record, Table
from scotoma.datasets.values import scalar_text, without_decimals

NO_CAPTIONS = "the image has no captions"


def translate(table: Table, wanted: Wanted) -> Table | None:
    annotations = table.beside.get("annotations")
    if not isinstance(annotations, list) or {"question", "question_id"} & set(table.columns):
        return None
    captions: dict[str, list[Any]] = {}
    for annotation in annotations:
        if isinstance(annotation, Mapping) and "caption" in annotation:
            captions.setdefault(_id(annotation.get("image_id")), []).append(annotation["caption"])
    if not captions and not wanted.question_given:
        raise InputError(
            f"{table.source} is in COCO's layout, but its annotations hold no captions: "
            "give the captions file, such as captions_val2017.json"
        )
    records = [_joined(record, captions, wanted) for record in table.records]
    notes = table.notes
    listed = {_id(record.cells.get("id")) for record in records}
    if strays := [image_id for image_id in captions if image_id not in listed]:
        count = plural(len(strays), "image")
        notes += (f'the captions of {count} not in "images" are left out: ids {listing(strays, 5)}',)
    return replace(table.with_records(records), notes=notes, layout="COCO")


def _id(value: object) -> str:
    return without_decimals(scalar_text(value) or "")


def _joined(record: Record, captions: Mapping[str, list[Any]], wanted: Wanted) -> Record:
    cells = dict(record.cells)
    image_id = _id(cells.get("id"))
    references = captions.get(image_id, []) if image_id else []
    if "file_name" in cells:
        cells["image"] = cells.pop("file_name")
    fault = record.fault
    if not image_id:
        fault = fault or "the image has no id"
    elif any(isinstance(text, str) and has_bad_bytes(text) for text in references):
        fault = fault or BAD_BYTES
    elif not wanted.question_given and all(scalar_text(text) == "" for text in references):
        fault = fault or NO_CAPTIONS
    return replace(record, cells=cells | {"references": references}, fault=fault)
