"""Regions to zoom in on or to hide. Each is a box in shares of its image's width and height."""

from functools import lru_cache
from itertools import product

import numpy as np
from PIL import Image

from scotoma.core.boxes import Box, area, centre, iou, overlap
from scotoma.core.pictures import Picture

WHOLE: Box = (0, 0, 1, 1)
_SIDE = 160  # of the thumbnail in which things that stand out are sought
_LEAST_CONTRAST = 24  # levels of 255


def around(x: float, y: float, width: float, height: float) -> Box:
    """A region of that size, as near to that centre as the image's edges allow."""
    width, height = min(1, width), min(1, height)
    left, top = min(max(0, x - width / 2), 1 - width), min(max(0, y - height / 2), 1 - height)
    return round(left, 3), round(top, 3), round(left + width, 3), round(top + height, 3)


def size_of(box: Box) -> tuple[float, float]:
    return box[2] - box[0], box[3] - box[1]


def grown(box: Box, factor: float, least: float = 0.0) -> Box:
    return around(*centre(box), *(max(least, side * factor) for side in size_of(box)))


def tiles(box: Box, count: int, share: float) -> list[Box]:
    """`count` by `count` overlapping parts, each that share of a side."""
    width, height = (side * share for side in size_of(box))
    xs = np.linspace(box[0] + width / 2, box[2] - width / 2, count).tolist()
    ys = np.linspace(box[1] + height / 2, box[3] - height / 2, count).tolist()
    return [around(x, y, width, height) for y, x in product(ys, xs)]


def variation(box: Box, number: int) -> Box:
    """Much the same region. It holds all of the first, so whatever that caught is still caught."""
    width, height = size_of(box)
    margin = 0.03 + 0.015 * number
    dx, dy = ((1, 1), (-1, -1), (1, -1), (-1, 1))[number % 4]
    x, y = centre(box)
    return around(
        x + dx * margin * width / 2, y + dy * margin * height / 2, width * (1 + margin), height * (1 + margin)
    )


@lru_cache(maxsize=256)
def elsewhere(box: Box, count: int, avoided: tuple[Box, ...] = ()) -> list[Box]:
    """Regions of its size that share the least with it, and with each other."""
    places = list(
        dict.fromkeys(
            around(x, y, *size_of(box)) for x, y in product(np.linspace(0, 1, 13).tolist(), repeat=2)
        )
    )
    chosen: list[Box] = []

    def cost(place: Box) -> tuple[float, float]:
        shared = max(area(overlap(place, each)) / area(each) for each in (box, *avoided))
        return round(shared, 1), sum(iou(place, each) for each in chosen)

    for _ in range(min(count, len(places))):
        chosen.append(min((place for place in places if place not in chosen), key=cost))
    return chosen


@lru_cache(maxsize=256)
def salient(picture: Picture) -> tuple[Box, ...]:
    """The things that stand out from the image's usual colour, the most striking first."""
    from scipy import ndimage

    image = picture.open()
    side = max(_SIDE, min(4 * _SIDE, max(image.size) // 2))
    pixels = np.asarray(image.resize((side, side), Image.Resampling.BOX), np.float32)
    contrast = np.abs(pixels - np.median(pixels, axis=(0, 1))).max(axis=2)
    if (
        np.median(contrast) > _LEAST_CONTRAST / 2
    ):  # no plain ground, so each place is held to its surroundings
        contrast = np.abs(pixels - ndimage.uniform_filter(pixels, (side // 6, side // 6, 1))).max(axis=2)
    marked = contrast > max(_LEAST_CONTRAST, 4 * float(np.median(contrast)))
    labels, _ = ndimage.label(ndimage.binary_dilation(marked))
    found = []
    for number, (rows, columns) in enumerate(ndimage.find_objects(labels), 1):
        box = (columns.start / side, rows.start / side, columns.stop / side, rows.stop / side)
        own = contrast[rows, columns][labels[rows, columns] == number]
        if area(box) < 0.3:
            found.append((float(own.max() * len(own) ** 0.2), box))
    return tuple(box for _, box in sorted(found, reverse=True)[:12])


@lru_cache(maxsize=256)
def brightness(picture: Picture) -> float:
    return float(np.asarray(picture.open().convert("L")).mean() / 255)
