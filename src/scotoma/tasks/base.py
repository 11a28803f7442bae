"""What a task is."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from scotoma.core.boxes import Box
from scotoma.core.items import LETTERS, Item
from scotoma.core.messages import Decoding, Reply, Request
from scotoma.core.trials import Condition, GroundTruth, Verdict
from scotoma.grading import grade
from scotoma.metrics.base import Contrast, Metric
from scotoma.metrics.display import Line, Listing, Pivot
from scotoma.tasks.presentation import Presentation
from scotoma.tasks.prompt import Prompt

if TYPE_CHECKING:
    from pandas import DataFrame

    from scotoma.core.model import Model
    from scotoma.inference.cached_model import Reporter
    from scotoma.store.runs import RunRecord
    from scotoma.store.workspace import Workspace
    from scotoma.tasks.captioning.check import Checker
    from scotoma.transforms.corruptions.recipe import Corrupted

Conventions = Mapping[str, str]


class Asked(NamedTuple):
    """What a grader may know of a trial, besides its reply."""

    item: Item  # as it is stored
    order: tuple[int, ...] = ()
    turns: Sequence[str] = ()  # the texts of its request, if that holds a turn of the model's
    truth: GroundTruth | None = None
    conventions: Conventions = MappingProxyType({})

    @property
    def as_shown(self) -> Item:
        return self.truth.on(self.item) if self.truth else self.item


@dataclass(frozen=True)
class Session:
    """A run that is being worked on, with the models that help to grade it."""

    workspace: Workspace
    run: RunRecord
    reporter: Reporter
    items: Sequence[Item] = ()  # those that are about to be asked
    conditions: Sequence[Condition] = ()  # of their first trials
    judge: Model | None = None
    checker: Checker | None = None


class Located(NamedTuple):
    box: Box  # a point has no area
    label: str
    is_right: bool | None  # None for a ground truth


class FieldResult(NamedTuple):
    name: str
    truth: str
    given: str
    is_right: bool


class Task:
    """The defaults suit a task whose replies are text, and that a grader can read one by one."""

    name: ClassVar[str]
    replies_in_text: ClassVar[bool] = True
    may_shrink: ClassVar[bool] = True  # whether an image may be shrunk to the model's size to be corrupted
    least_batch: ClassVar[int] = 0  # trials that are best asked together
    lines: ClassVar[tuple[Line, ...]] = ()  # of a report's summary, under every probe
    baseline_lines: ClassVar[tuple[Line, ...]] = ()
    pivots: ClassVar[tuple[Pivot, ...]] = ()  # of the baseline

    def request(
        self, shown: Presentation, prompt: Prompt, decoding: Decoding, seed: Callable[[], int]
    ) -> Request:
        """`seed` gives the trial's own. A greedy request has none, so that all seeds share its reply."""
        if decoding.temperature > 0:
            decoding = Decoding(decoding.max_tokens, decoding.temperature, seed())
        return prompt.render(shown, decoding)

    def under_corruption(self, shown: Presentation, recipe: Corrupted) -> Presentation:
        """With the ground truth moved, if the corruption of its first image moves it."""
        return shown

    def meant(self, asked: Asked, reply: Reply) -> Reply:
        """The reply as it is to be graded."""
        return reply

    def grade(self, asked: Asked, reply: Reply) -> Verdict:
        return grade(asked.as_shown, self.meant(asked, reply), asked.order)

    def is_outdated(self, item: Item, prompt: Prompt, asked: Callable[[], str | None]) -> bool:
        """Whether a stored baseline, whose last turn `asked` gives, wanted another form of answer."""
        return False

    def prepare(self, session: Session) -> Callable[[], object] | None:
        """Called before anything is asked. It may give a function to call when the asking is over."""
        return None

    def finish(self, session: Session) -> None:
        """Called last, when the run's own model and its judge are closed."""

    def notes(self, run: RunRecord, items: Sequence[Item]) -> Iterable[str]:
        return ()

    def settle(self, workspace: Workspace, run: RunRecord) -> Conventions:
        """What the replies so far show about how all of them are to be read."""
        return {}

    def columns(self, trials: DataFrame, items: Mapping[str, Item], *, in_depth: bool) -> Mapping[str, Any]:
        """What its metrics need besides, where the table and the items are enough to tell."""
        return {}

    def add_columns(
        self, workspace: Workspace, run: RunRecord, tables: dict[str, DataFrame], items: Sequence[Item]
    ) -> Mapping[str, Any]:
        """Give the probes' tables what its metrics need. It may return facts for the report."""
        return {}

    def metrics(self, trials: DataFrame) -> Iterable[Metric]:
        return ()

    def contrasts(self, baseline: DataFrame) -> Iterable[Contrast]:
        return ()

    def listings(self, baseline: DataFrame) -> Iterable[Listing]:
        return ()

    def spell(self, item: Item, answer: Any) -> str:
        """A ground truth or a choice in words. An option is its text, since its letter follows the order."""
        if isinstance(answer, Mapping):
            return json.dumps(dict(answer), ensure_ascii=False)
        parts = answer if isinstance(answer, tuple) else str(answer).split(",")
        if item.options and set(parts) <= set(LETTERS[: len(item.options)]):
            return " and ".join(item.options[LETTERS.index(each)] for each in parts)
        return " / ".join(dict.fromkeys(answer)) if isinstance(answer, tuple) else str(answer)

    def boxes(self, item: Item, choice: str | None) -> list[Located]:
        """What to draw on the item's first image."""
        return [Located(box, "Ground truth", None) for box in item.boxes]

    def fields(self, item: Item, choice: str | None) -> list[FieldResult]:
        """The parts of an answer that are graded one by one."""
        return []
