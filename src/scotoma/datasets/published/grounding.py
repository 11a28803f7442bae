"""Annotations with boxes, as items that ask where something is."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

from scotoma.datasets.formats.read_hints import Wanted
from scotoma.datasets.table import Record, Table
from scotoma.datasets.values import is_set

# Where Label Studio serves a local or an uploaded file from.
_SERVED = re.compile(r"^/data/(?:local-files/\?d=|upload/\d+/)")


def where_is(name: object) -> str:
    return f"Where is the {name}?"


def coco_instances(table: Table, wanted: Wanted) -> Table | None:
    """An item for each kind of object in each image. Any one of its boxes is right, and a crowd has none."""
    annotations, categories = table.beside.get("annotations"), table.beside.get("categories")
    if wanted.question_given or not (isinstance(annotations, list) and isinstance(categories, list)):
        return None
    boxed = [each for each in annotations if isinstance(each, Mapping) and _is_xywh(each.get("bbox"))]
    if not boxed or any("caption" in each for each in boxed):
        return None
    names = {each.get("id"): each.get("name") for each in categories if isinstance(each, Mapping)}
    found: dict[object, dict[object, list[Mapping[str, Any]]]] = {}
    for each in boxed:
        found.setdefault(each.get("image_id"), {}).setdefault(each.get("category_id"), []).append(each)
    records = [
        Record(
            image.line,
            {"id": f"{image.cells.get('id')}-{kind}", "image": image.cells.get("file_name")}
            | {"question": where_is(names.get(kind, kind)), "category": names.get(kind)}
            | {"box": [_corners(*each["bbox"]) for each in own]}
            | {name: image.cells.get(name) for name in ("width", "height")},
        )
        for image in table.records
        for kind, own in found.get(image.cells.get("id"), {}).items()
        if not any(is_set(each.get("iscrowd")) for each in own)
    ]
    return replace(
        table.with_records(records), layout="COCO instances", image_folders=("images", "val2017", "train2017")
    )


def refcoco(table: Table, wanted: Wanted) -> Table | None:
    """On the hub, its `answer` lists the phrases that refer to the box."""
    if not table.has("bbox", "answer", "segmentation", "iscrowd"):
        return None
    records = []
    for record in table.records:
        phrases = record.cells["answer"]
        kept = {
            name: cell
            for name, cell in record.cells.items()
            if name not in ("answer", "segmentation", "question_id")
        }
        for number, phrase in enumerate([phrases] if isinstance(phrases, str) else phrases, 1):
            own = {
                "id": f"{record.text('question_id') or record.line}-{number}",
                "question": f"Locate: {phrase}",
            }
            records.append(replace(record, cells=kept | own))
    return replace(table.with_records(records), layout="RefCOCO")


def label_studio(table: Table, wanted: Wanted) -> Table | None:
    """Its JSON export, or the shorter JSON-MIN. Both give rectangles in percent of the image."""
    rectangles = [list(_rectangles(record.cells)) for record in table.records]
    if not any(rectangles):
        return None
    records = []
    for record, own in zip(table.records, rectangles, strict=True):
        data = record.cells.get("data") or record.cells
        image = _SERVED.sub("", unquote(str(data.get("image") or data.get("img") or "")))
        labels = dict.fromkeys(label for each in own for label in each["rectanglelabels"])
        for label in labels:
            boxes = [each for each in own if label in each["rectanglelabels"]]
            cells = {"id": f"{record.text('id') or record.line}-{label}", "image": image, "category": label}
            cells["question"] = (
                data["question"] if "question" in data and len(labels) == 1 else where_is(label)
            )
            fault = "a box is rotated" if any(each.get("rotation") for each in boxes) else record.fault
            shares = [
                _corners(*(each[name] / 100 for name in ("x", "y", "width", "height"))) for each in boxes
            ]
            size = [boxes[0].get("original_width"), boxes[0].get("original_height")]
            records.append(
                Record(
                    record.line, cells | {"box": shares, "img_size": size if all(size) else None}, fault=fault
                )
            )
    notes = table.notes
    if bare := sum(not each for each in rectangles):
        notes += (f"{bare:,} of its tasks have no rectangle, and give no item",)
    return replace(table.with_records(records), layout="Label Studio", notes=notes, image_folders=("images",))


def _rectangles(cells: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    done = [each for each in _objects(cells.get("annotations")) if not each.get("was_cancelled")]
    results = (
        [each | each["value"] for each in _objects(done[-1].get("result")) if "value" in each] if done else []
    )
    for each in results or (each for cell in cells.values() for each in _objects(cell)):
        if each.get("rectanglelabels") and _is_xywh(
            [each.get(name) for name in ("x", "y", "width", "height")]
        ):
            yield each


def _objects(value: Any) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _is_xywh(value: Any) -> bool:
    return (
        isinstance(value, list) and len(value) == 4 and all(isinstance(each, int | float) for each in value)
    )


def _corners(x: float, y: float, width: float, height: float) -> list[float]:
    return [x, y, x + width, y + height]
