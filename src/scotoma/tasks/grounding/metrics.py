"""Mean IoU, and accuracy by the target's size and place."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from scotoma.core.boxes import area, centre
from scotoma.core.items import Item
from scotoma.grading.locations import BOX, NAMES, image_size
from scotoma.grading.specs import name_of
from scotoma.metrics.base import Metric, Scale
from scotoma.metrics.display import Line, Pivot

if TYPE_CHECKING:
    from pandas import DataFrame, Series

SIZE, PLACE = "target_size", "target_place"
LINES = (Line("Mean IoU", "mean_iou"),)
PIVOTS = tuple(
    Pivot(f"Accuracy by the target's {what}", key, (Line("Accuracy", "accuracy"), *LINES), note=note)
    for what, key, note in (
        ("size", SIZE, "A small target covers under 1% of its image, and a large one over 10%."),
        ("place", PLACE, "The place is the ninth of the image that holds the target's centre."),
    )
)
_LEVELS = {
    SIZE: ("small", "medium", "large"),
    PLACE: (
        "top left",
        "top",
        "top right",
        "left",
        "centre",
        "right",
        "bottom left",
        "bottom",
        "bottom right",
    ),
}


def columns(trials: DataFrame, items: Mapping[str, Item], *, in_depth: bool) -> dict[str, Any]:
    graders = {each: name_of(each) for each in trials.grader.unique() if name_of(each) in NAMES}
    if not graders:
        return {}
    own = trials[trials.grader.isin(graders) & (trials.status != "error")]
    facts = own.facts[own.grader.map(graders) == BOX]
    found = {
        "iou": facts.map(lambda text: json.loads(text).get("iou", 0) if isinstance(text, str) else 0).astype(
            float
        )
    }
    if in_depth:
        levels = {key: _levels(items[key]) for key in set(own["item"])}
        found |= {
            name: own["item"].map({key: each.get(name) for key, each in levels.items()}) for name in _LEVELS
        }
    return found


def metrics(trials: DataFrame) -> Iterator[Metric]:
    """A reply with no box has an IoU of 0."""
    if "iou" not in trials:
        return
    mean_iou = partial(
        Metric, "mean_iou", lambda some: some.iou, is_count=False, scale=Scale.SCORE, better="higher"
    )
    yield mean_iou(lambda some: some.iou.notna())
    for key, levels in _LEVELS.items():
        for level in levels if key in trials else ():
            applies, by = partial(_is_at, key, level), {key: level}
            yield Metric(
                "accuracy", lambda some: some.correct, applies, by=by, better="higher", is_overall=True
            )
            yield mean_iou(partial(_is_box_at, key, level), by=by, is_overall=True)


def _is_at(key: str, level: str, trials: DataFrame) -> Series:
    return trials[key] == level


def _is_box_at(key: str, level: str, trials: DataFrame) -> Series:
    return (trials[key] == level) & trials.iou.notna()


def _levels(item: Item) -> dict[str, str]:
    if not (item.boxes and (size := image_size(item))):
        return {}
    share = area(item.boxes[0]) / (size[0] * size[1])
    column, row = (
        min(2, max(0, int(3 * at / side))) for at, side in zip(centre(item.boxes[0]), size, strict=True)
    )
    return {SIZE: _LEVELS[SIZE][(share >= 0.01) + (share > 0.1)], PLACE: _LEVELS[PLACE][3 * row + column]}
