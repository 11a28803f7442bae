"""The conventions by which models write a box or a point, and how each becomes pixels."""

import math
import re
from collections.abc import Sequence

from scotoma.core.boxes import Box
from scotoma.core.pictures import Size

# By name, the number that stands for the whole width or height.
_SCALES = {"unit": 1, "percent": 100, "500": 500, "1000": 1000, "1024": 1024}
_IN_WORDS = {
    "pixels": "pixels",
    "unit": "0 to 1",
    "percent": "0 to 100",
    "500": "0 to 500",
    "1000": "0 to 1000",
    "1024": "0 to 1024",
    "resized": "pixels of the image as resized to multiples of 28",
    "padded": "0 to 1 of the image as padded to a square",
}
_ORDERS = {"": "x first", "_yx": "y first", "_xywh": "x, y, width and height"}
FORMATS = tuple(scale + order for order in _ORDERS for scale in _IN_WORDS)
FAMILIES = {
    "qwen2-vl": "1000",
    "qwen2.5-vl": "resized",
    "qwen3-vl": "1000",
    "gemini": "1000_yx",
    "paligemma": "1024_yx",
    "florence-2": "1000",
    "deepseek-vl2": "1000",
    "internvl": "1000",
    "moondream": "unit",
    "molmo": "percent",
    "llava": "padded",
    "granite-docling": "500",
}
_PATCH, _LEAST_PIXELS, _MOST_PIXELS = 28, 56 * 56, 16384 * 28 * 28  # as Qwen2.5-VL's processor has them


def family_format(model: str) -> str | None:
    name = re.sub(r"[^a-z\d]", "", model.lower())
    return next((each for family, each in FAMILIES.items() if re.sub(r"[^a-z\d]", "", family) in name), None)


def describe(name: str) -> str:
    scale, _, order = name.partition("_")
    return f"{_IN_WORDS[scale]}, {_ORDERS[order and f'_{order}']}"


def to_pixels(
    numbers: Sequence[float], name: str, size: Size | None, *, is_named: bool = False
) -> Box | None:
    """A point becomes a box with no area. None if it takes the image's size, and that is not known."""
    scale, _, order = name.partition("_")
    xs, ys = list(numbers[0::2]), list(numbers[1::2])
    if order == "yx" and not is_named:
        xs, ys = ys, xs
    if order == "xywh" and not is_named and len(xs) == 2:
        xs, ys = [xs[0], sum(xs)], [ys[0], sum(ys)]
    if scale != "pixels":
        if size is None:
            return None
        xs, ys = (_along(values, scale, size, axis) for axis, values in enumerate((xs, ys)))
    return min(xs), min(ys), max(xs), max(ys)


def _along(values: Sequence[float], scale: str, size: Size, axis: int) -> list[float]:
    if scale == "padded":
        return [value * max(size) - (max(size) - size[axis]) / 2 for value in values]
    whole = _resized(size)[axis] if scale == "resized" else _SCALES[scale]
    return [value * size[axis] / whole for value in values]


def _resized(size: Size) -> list[int]:
    sides = [max(_PATCH, round(side / _PATCH) * _PATCH) for side in size]
    if _LEAST_PIXELS <= math.prod(sides) <= _MOST_PIXELS:
        return sides
    bound, rounded = (
        (_MOST_PIXELS, math.floor) if math.prod(sides) > _MOST_PIXELS else (_LEAST_PIXELS, math.ceil)
    )
    return [max(1, rounded(side * math.sqrt(bound / math.prod(size)) / _PATCH)) * _PATCH for side in size]
