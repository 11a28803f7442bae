"""The task of locating something."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from scotoma.core.boxes import Frame
from scotoma.core.items import Item, Kind
from scotoma.core.messages import Reply
from scotoma.core.trials import Verdict
from scotoma.grading import locations
from scotoma.grading.box_formats import describe
from scotoma.grading.instructions import own_instruction
from scotoma.grading.specs import spec_of
from scotoma.metrics.base import Metric
from scotoma.store.runs import RunRecord, load_items
from scotoma.store.trials import first_details
from scotoma.store.workspace import Workspace
from scotoma.tasks.base import Asked, Conventions, Located, Task
from scotoma.tasks.grounding import convention, metrics
from scotoma.tasks.presentation import Presentation
from scotoma.tasks.prompt import Prompt
from scotoma.transforms.corruptions.meaning import moved_box
from scotoma.transforms.corruptions.recipe import Corrupted

if TYPE_CHECKING:
    from pandas import DataFrame


class Grounding(Task):
    name = "grounding"
    may_shrink = False  # a model that writes pixels would write those of the smaller image
    lines = metrics.LINES
    pivots = metrics.PIVOTS

    def under_corruption(self, shown: Presentation, recipe: Corrupted) -> Presentation:
        truth = shown.ground_truth
        if not (size := truth.size or locations.image_size(shown.item)):
            return shown
        boxes = tuple(moved_box(box, size, recipe.kind, recipe.severity, recipe.seed) for box in truth.boxes)
        if boxes == truth.boxes:
            return shown
        frame = truth.frame.then(Frame.between(truth.boxes[0], boxes[0]))
        return shown.with_truth(replace(truth, boxes=boxes, size=size, frame=frame))

    def grade(self, asked: Asked, reply: Reply) -> Verdict:
        return locations.grade_location(asked.item, reply, asked.truth, asked.conventions)

    def is_outdated(self, item: Item, prompt: Prompt, asked: Callable[[], str | None]) -> bool:
        is_instructed = prompt.template is None and own_instruction(item, prompt.style)
        return bool(is_instructed) and "the target's" not in (asked() or "the target's")

    def settle(self, workspace: Workspace, run: RunRecord) -> Conventions:
        items = {item.id: item for item in load_items(workspace, run) if item.kind is Kind.LOCATION}
        found = [(items[key], details) for key, details in first_details(workspace, run) if key in items]
        samples = [convention.Sample(details, item.boxes) for item, details in found[: convention.SAMPLE]]
        return convention.settle(samples, run.model)

    def notes(self, run: RunRecord, items: Sequence[Item]) -> Iterator[str]:
        settled = run.state.conventions
        inferred = [item for item in items if item.kind is Kind.LOCATION and not spec_of(item).format]
        if inferred and (name := settled.get(locations.FORMAT)):
            shape = spec_of(inferred[0]).name or settled[locations.SHAPE]
            yield (
                f'Every {shape} is read in the format "{name}" ({describe(name)}), '
                f"{settled[convention.BASIS]}. "
                f"--grader {shape}:format=NAME sets another."
            )
            if not name.startswith("pixels") and not all(map(locations.image_size, inferred)):
                yield (
                    "That format needs each image's size, so replies about absent images are "
                    "unread; give --images."
                )

    def columns(self, trials: DataFrame, items: Mapping[str, Item], *, in_depth: bool) -> Mapping[str, Any]:
        return metrics.columns(trials, items, in_depth=in_depth)

    def metrics(self, trials: DataFrame) -> Iterator[Metric]:
        return metrics.metrics(trials)

    def spell(self, item: Item, answer: Any) -> str:
        return f"[{answer}]"

    def boxes(self, item: Item, choice: str | None) -> list[Located]:
        found = super().boxes(item, choice)
        if choice is None or not _is_numbers(choice):
            return found
        box = locations.chosen_box(choice)
        shape = locations.POINT if box[:2] == box[2:] else locations.BOX
        return [
            *found,
            Located(box, "Its answer", locations.fit([box], item.boxes, shape)[0] >= locations.THRESHOLD),
        ]


def _is_numbers(choice: str) -> bool:
    """A run that was made before its items had boxes has words there."""
    return choice.count(",") in (1, 3) and not choice.strip("0123456789.,- e+")
