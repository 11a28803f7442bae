"""Reads the boxes or points that a reply writes, as numbers. What the numbers mean is settled elsewhere."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from scotoma.grading.parse.spans import both_ends

_MOST = 100
_N = r"-?(?:\d{1,6}(?:\.\d{0,20})?|\.\d{1,20})"
_NUMBER = re.compile(_N)
_V = rf"{_N}(?:px|%)?"
_COMMA = r"(?:\s{0,20}[,;]\s{0,20}| )"
_PAIR = rf"[\[(]\s{{0,20}}{_V}{_COMMA}{_V}\s{{0,20}}[\])]"
_TOKENS = re.compile(r"(?:<loc_?\d{1,4}>){4}")
_NAMED = re.compile(
    r"(?<![\w-])(?P<name>[xy]_?(?:min|max|[012])?|left|top|right|bottom|w|h|width|height)"
    rf"[\"'*]{{0,2}}\s{{0,3}}[:=]\s{{0,3}}[\"'*]{{0,2}}(?P<value>{_N})",
    re.IGNORECASE,
)
_BOX = re.compile(
    rf"{_PAIR}(?:\s{{0,20}}(?:[,;-]|to|and|(?:,|to|and)? ?(?:the )?(?:bottom"
    rf"|lower)[^\d\n]{{1,40}}?)?\s{{0,20}}){_PAIR}"
    rf"|[\[(]\s{{0,20}}{_V}(?:{_COMMA}{_V}){{3}}\s{{0,20}}[\])]"
    rf"|(?<![\w.,(\[])(?<!, ){_V}(?:{_COMMA}{_V}){{3}}(?![\d.]*{_COMMA}\d)"
)
_CORNERS = re.compile(rf"(?i:(?:top|upper)[- _]?left)[^\d]{{1,40}}?{_PAIR}[^\d]{{1,80}}?{_PAIR}")
_POINT = re.compile(rf"{_PAIR}|^\W{{0,9}}{_V}{_COMMA}{_V}\W{{0,9}}$")
_CONCLUSION = re.compile(r"(?i)\b(?:final answer|answer:|answer is)|<answer>|\\boxed")
# Syntax that only one family writes.
_SIGNS = {"<loc0": "paligemma", "box_2d": "gemini", "<point": "molmo", "<|det|>": "deepseek-vl2"}
_SPELLINGS = (
    ("xmin", "ymin", "xmax", "ymax"),
    ("x0", "y0", "x1", "y1"),
    ("x1", "y1", "x2", "y2"),
    ("left", "top", "right", "bottom"),
)


class Shapes(NamedTuple):
    numbers: list[list[float]]  # four for each box, or two for each point
    is_named: bool = False  # the reply says which is which, so they are x first, and a box's are its corners
    family: str | None = None


def read_shapes(text: str) -> Shapes | None:
    """What follows the last declared answer, or else all that the reply gives."""
    text = both_ends(text)
    cues = list(_CONCLUSION.finditer(text))
    found = (cues and _shapes(text[cues[-1].end() :])) or _shapes(text)
    family = next(
        (name for sign, name in _SIGNS.items() if re.search(rf"(?<!b){re.escape(sign)}", text)), None
    )
    return found._replace(family=family) if found else None


def _shapes(text: str) -> Shapes | None:
    named = list(_named(text))
    for pattern in (_TOKENS, _CORNERS, _BOX, _POINT):
        if named and (pattern is _POINT or (pattern is not _TOKENS and len(named[0]) == 4)):
            return Shapes(_distinct(named), is_named=True)
        if found := [list(map(float, _NUMBER.findall(each[0]))) for each in pattern.finditer(text)]:
            return Shapes(_distinct(found))
    return None


def _named(text: str) -> Iterator[list[float]]:
    groups: list[dict[str, float]] = [{}]
    for match in _NAMED.finditer(text):
        name = match["name"].lower().replace("_", "")
        if (name := {"w": "width", "h": "height"}.get(name, name)) in groups[-1]:
            groups.append({})
        groups[-1][name] = float(match["value"])
    for values in groups:
        x, y = values.get("x", values.get("left")), values.get("y", values.get("top"))
        if names := next((each for each in _SPELLINGS if values.keys() >= set(each)), None):
            yield [values[name] for name in names]
        elif x is not None and y is not None:
            has_size = values.keys() >= {"width", "height"}
            yield [x, y, x + values["width"], y + values["height"]] if has_size else [x, y]


def _distinct(shapes: list[list[float]]) -> list[list[float]]:
    return [list(each) for each in dict.fromkeys(map(tuple, shapes)) if len(each) == len(shapes[0])][:_MOST]
