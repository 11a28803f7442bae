"""Counts and other numbers: how far off the answers are, and where they break down."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

from scotoma.grading.parse.numbers import as_quantity
from scotoma.grading.specs import name_of
from scotoma.metrics.base import Contrast, Design, Metric, Scale, side
from scotoma.metrics.display import Line, Pivot

if TYPE_CHECKING:
    from pandas import DataFrame, Series

KEY = "true_value"
LINES = (Line("Mean error", "mean_error"), Line("Mean abs error", "mean_abs_error"))
PIVOT = Pivot(
    "Accuracy by the true value",
    KEY,
    (Line("Accuracy", "accuracy"), Line("Mean error", "mean_error")),
    note="The error is the answer less the ground truth, so a negative one is an undercount.",
)
_MOST_VALUES = 20
_FEWEST_COUNTS = 20  # items, for a claim about them


def columns(trials: DataFrame) -> dict[str, Any]:
    is_number = trials.grader.isin([each for each in trials.grader.unique() if name_of(each) == "number"])
    own = trials[is_number & (trials.status != "error")]
    if own.empty:
        return {}
    values = own.answer.map(lambda answer: _value(answer[0] if isinstance(answer, tuple) else answer))
    said = own.choice.where(own.status == "answered").map(_value)
    # A right answer is 0 off, though it may be in another unit, or within a tolerance.
    return {
        "true_number": values.astype(float),
        "deviation": (said - values).astype(float).mask((own.correct == 1) & (own.grader == "number"), 0),
    }


def metrics(trials: DataFrame) -> Iterator[Metric]:
    if "true_number" not in trials:
        return
    error = partial(Metric, is_count=False, scale=Scale.VALUE, of_read=True)
    yield error("mean_error", lambda some: some.deviation, _is_number)
    yield error("mean_abs_error", lambda some: some.deviation.abs(), _is_number, better="lower")
    for value in _counts(trials):
        applies, by = partial(_is_at, value), {KEY: value}
        yield Metric("accuracy", lambda some: some.correct, applies, by=by, better="higher", is_overall=True)
        yield error("mean_error", lambda some: some.deviation, applies, by=by, is_overall=True)


def contrasts(trials: DataFrame) -> Iterator[Contrast]:
    if "true_number" not in trials or len(values := _counts(trials)) < 2:
        return
    counts = trials[trials.true_number.isin(values)]
    if len(counts) >= _FEWEST_COUNTS:
        least = min(value for value in values if value > min(counts.true_number.median(), values[-2]))
        errors, is_large = 1 - counts.correct, counts.true_number >= least
        yield Contrast(
            f"Is it worse where the true value is {least} or more?",
            partial(_breaks_down, least),
            "accuracy",
            Design.UNPAIRED,
            side(counts, errors[is_large], "item"),
            side(counts, errors[~is_large], "item"),
            {"true_value_from": least},
            weight=0.5,
        )


def _breaks_down(least: int, errors: float, others: float) -> str:
    return (
        f"It is weak on counts of {least} or more: {1 - errors:.0%} right, against "
        f"{1 - others:.0%} on smaller ones."
    )


def _counts(trials: DataFrame) -> list[int]:
    """The small whole numbers among the ground truths, if most are such."""
    values = trials.true_number.dropna()
    counts = values[values.isin(range(_MOST_VALUES + 1))]
    return sorted(map(int, counts.unique())) if len(counts) > len(values) / 2 else []


def _is_number(trials: DataFrame) -> Series:
    return trials.true_number.notna()


def _is_at(value: int, trials: DataFrame) -> Series:
    return trials.true_number == value


def _value(text: object) -> float:
    return _parsed(text) if isinstance(text, str) else math.nan


@lru_cache(maxsize=4096)
def _parsed(text: str) -> float:
    try:
        quantity = as_quantity(text.lower())
        return float(Fraction(quantity.value)) if quantity else math.nan
    except (ValueError, ArithmeticError):
        return math.nan
