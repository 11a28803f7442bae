"""The graders `box`, right at an IoU of 0.5, and `point`, right inside the box."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache

from scotoma.core.boxes import Box, Frame, centre, contains, iou
from scotoma.core.errors import PictureError
from scotoma.core.items import Item
from scotoma.core.messages import Reply, Status
from scotoma.core.pictures import Picture, Size
from scotoma.core.trials import GroundTruth, Verdict
from scotoma.grading.box_formats import FAMILIES, to_pixels
from scotoma.grading.captions.replies import visible_text, why_unread
from scotoma.grading.parse.coordinates import read_shapes
from scotoma.grading.specs import spec_of

NAMES = BOX, POINT = ("box", "point")
FORMAT, SHAPE = "box_format", "box_shape"  # among a run's conventions
THRESHOLD = 0.5
_NEAR = 10  # pixels, within which two wrong points are one answer


def suits(item: Item) -> bool:
    return bool(item.boxes) and not item.options


def grade_location(
    item: Item, reply: Reply, truth: GroundTruth | None = None, conventions: Mapping[str, str] | None = None
) -> Verdict:
    """Its choice is the first shape, in the pixels of the item's own image. Its details keep the numbers."""
    spec, conventions = spec_of(item), conventions or {}
    shape = spec.name or conventions.get(SHAPE, BOX)
    label = spec.label or shape
    if reply.status is Status.ERROR:
        return Verdict(label, Status.ERROR)
    is_cut = reply.status is Status.TRUNCATED
    if reply.status is Status.REFUSED or (shapes := read_shapes(visible_text(reply.text))) is None:
        status = Status.REFUSED if reply.status is Status.REFUSED else why_unread(reply.text, is_cut)
        return Verdict(label, status, None, 0.0, False)
    size = (truth and truth.size) or image_size(item)
    name = FAMILIES.get(spec.format or "", spec.format) or conventions.get(FORMAT, "pixels")
    details = shapes._asdict() | {"size": size}
    boxes = [box for each in shapes.numbers if (box := to_pixels(each, name, size, is_named=shapes.is_named))]
    if not boxes or (shape == BOX and len(shapes.numbers[0]) == 2):
        return Verdict(label, Status.UNPARSED, None, 0.0, False, details=details)
    if shape == POINT:
        boxes = [(*centre(box), *centre(box)) for box in boxes]
    fits = fit(boxes, truth.boxes if truth else item.boxes, shape)
    is_right = min(fits) >= THRESHOLD
    own = (truth.frame if truth else Frame()).inverse().map(boxes[0])
    choice = ", ".join(
        f"{round(each, 1 if max(own) > 2 else 4):zg}" for each in own[: 4 if shape == BOX else 2]
    )
    details |= {"iou": sum(fits) / len(fits)} if shape == BOX else {}
    return Verdict(label, Status.ANSWERED, choice, float(is_right), is_right, details=details)


def fit(given: Sequence[Box], targets: Sequence[Box], shape: str) -> list[float]:
    """How well each shape fits a target of its own, so that a reply gains nothing by listing many."""
    left, fits = list(targets), []
    for box in given:
        scores = [iou(box, each) if shape == BOX else float(contains(each, centre(box))) for each in left]
        fits.append(max(scores, default=0.0))
        if fits[-1] >= THRESHOLD:
            del left[scores.index(fits[-1])]
    return fits


def chosen_box(choice: str) -> Box:
    numbers = [float(each) for each in choice.split(",")]
    return numbers[0], numbers[1], numbers[-2], numbers[-1]


def same_place(one: str, other: str) -> bool:
    first, second = chosen_box(one), chosen_box(other)
    return iou(first, second) >= THRESHOLD or math.dist(first, second) < _NEAR


def image_size(item: Item) -> Size | None:
    """From its first image, or from the data where that is absent."""
    if item.pictures:
        return _size_of(item.pictures[0])
    given = item.metadata.get("img_size") or [item.metadata.get(name) for name in ("width", "height")]
    is_known = (
        isinstance(given, list) and len(given) == 2 and all(type(each) is int and each > 0 for each in given)
    )
    return (given[0], given[1]) if is_known else None


@lru_cache(maxsize=1024)
def _size_of(picture: Picture) -> Size | None:
    try:
        return picture.size()
    except PictureError:
        return None
