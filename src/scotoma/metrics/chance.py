"""What guessing would score, so that groups of items are compared beyond it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from scotoma.grading import answer_sets

if TYPE_CHECKING:
    from pandas import DataFrame, Series

_YES_NO = ("yes", "no")
_HIGHEST = 0.5  # no question has fewer than two possible answers, though its category may have one


def answer_types(trials: DataFrame) -> Series:
    """Such as "4 options", "yes/no", or for an open question its grader."""
    import pandas as pd

    columns = (trials[name].tolist() for name in ("answer", "option_count", "grader"))
    return pd.Series(list(map(_answer_type, *columns)), trials.index, dtype=object)


def _answer_type(answer: object, options: int, grader: str) -> str:
    if not isinstance(answer, str | tuple | Mapping):
        return f"no ground truth, {options} options"
    if options and grader != answer_sets.NAME:
        return f"{options} options"
    return "yes/no" if answer in _YES_NO else grader


def possible_answers(trials: DataFrame) -> Series:
    """How many answers an item's options allow, or NaN where it has none."""
    options = trials.option_count.where(trials.option_count > 0).astype(float)
    return options.mask(trials.grader == answer_sets.NAME, 2**options - 1)


class ChanceLevels:
    """Of scored trials, one for each item.

    Options and yes/no fix an item's level. An open question's is not known: it lies between 0 and the share
    of its category's commonest answer. Between categories of one answer type, both are taken at the chance
    that two of their items share an answer.
    """

    def __init__(self, trials: DataFrame) -> None:
        self._types = answer_types(trials)
        known = 1 / possible_answers(trials).mask(self._types == "yes/no", 2)
        self._least = self._usual = self._most = known.fillna(0).clip(upper=_HIGHEST)
        if known.isna().any():
            groups = [trials.category.fillna(""), self._types]
            size = known.groupby(groups).transform("size")
            alike = (
                known.groupby([*groups, trials.answer.map(str)])
                .transform("size")
                .where(trials.answer.notna(), 1)
            )
            shared = (alike - 1).groupby(groups).transform("mean") / (size - 1).clip(lower=1)
            commonest = (alike.groupby(groups).transform("max") / size).where(shared > 0, 0)
            self._usual, self._most = (
                known.fillna(each).clip(upper=_HIGHEST) for each in (shared, commonest)
            )

    def allowance(self, inside: Series) -> float:
        """How many times the rest's error rate a model that knows as much of both may have `inside`.

        A model that guesses where it does not know errs in proportion to 1 less the chance level.
        """
        if inside.all() or not inside.any():
            return 1.0
        is_common = self._types.isin(set(self._types[inside]) & set(self._types[~inside]))
        levels = np.where(is_common, self._usual, np.where(inside, self._least, self._most))
        return max(1.0, float((1 - levels[inside].mean()) / (1 - levels[~inside].mean())))
