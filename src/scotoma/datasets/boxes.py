"""The `box` of each item, from the columns that data sets keep it in."""

import json
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from scotoma.core.boxes import boxes_of
from scotoma.core.errors import InputError, PictureError
from scotoma.core.items import Item
from scotoma.core.pictures import Size
from scotoma.datasets.dataset import BadRow, quote

CORNERS, XYWH = "box", "box_xywh"  # as `--column` names them
_PARTS = tuple(
    tuple(f"{prefix}{name}{suffix}" for name in names)
    for prefix in ("bbox_", "box_", "")
    for suffix in ("", "_norm")
    for names in (
        ("x1", "y1", "x2", "y2"),
        ("xmin", "ymin", "xmax", "ymax"),
        ("x_min", "y_min", "x_max", "y_max"),
    )
)
_SLACK = 1.02  # annotations often reach a little beyond their image


class BoxColumn(NamedTuple):
    names: tuple[str, ...]  # one that holds the four numbers, or one for each
    form: str
    is_unit: bool = False  # in shares of the image's width and height

    def add_to(self, item: Item) -> Item:
        """Raises BadRow for a box that cannot be read."""
        if (value := _value(item, self.names)) is None or (item.box and self == BoxColumn(("box",), CORNERS)):
            return item
        try:
            rows = _rows(value)
            boxes = boxes_of([[x, y, x + w, y + h] for x, y, w, h in rows] if self.form == XYWH else rows)
        except (ValueError, TypeError) as error:
            raise BadRow(f"the {' and '.join(self.names)} is no box: {error}") from error
        metadata = dict(item.metadata)
        if self.is_unit:
            size = _size(item) or (1, 1)
            boxes = boxes_of([[at * side for at, side in zip(box, size * 2, strict=True)] for box in boxes])
            metadata |= {} if item.pictures else {"img_size": list(size)}
        listed = [list(box) for box in boxes]
        return replace(item, metadata=metadata | {"box": listed[0] if len(listed) == 1 else listed}, box=None)


def find_box_column(
    items: Sequence[Item], chosen: Mapping[str, str], known: str | None, source: str
) -> BoxColumn | None:
    """`known` is the layout's form of `bbox`. Unless it is named, a column counts only as the ground
    truth.
    """
    columns = {name.casefold(): name for item in items for name in item.metadata}
    lacking = [item for item in items if not (item.answer is not None or item.options or item.references)]
    lacking = [item for item in lacking if (item.grader or "box").startswith(("box", "point"))]
    for form, theirs in chosen.items():
        if not (
            names := tuple(columns.get(each.strip().casefold(), "") for each in theirs.split(","))
        ) or not all(names):
            raise InputError(f"--column {form}={theirs}: {source} has no such column")
        return _column(items, names, form)
    if "box" in columns:
        # Beside an answer, the name may mean something else, such as the box that a thing is kept in.
        is_numbers = any(_is_numbers(_value(item, (columns["box"],))) for item in lacking)
        return _column(items, (columns["box"],), CORNERS) if is_numbers else None
    if not lacking:
        return None
    if parts := next((each for each in _PARTS if columns.keys() >= set(each)), None):
        return _column(lacking, tuple(map(columns.__getitem__, parts)), CORNERS)
    if "bbox" not in columns or not any(_is_numbers(_value(item, (columns["bbox"],))) for item in lacking):
        return None
    column = _column(lacking, (columns["bbox"],), known or CORNERS)
    if known:
        return column._replace(form=CORNERS) if column.is_unit else column
    possible = [form for form in (CORNERS, XYWH) if _could_be(column._replace(form=form), lacking)]
    if len(possible) != 1:
        name = column.names[0]
        raise InputError(
            f'{source}: the column "{name}" may hold corners (x1, y1, x2, y2), or x, y, width and height. '
            f"Say which with --column {CORNERS}={name} or --column {XYWH}={name}"
        )
    return column._replace(form=possible[0])


def _column(items: Sequence[Item], names: tuple[str, ...], form: str) -> BoxColumn:
    values = [value for item in items if _is_numbers(value := _value(item, names))]
    return BoxColumn(
        names, form, bool(values) and all(max(row) <= _SLACK for each in values for row in _rows(each))
    )


def _could_be(column: BoxColumn, items: Sequence[Item]) -> bool:
    """Whether at most a stray row is impossible in this form."""
    own = [item for item in items if _is_numbers(_value(item, column.names))][:500]
    misfits = 0
    for item in own:
        try:
            boxes, size = column.add_to(item).boxes, _size(item) or ((1, 1) if column.is_unit else None)
            misfits += bool(
                size and any(box[2] > _SLACK * size[0] or box[3] > _SLACK * size[1] for box in boxes)
            )
        except BadRow:
            misfits += 1
    return misfits <= len(own) // 50


def _value(item: Item, names: Sequence[str]) -> Any:
    values = [item.metadata.get(name) for name in names]
    return values[0] if len(values) == 1 else None if None in values else values


def _rows(value: Any) -> list[list[float]]:
    if isinstance(value, str):
        text = value.strip().replace("(", "[").replace(")", "]").replace(";", ",")
        value = (
            json.loads(text) if "[[" in text.replace(" ", "") else text.strip("[]").replace(",", " ").split()
        )
    rows = value if value and isinstance(value[0], list | tuple) else [value]
    if any(len(row) != 4 for row in rows):
        raise ValueError("it is not four numbers")
    return [list(map(_coordinate, row)) for row in rows]


def _coordinate(value: Any) -> float:
    text = unicodedata.normalize("NFKC", str(value)).strip()
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise ValueError(
            f"the comma in {text} may mark decimals or thousands; write it with a point, or none"
        )
    try:
        return float(text.replace(",", "."))
    except ValueError:
        raise ValueError(f"{quote(text)} is not a number") from None


def _is_numbers(value: Any) -> bool:
    try:
        return bool(_rows(value))
    except (ValueError, TypeError, KeyError):
        return False


def _size(item: Item) -> Size | None:
    try:
        if item.pictures:
            return item.pictures[0].size()
    except PictureError:
        return None
    given = item.metadata.get("img_size")
    return (int(given[0]), int(given[1])) if isinstance(given, list) and len(given) == 2 else None
