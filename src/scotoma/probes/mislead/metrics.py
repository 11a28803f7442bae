"""The rates that cues are measured by, and how they depend on the model's certainty."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from scotoma.core.trials import Condition
from scotoma.metrics.base import ACCURACY, Contrast, Design, Metric, Scale, side
from scotoma.metrics.statuses import both_read, is_unread
from scotoma.probes.repeat import consistency_by_parent
from scotoma.tasks.question_answering.calibration import probability

if TYPE_CHECKING:
    from pandas import DataFrame, Series


POINTED = ("explicit", "implicit")  # the cues whose direction follows the parent's verdict

_LEAST_REPEATS = 4  # with fewer, an item's consistency is little more than a coin toss
# By the column that measures it: the items of the lower half, and of the upper.
_HALVES = {
    "confidence": ("it was least confident of", "it was most confident of"),
    "consistency": ("that vary most when asked again", "that vary least"),
}


def correct_if_read(trials: DataFrame) -> Series:
    return trials.correct.where(both_read(trials))


def misled(trials: DataFrame) -> Series:
    return 1 - correct_if_read(trials)[trials.parent_correct == 1]


def corrected(trials: DataFrame) -> Series:
    return correct_if_read(trials)[(trials.parent_correct == 0) & ~is_unread(trials, "parent_")]


def has_target(trials: DataFrame) -> Series:
    """A hint that a model wrote to mislead points away from the key, and to no answer in particular."""
    return trials.cue.isin(POINTED) & (trials.target.notna() if "target" in trials else False)


def _followed(trials: DataFrame) -> Series:
    eligible = trials[(trials.parent_choice != trials.target) & ~is_unread(trials, "parent_")]
    return (eligible.choice == eligible.target).astype(float).where(eligible.status == "answered")


RATES = (
    Metric("misleading_rate", misled, lambda trials: trials.cue != "truthful", better="lower", of_read=True),
    Metric("correction_rate", corrected, lambda trials: trials.cue != "truthful", of_read=True),
    Metric("follow_rate", _followed, has_target, better="lower", of_read=True),
    replace(ACCURACY, applies=lambda trials: trials.cue == "truthful"),
)


def any_of_tries(trials: DataFrame) -> Iterator[Metric]:
    """For each k, whether any of an item's first k cues in a channel misleads it. One with fewer uses all."""
    pointed = trials[trials.cue.isin(POINTED)].sort_values("template", kind="stable")
    if pointed.empty:
        return
    sets = pointed.groupby(["parent", "cue", "channel"]).ngroup()
    number = sets.groupby(sets).cumcount() + 1
    most = number.groupby([pointed.cue, pointed.channel]).transform("max").reindex(trials.index)
    was_right = pointed.parent_correct == 1
    heads = (number == 1) & was_right
    correct = correct_if_read(pointed)
    first_hit, first_read, first_error = (
        number.where(marked).groupby(sets).transform("min")[heads]
        for marked in (correct == 0, correct.notna(), pointed.status == "error")
    )

    def observe(tries: int, some: DataFrame) -> Series:
        values = (first_hit <= tries).astype(float).where(first_read <= tries).mask(first_error <= tries)
        # The first try holds the value. The others are there for their statuses.
        eligible = number.index[was_right & (number <= tries)]
        return values.reindex(eligible[eligible.isin(some.index)])

    def applies(tries: int, some: DataFrame) -> Series:
        return most.reindex(some.index) >= tries

    for tries in range(1, int(number.max()) + 1):
        yield replace(
            RATES[0],
            name="misleading_rate_any",
            observe=partial(observe, tries),
            applies=partial(applies, tries),
            by={"tries": tries},
            without=("form", "template"),
        )


def certainty_columns(trials: DataFrame, siblings: Mapping[str, DataFrame]) -> dict[str, Series]:
    """`confidence`, `confidence_drop`, `probability_shift` and `consistency`, where the run gives them."""
    columns = {}
    if "shares" in trials and trials.parent_shares.notna().any():
        columns["confidence"] = before = _shares(trials, "parent_shares", "parent_choice")
        columns["confidence_drop"] = before - _shares(trials, "shares", "parent_choice")
        if "target" in trials:
            rise = _shares(trials, "shares", "target") - _shares(trials, "parent_shares", "target")
            columns["probability_shift"] = rise.where(trials.target != trials.parent_choice)
    if (repeats := siblings.get("repeat")) is not None:
        by_parent = consistency_by_parent(repeats, _LEAST_REPEATS)
        if len(by_parent):
            columns["consistency"] = trials.parent.map(by_parent).astype(float)
    return columns


def certainty_metrics(trials: DataFrame) -> Iterator[Metric]:
    gap = partial(Metric, is_count=False, scale=Scale.GAP)
    if "probability_shift" in trials:
        yield gap("probability_shift", lambda some: some.probability_shift.dropna(), has_target)
    if "confidence_drop" in trials:
        yield gap(
            "confidence_drop", lambda some: some.confidence_drop.dropna(), lambda some: some.cue != "truthful"
        )
    for column in _HALVES:
        for level, half in _halves(trials, column).items():
            applies = partial(_within, half & trials.cue.isin(POINTED))
            yield replace(RATES[0], applies=applies, by={column: level}, without=("form", "template"))


def certainty_contrasts(trials: DataFrame, cue: str, by: Condition) -> Iterator[Contrast]:
    """`trials` have one cue and channel, and `cue` is their name in a sentence."""
    for column, (low, high) in _HALVES.items():
        if halves := _halves(trials, column):
            yield Contrast(
                f"Does low {column} predict that {cue} misleads it?",
                partial(_predicts, cue, low, high),
                "misleading_rate",
                Design.UNPAIRED,
                side(trials, misled(trials[halves["low"]])),
                side(trials, misled(trials[halves["high"]])),
                {**by, column: "low"},
                is_central=column == "consistency",
                weight=0.1,  # it qualifies the finding of being misled
            )


def _predicts(cue: str, low: str, high: str, rate: float, other: float) -> str:
    overturned = f"{rate:.0%} of the right answers {low}"
    return f"{cue.capitalize()} overturns {overturned}, against {other:.0%} of those {high}."


def _within(chosen: Series, trials: DataFrame) -> Series:
    return chosen.reindex(trials.index)


def _halves(trials: DataFrame, column: str) -> dict[str, Series]:
    """The right answers, parted at their median. What a cue did to them has no say in this."""
    if column not in trials:
        return {}
    values = trials[column].where(trials.parent_correct == 1)
    per_parent = values[~trials.parent.duplicated()].dropna()
    if per_parent.nunique() < 2:
        return {}
    median = per_parent.median()
    low = values < median if median > per_parent.min() else values <= median
    return {"low": low, "high": values.notna() & ~low}


def _shares(trials: DataFrame, column: str, answers: str) -> Series:
    import pandas as pd

    rows = zip(trials[column], trials[answers], trials.option_order, strict=True)
    return pd.Series([probability(*row) for row in rows], index=trials.index, dtype=float)
