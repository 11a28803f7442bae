"""The task of answering a question."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from scotoma.core.items import Item
from scotoma.core.messages import Reply
from scotoma.grading.instructions import IN_SHAPE, own_instruction
from scotoma.grading.json_fields import is_extraction, side_by_side
from scotoma.metrics.base import Contrast, Metric
from scotoma.metrics.display import Listing
from scotoma.metrics.fields import GRADER_LINES, grader_metrics
from scotoma.tasks.base import Asked, FieldResult, Task
from scotoma.tasks.prompt import Prompt
from scotoma.tasks.question_answering import calibration, confusion, numbers, yes_no
from scotoma.tasks.question_answering.cues import reply_to_grade

if TYPE_CHECKING:
    from pandas import DataFrame


class QuestionAnswering(Task):
    name = "question answering"
    lines = GRADER_LINES
    baseline_lines = (*yes_no.LINES, *numbers.LINES, *calibration.LINES)
    pivots = (numbers.PIVOT,)

    def meant(self, asked: Asked, reply: Reply) -> Reply:
        return reply_to_grade(asked.as_shown, asked.turns, reply, asked.order)

    def is_outdated(self, item: Item, prompt: Prompt, asked: Callable[[], str | None]) -> bool:
        wants_shape = IN_SHAPE in (own_instruction(item, prompt.style) or "")
        return wants_shape and IN_SHAPE not in (asked() or IN_SHAPE)

    def columns(self, trials: DataFrame, items: Mapping[str, Item], *, in_depth: bool) -> Mapping[str, Any]:
        if not in_depth:
            return {}
        found = yes_no.columns(trials, items) | numbers.columns(trials)
        if trials.parent.isna().all():
            found |= confusion.columns(trials, items) | calibration.columns(trials)
        return found

    def metrics(self, trials: DataFrame) -> Iterator[Metric]:
        yield from grader_metrics(trials)
        for kind in (yes_no, numbers, calibration):
            yield from kind.metrics(trials)

    def contrasts(self, baseline: DataFrame) -> Iterator[Contrast]:
        yield from yes_no.contrasts(baseline)
        yield from numbers.contrasts(baseline)

    def listings(self, baseline: DataFrame) -> Iterator[Listing]:
        yield from confusion.listings(baseline)
        yield from calibration.listings(baseline)

    def fields(self, item: Item, choice: str | None) -> list[FieldResult]:
        if not (is_extraction(item) and isinstance(item.answer, Mapping)):
            return []
        return [FieldResult(*each) for each in side_by_side(item, choice)]
