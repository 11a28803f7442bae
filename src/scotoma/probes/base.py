"""What a probe is."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar, NamedTuple

import numpy as np

from scotoma.core.errors import InputError
from scotoma.core.items import Item
from scotoma.core.text import shorten
from scotoma.core.trials import Condition, Verdict
from scotoma.metrics.base import CAPTION_DROP, DROP, Contrast, Harm, Metric, Threshold
from scotoma.metrics.display import Curve, Line, Listing, Pivot
from scotoma.tasks.base import Task
from scotoma.tasks.presentation import Presentation
from scotoma.tasks.prompt import Prompt
from scotoma.tasks.registry import TASKS

if TYPE_CHECKING:
    from pandas import DataFrame, Series

Settings = Mapping[str, Sequence[str]]
Change = tuple[Condition, Presentation]
# Some of a probe's trials, after the words that open a sentence about them, and their levels.
Part = tuple[str, Condition, "DataFrame"]


class Outcome(NamedTuple):
    """A finished trial, as a search sees it."""

    condition: Condition  # the probe's own part of it; empty for the trial that the search stands on
    verdict: Verdict
    probabilities: Mapping[str, float] | None = None  # by the labels as they were shown


class Planner:
    """The part of a probe that decides what to ask. An instance does so under its settings."""

    name: ClassVar[str]
    setting_names: ClassVar[tuple[str, ...]] = ()
    task: ClassVar[Task | None] = None  # that of all its trials, which then have `roots` and no baseline
    # The key whose levels `--adaptive` ranks by harm, asking more about those whose rank is in doubt.
    races: ClassVar[str | None] = None
    top = 3  # how many of the most harmful levels a race is to find
    # Its trials rest on rules that a release may correct, so those that it no longer makes leave a run.
    is_correctable: ClassVar[bool] = False

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        for key in settings:
            if key not in self.setting_names:
                known = (
                    f"its settings are {', '.join(self.setting_names)}"
                    if self.setting_names
                    else "it has none"
                )
                raise InputError(f'the probe {self.name} has no setting "{key}"; {known}')

    @property
    def spec(self) -> str:
        return ":".join(
            [self.name, *(f"{key}={','.join(self.settings[key])}" for key in sorted(self.settings))]
        )

    def unfit(self, item: Item, prompt: Prompt) -> str | None:
        """Why the probe skips this item, if it does."""
        return None

    def omissions(self, item: Item, prompt: Prompt) -> Iterable[str]:
        """Why the probe skips this item, or leaves out some of its changes."""
        return [reason] if (reason := self.unfit(item, prompt)) else []

    def changes(self, shown: Presentation, verdict: Verdict, seed: int) -> Iterable[Change]:
        """The trials to make on top of a finished one, which was `shown` and got `verdict`."""
        return ()

    def next(self, shown: Presentation, history: Sequence[Outcome], seed: int) -> Iterable[Change]:
        """A search's next round of trials, or none to end it. It must depend on its arguments alone.

        `history` is the trial that was `shown`, then the search's own so far. They are replayed from the
        store, so a search is batched, cached and resumed as any trials are.
        """
        return ()

    def roots(self, item: Item) -> Iterable[Change]:
        return ()

    def wave_of(self, change: Condition, rank: int) -> int:
        """The pass over the items that makes this change. Passes spread a stopped run over more items."""
        return 0

    def first_pass(self, changes: Sequence[Condition], rank: int) -> Sequence[Condition]:
        """Those of an item's changes that an adaptive run asks of every item before it asks the rest of
        any.
        """
        return changes

    def versions(self) -> Mapping[str, str]:
        """Of the code that its changes rely on, by name. One run never mixes two versions."""
        return {}

    def _choose(self, key: str, allowed: Collection[str]) -> list[str]:
        """A setting's values, in the order of `allowed`. All of them by default."""
        for value in self.settings.get(key, ()):
            if value not in allowed:
                raise InputError(f'{self.name}:{key} takes {", ".join(allowed)}, not "{value}"')
        return [value for value in allowed if value in self.settings.get(key, allowed)]

    def _count(self, key: str, default: int, least: int, most: int | None = None, also: str = "") -> int:
        """A setting that is one whole number. `also` names what else it takes."""
        text = ",".join(self.settings.get(key, [str(default)]))
        if not (text.isdecimal() and len(text) < 10 and least <= int(text) <= (most or int(text))):
            span = f"from {least} to {most}" if most else f"from {least} up"
            raise InputError(f'{self.name}:{key} takes one number {span}{also}, not "{shorten(text, 40)}"')
        return int(text)


