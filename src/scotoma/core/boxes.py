"""Boxes, as corners in pixels, and the maps that move them with their image."""

import json
import math
from collections.abc import Sequence
from numbers import Real
from typing import Any, NamedTuple

Box = tuple[float, float, float, float]  # left, top, right, bottom


class Frame(NamedTuple):
    """Where a point of the original image lies in a changed one: scaled, then shifted."""

    x_scale: float = 1.0
    y_scale: float = 1.0
    x_shift: float = 0.0
    y_shift: float = 0.0

    @classmethod
    def between(cls, before: Box, after: Box) -> "Frame":
        x, y = ((after[at + 2] - after[at]) / (before[at + 2] - before[at]) for at in (0, 1))
        return cls(x, y, after[0] - x * before[0], after[1] - y * before[1])

    def map(self, box: Sequence[float]) -> Box:
        left, right = sorted(self.x_scale * x + self.x_shift for x in box[0::2])
        top, bottom = sorted(self.y_scale * y + self.y_shift for y in box[1::2])
        return left, top, right, bottom

    def inverse(self) -> "Frame":
        x, y = 1 / self.x_scale, 1 / self.y_scale
        return Frame(x, y, -self.x_shift * x, -self.y_shift * y)

    def then(self, other: "Frame") -> "Frame":
        x, y = other.x_scale, other.y_scale
        return Frame(
            self.x_scale * x,
            self.y_scale * y,
            self.x_shift * x + other.x_shift,
            self.y_shift * y + other.y_shift,
        )


def boxes_of(value: Any) -> tuple[Box, ...]:
    """From `[x1, y1, x2, y2]` or a list of those, also as JSON text. Raises ValueError for anything else."""
    if isinstance(value, str):
        text = value.strip().replace("(", "[").replace(")", "]").replace(";", ",")
        value = json.loads(text if text.startswith("[") else f"[{','.join(text.replace(',', ' ').split())}]")
    rows = list(value) if hasattr(value, "__len__") else [value]
    boxes = []
    for row in [rows] if rows and isinstance(rows[0], Real) else rows:
        if not hasattr(row, "__len__") or len(row) != 4 or not all(isinstance(each, Real) for each in row):
            raise ValueError("it is not four numbers")
        left, top, right, bottom = map(float, row)
        if not (math.isfinite(left + top + right + bottom) and left < right and top < bottom):
            raise ValueError("x2 and y2 must be larger than x1 and y1")
        boxes.append((left, top, right, bottom))
    return tuple(boxes)


def area(box: Sequence[float]) -> float:
    return max(0.0, box[2] - box[0]) * max(0.0, box[3] - box[1])


def overlap(one: Sequence[float], other: Sequence[float]) -> Box:
    return max(one[0], other[0]), max(one[1], other[1]), min(one[2], other[2]), min(one[3], other[3])


def iou(one: Sequence[float], other: Sequence[float]) -> float:
    shared = area(overlap(one, other))
    return shared / (area(one) + area(other) - shared) if shared else 0.0


def centre(box: Sequence[float]) -> tuple[float, float]:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def contains(box: Sequence[float], point: Sequence[float]) -> bool:
    return box[0] <= point[0] <= box[2] and box[1] <= point[1] <= box[3]
