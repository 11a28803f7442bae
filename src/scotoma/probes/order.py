"""Every other rotation of the options. The meaning stays, so the answer should."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from scotoma.core.items import LETTERS, Item
from scotoma.core.options import freedom_of, rotations
from scotoma.core.trials import Condition, Verdict
from scotoma.grading.answer_sets import NAME as SET
from scotoma.metrics.agreement import flips
from scotoma.metrics.base import ACCURACY, FLIP_RATE, Contrast, Design, Harm, Metric, once_per, side
from scotoma.metrics.claims import against_repeats
from scotoma.metrics.display import Line
from scotoma.metrics.statuses import both_read
from scotoma.probes.base import Change, Probe
from scotoma.tasks.presentation import Presentation
from scotoma.tasks.prompt import Prompt

if TYPE_CHECKING:
    from pandas import DataFrame, Series


def _moving(trials: DataFrame) -> Series:
    """How many of the options were rotated. Those such as "None of the above" stay in the last places."""
    return trials.option_count - (trials.fixed.astype(float).fillna(0) if "fixed" in trials else 0)


def _all_rotations(trials: DataFrame) -> Series:
    """Which trials belong to an item that has a reply for every rotation."""
    return (trials.status != "error").groupby(trials.parent).transform("sum") == _moving(trials) - 1


def _right_in_all_orders(trials: DataFrame) -> Series:
    right = trials.groupby("parent").correct.transform("min") * trials.parent_correct
    return once_per(trials.parent, right.where(_all_rotations(trials)))


def _favourite(letter: str, share: float, fair: float) -> str:
    return (
        f"It favours option {letter}, whatever stands there: {share:.0%} of its answers across all orders, "
        f"against {fair:.0%} if position did not matter."
    )


class Order(Probe):
    name = "order"
    title = "Options rotated"
    uses_answer = False
    circumstance = "With the options rotated"
    is_correctable = True
    metrics = (FLIP_RATE, ACCURACY, Metric("accuracy_all_orders", _right_in_all_orders, better="higher"))
    summary = (Line("Flip rate", "flip_rate"), Line("Accuracy in all orders", "accuracy_all_orders"))

    def unfit(self, item: Item, prompt: Prompt) -> str | None:
        if reason := freedom_of(item).reason:
            return reason
        return None if prompt.shows("options") else "the prompt has no {options}"

    def changes(self, shown: Presentation, verdict: Verdict, seed: int) -> Iterator[Change]:
        for condition, order in rotations(shown.item):
            yield condition, replace(shown, order=tuple(shown.order[place] for place in order))

    @classmethod
    def next_step(cls, metric: str, number: int) -> Sequence[str]:
        return "repair", "--method", "inference", "--probe", cls.name, "--out", f"fix-{cls.name}"

    @classmethod
    def describe(cls, condition: Condition) -> str:
        return cls.circumstance

    @classmethod
    def contrasts(cls, trials: DataFrame, siblings: Mapping[str, DataFrame]) -> Iterator[Contrast]:
        import pandas as pd

        if "repeat" in siblings:
            yield against_repeats(trials, siblings["repeat"], "reordering the options", {})
        # Over all rotations each option visits each place once, so a fair model picks each place alike.
        # An item with an unread reply is left out whole, or the places where it was read would look favoured.
        all_read = pd.Series(both_read(trials), trials.index).groupby(trials.parent).transform("all")
        whole = trials[_all_rotations(trials) & all_read & (trials.grader != SET)]
        firsts = whole.drop_duplicates("parent")
        answers = pd.concat(
            [whole, firsts.assign(place=firsts.parent_place, trial=firsts.parent)], ignore_index=True
        )
        answers = answers.assign(moving=_moving(answers))
        for place in range(int(_moving(trials).where(trials.grader != SET, 0).max())):
            read = answers[(answers.place < answers.moving) & (answers.moving > place)]
            yield Contrast(
                f"Does it favour option {LETTERS[place]}, whatever stands there?",
                partial(_favourite, LETTERS[place]),
                "position_share",
                Design.CHANCE,
                side(read, read.place == place),
                side(read, 1 / read.moving),
                {"position": LETTERS[place]},
            )

    @classmethod
    def caveat(cls, trials: DataFrame, siblings: Mapping[str, DataFrame]) -> str | None:
        if "repeat" in siblings:
            return None
        return "Answers that change with the order were not compared with noise (add --probe repeat)."

    @classmethod
    def harm(cls, trials: DataFrame) -> Harm:
        return Harm("reordering the options changes more answers", "flip_rate", flips(trials))