class Analyser:
    """The part that measures its trials and makes claims about them, whatever settings made them."""

    name: ClassVar[str]
    circumstance: ClassVar[str] = ""  # opens a sentence about another probe on top of this one
    keys: ClassVar[tuple[str, ...]] = ()  # the keys of its metrics' `by`, in order
    unpooled: ClassVar[tuple[str, ...]] = ()  # keys whose levels measure different things, and never mix
    fields: ClassVar[tuple[str, ...]] = ()  # item fields that its metrics are given by, besides the category
    metrics: ClassVar[tuple[Metric, ...]] = ()
    has_diagnostics: ClassVar[bool] = False  # it gets all the metrics that fit the answers, such as recall
    is_gated: ClassVar[bool] = True  # a worse result under it is a regression
    # Whether what it asks may follow from the ground truth, so that a correction can make its trials
    # pointless.
    uses_answer: ClassVar[bool] = True
    is_diagnostic: ClassVar[bool] = False  # its trials explain others, and are in no metric

    @classmethod
    def circumstance_of(cls, trials: DataFrame) -> str:
        return cls.circumstance or f"Under {cls.name}"

    @classmethod
    def conditions_of(cls, trials: DataFrame) -> Iterable[Part]:
        """The parts of its trials that are each tested for more unread replies than their parents have."""
        if not cls.keys:
            yield cls.circumstance_of(trials), {}, trials
            return
        for level, own in trials.groupby(cls.keys[0]):
            setting = cls.circumstance_of(own)
            if f" {level} " not in f"{setting} ":
                setting += f" ({cls.keys[0]}: {level})"
            yield setting, {cls.keys[0]: level.item() if isinstance(level, np.generic) else level}, own

    @classmethod
    def columns_of(cls, trials: DataFrame, siblings: Mapping[str, DataFrame]) -> Mapping[str, Series]:
        """Further columns for its table, worked out once for all its metrics and contrasts."""
        return {}

    @classmethod
    def metrics_of(cls, trials: DataFrame) -> Iterable[Metric]:
        """`metrics`, and any whose levels only the trials tell, such as one for each field of a record."""
        beside = [CAPTION_DROP] if DROP in cls.metrics else []
        return (*cls.metrics, *beside, *task_metrics(trials))

    @classmethod
    def contrasts(cls, trials: DataFrame, siblings: Mapping[str, DataFrame]) -> Iterable[Contrast]:
        """The claims to test. Which ones may depend on the design, never on the results.

        `siblings` holds, by name, the trials of the other probes that have the same parents.
        """
        return ()

    @classmethod
    def thresholds(cls, trials: DataFrame) -> Iterable[Threshold]:
        return ()

    @classmethod
    def harm(cls, trials: DataFrame) -> Harm | None:
        return None

    @classmethod
    def as_control(cls, trials: DataFrame) -> DataFrame:
        """Those of its trials that other probes may be held to."""
        return trials


class Presenter:
    """The part that says how a report shows its results."""

    title: ClassVar[str]
    summary: ClassVar[tuple[Line, ...]] = ()
    pivots: ClassVar[tuple[Pivot, ...]] = ()
    curves: ClassVar[tuple[Curve, ...]] = ()

    @classmethod
    def summary_of(cls, rows: Sequence[Condition]) -> Iterable[Line]:
        """`summary`, unless its lines depend on which figures the run has. `rows` are their `by`."""
        return (*cls.summary, *(line for task in TASKS for line in task.lines))

    @classmethod
    def caveat(cls, trials: DataFrame, siblings: Mapping[str, DataFrame]) -> str | None:
        """What the run cannot say, for want of a control."""
        return None

    @classmethod
    def listings(cls, trials: DataFrame) -> Iterable[Listing]:
        return ()

    @classmethod
    def notes(cls, trials: DataFrame, items: Sequence[Item]) -> Iterable[str]:
        return ()

    @classmethod
    def next_step(cls, metric: str, number: int) -> Sequence[str]:
        """The command, and its flags, for a user who has read the finding of this number."""
        return ("view",)

    @classmethod
    def describe(cls, condition: Condition) -> str:
        """One of its trials, in words."""
        levels = ", ".join(f"{key} {level}" for key, level in condition.items() if level != "on")
        return f"{cls.title}: {levels}" if levels else cls.title


class Probe(Planner, Analyser, Presenter):
    """Changes one thing about an item, and measures what that does."""


def task_metrics(trials: DataFrame) -> list[Metric]:
    """The metrics that follow from what the items are, whatever the probe."""
    return [metric for task in TASKS for metric in task.metrics(trials)]
