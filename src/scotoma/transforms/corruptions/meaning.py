"""The items whose ground truth a corruption would make untrue."""

import re
from collections.abc import Mapping
from typing import Any

from PIL import Image

from scotoma.core.boxes import Box, area, overlap
from scotoma.core.items import Item, Kind
from scotoma.core.pictures import Size
from scotoma.transforms.corruptions import corrupt
from scotoma.transforms.corruptions.catalogue import GEOMETRIC, RECOLOURING
from scotoma.transforms.corruptions.record import Corruption

_WARPS = frozenset(
    {"skew", "slight_crop", "elastic_transform"}
)  # the blurs smear a box, and leave it no edge
_N = r"-?(?:\d+(?:\.\d*)?|\.\d+)(?:px|%)?"
_BOX = rf"{_N}(?:[\])]?(?: ?[,;] ?| )[\[(]?{_N}){{3}}"
_POINT = rf"[\[(] ?{_N}(?: ?[,;] ?| ){_N} ?[\])]"
_COORDINATES = re.compile(
    rf"^[\[( ]*{_BOX}[\]) ]*$|[\[(] ?{_BOX} ?[\])]|{_POINT}|^{_N}(?:, | ){_N}$"
    rf"|<\|?(?:b?box|points?|loc_?\d)|\bx\d?\W{{1,4}}{_N}\W{{1,4}}y\d?\W{{1,4}}{_N}",
    re.IGNORECASE,
)
_IN_A_QUESTION = re.compile(
    rf"[\[(] ?{_BOX} ?[\])]|\b(?:at|pixel|position|location|coordinates?) {_POINT}"
    r"|<\|?(?:b?box|point|loc_?\d)",
    re.IGNORECASE,
)
_ASKS_WHERE = re.compile(
    r"\b(?:bounding box|bbox|coordinates?|locate|locali[sz]e|click|tap|point (?:to|at))"
    r"|\bx1?, ?y1?\b|坐标|边界框",
    re.IGNORECASE,
)
_FIELD = re.compile(
    r"(?:.*[_ ])?(?:b?box(?:es)?|points?|polygon|coord(?:inate)?s?|keypoints|rect|cent(?:er|re))"
    r"(?:_?2d|_xy\w*)?",
    re.IGNORECASE,
)
_CORNERS = ({"x", "y"}, {"x0", "y0"}, {"x1", "y1"}, {"xmin", "ymin"}, {"left", "top"}, {"cx", "cy"})
_COLOUR = re.compile(
    r"\b(?:colou?r\w*|hue|shade|tint|red|orange|yellow|green|blue|purple|violet|pink|brown|gr[ae]y|white|black"
    r"|beige|cyan|magenta|teal|turquoise|gold(?:en)?|silver|\w*farb\w+|couleurs?|cor|cores|colori|kleur\w*|kolor\w*"
    r"|цвет\w*)\b|色|색",
    re.IGNORECASE,
)


def why_unfit(item: Item, corruption: Corruption) -> str | None:
    if not corruption.built_in:
        return None
    if corruption.name in GEOMETRIC and is_about_location(item) and not _can_move(item, corruption):
        return f"{corruption.name} would move the location that is asked about"
    if corruption.name in RECOLOURING and _is_about_colour(item):
        return f"{corruption.name} would change the colours that are asked about"
    return None


def moved_box(box: Box, size: Size, kind: str, severity: int, seed: int) -> Box:
    """Where a corruption takes a box: it is drawn, and the drawing is corrupted by the same random draws."""
    if kind not in _WARPS:
        return box
    drawing = Image.new("RGB", size)
    # The edge stays dark, since a warp fills the frame with the edge's colour.
    left, top = (max(1, round(at)) for at in box[:2])
    right, bottom = (min(side - 1, round(at)) for at, side in zip(box[2:], size, strict=True))
    drawing.paste("white", (left, top, max(right, left + 1), max(bottom, top + 1)))
    found = (
        corrupt(drawing, kind, severity, seed).convert("L").point(lambda level: 255 * (level > 127)).getbbox()
    )
    return found or box


def _can_move(item: Item, corruption: Corruption) -> bool:
    if item.kind is not Kind.LOCATION or corruption.name not in _WARPS or gives_coordinates(item):
        return False
    size = item.pictures[0].size() if item.pictures and corruption.name == "slight_crop" else None
    # A crop takes up to 4% from a side, which must leave most of the target.
    return not size or all(
        area(overlap(box, (0.04 * size[0], 0.04 * size[1], 0.96 * size[0], 0.96 * size[1]))) > 0.7 * area(box)
        for box in item.boxes
    )


def is_about_location(item: Item) -> bool:
    """Whether its answer is a box or a point, or its question or options give one."""
    if item.kind is Kind.LOCATION or gives_coordinates(item):
        return True
    if item.options:
        return any(map(_COORDINATES.search, item.options))
    if _holds_location(item.answer):
        return True
    # With no ground truth, or a grader of its own, a field such as `box` may be what a reply is held to.
    is_opaque = not item.references and (item.answer is None or item.grader is not None)
    if is_opaque and any(_is_location_field(*each) for each in item.metadata.items()):
        return True
    asks_where = _ASKS_WHERE.search(item.question) is not None
    return asks_where and (item.answer is None or bool(re.search(r"\d", str(item.answer))))


def gives_coordinates(item: Item) -> bool:
    return _IN_A_QUESTION.search(item.question) is not None


def _holds_location(value: Any) -> bool:
    if isinstance(value, Mapping):
        names = {str(name).lower().replace("_", "") for name in value}
        return any(pair <= names for pair in _CORNERS) or any(
            _is_location_field(*each) or _holds_location(each[1]) for each in value.items()
        )
    if isinstance(value, list | tuple):
        if len(value) in (2, 4) and all(re.fullmatch(_N, str(each)) for each in value):
            return len({float(re.sub("px|%", "", str(each))) for each in value}) > 1
        return any(map(_holds_location, value))
    return isinstance(value, str) and _COORDINATES.search(value) is not None


def _is_location_field(name: object, value: Any) -> bool:
    return _FIELD.fullmatch(str(name)) is not None and len(re.findall(_N, str(value))) > 1


def _is_about_colour(item: Item) -> bool:
    answer = "" if item.answer is None else str(item.answer)
    return any(map(_COLOUR.search, (item.question, *item.options, answer)))
