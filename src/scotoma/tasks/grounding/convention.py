"""Settle the one convention in which all of a run's boxes or points are read."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from scotoma.core.boxes import Box, centre, contains, iou
from scotoma.grading.box_formats import FAMILIES, FORMATS, family_format, to_pixels
from scotoma.grading.locations import BOX, FORMAT, POINT, SHAPE, THRESHOLD

SAMPLE = 40  # replies
BASIS = "box_basis"
_CLEAR_FIT = 0.8  # a mean IoU that no guess reaches
_LEAST_Z = 3.5  # over the same replies' hits on other items' boxes, which allows for the number of formats
_CLEAR_GAIN = 0.02


class Sample(NamedTuple):
    details: Mapping[str, Any]  # its verdict's
    targets: Sequence[Box]


def settle(samples: Sequence[Sample], model: str) -> dict[str, str]:
    """The ground truth overrules the usual reading only on evidence that guessing would not give."""
    if not samples:
        return {}
    is_points = 2 * sum(len(each.details["numbers"][0]) == 2 for each in samples) > len(samples)
    signs = Counter(each.details["family"] for each in samples).most_common(1)[0][0]
    known = FAMILIES.get(signs) or family_format(model)
    usual, basis = (
        (known, "its family's") if known else (_by_range(samples), "which the numbers' range suggests")
    )
    fits = {name: _fits(samples, name, is_points) for name in dict.fromkeys([usual, *FORMATS])}
    best = max(fits, key=lambda name: round(float(np.diag(fits[name]).mean()), 6))
    gain = np.diag(fits[best]).mean() - np.diag(fits[usual]).mean()
    if gain > (_CLEAR_GAIN if known else 0) and _beats_guessing(fits[best]):
        usual, basis = best, "which fits the ground truth of the first items"
    return {FORMAT: usual, SHAPE: POINT if is_points else BOX, BASIS: basis}


def _by_range(samples: Sequence[Sample]) -> str:
    def is_inside(numbers: Sequence[float], size: Sequence[int] | None) -> bool:
        return not size or (max(numbers[0::2]) <= 1.05 * size[0] and max(numbers[1::2]) <= 1.05 * size[1])

    firsts = [(each.details["numbers"][0], each.details["size"]) for each in samples]
    if np.median([max(numbers) for numbers, _ in firsts]) <= 1:
        return "unit"
    is_pixels = np.mean([is_inside(*each) for each in firsts]) > 0.8
    return "pixels" if is_pixels or np.median([max(numbers) for numbers, _ in firsts]) > 1000 else "1000"


def _fits(samples: Sequence[Sample], name: str, is_points: bool) -> Any:
    """Each item's fit, by row, to each item's reply. Off the diagonal is what guessing gets."""

    def fit(reply: Sample, item: Sample) -> float:
        box = to_pixels(
            reply.details["numbers"][0], name, item.details["size"], is_named=reply.details["is_named"]
        )
        return (
            max(_closeness(box, each) if is_points else iou(box, each) for each in item.targets) if box else 0
        )

    return np.array([[fit(reply, item) for reply in samples] for item in samples])


def _closeness(point: Box, target: Box) -> float:
    """From 1 at the centre to the threshold at a corner, so that of two formats that hit, the nearer wins."""
    off = math.dist(centre(point), centre(target)) / math.dist(target[:2], centre(target))
    return 1 - THRESHOLD * off if contains(target, centre(point)) else 0


def _beats_guessing(fits: Any) -> bool:
    count, hits = len(fits), fits >= THRESHOLD
    if np.diag(fits).mean() >= _CLEAR_FIT:
        return True
    by_chance = (hits.sum() - np.trace(hits) + 1) / (count * (count - 1) + 2)
    spread = math.sqrt(count * by_chance * (1 - by_chance))
    return bool(np.trace(hits) >= 4 and np.trace(hits) - count * by_chance > _LEAST_Z * spread + 0.5)
