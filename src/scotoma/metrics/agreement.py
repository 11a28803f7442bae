"""Whether trials give the same answer. Their grader says what the same means."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from scotoma.grading.sameness import LENIENT, same_answer
from scotoma.grading.specs import name_of

if TYPE_CHECKING:
    from pandas import DataFrame, Series


def flips(trials: DataFrame) -> Series:
    both_read = (trials.status == "answered") & (trials.parent_status == "answered")
    return (~_alike(trials, trials.parent_choice, trials.parent_correct)).astype(float).where(both_read)


def agreement(one: DataFrame, *others: DataFrame) -> Series:
    """Whether aligned trials give one answer. NaN unless all were read."""
    same = read = one.status == "answered"
    for other in others:
        same = same & _alike(one, other.choice, other.correct)
        read = read & (other.status == "answered")
    return same.astype(float).where(read)


def unified_choices(trials: DataFrame) -> Series:
    """The choices, where those of one parent's trials that are one answer are all written as the first."""
    if not any(name_of(each) in LENIENT for each in trials.grader.dropna().unique()):
        return trials.choice
    seen: dict[str, dict[str, float]] = {}  # by parent, its answers so far and whether each is right
    columns = trials[["parent", "grader", "choice", "correct", "parent_choice", "parent_correct"]]
    unified = []
    for parent, grader, choice, correct, first, first_correct in columns.itertuples(index=False):
        answers = seen.setdefault(parent, {first: first_correct} if isinstance(first, str) else {})
        if isinstance(choice, str):
            alike = (
                each for each, right in answers.items() if is_one_answer(grader, choice, each, correct, right)
            )
            choice = next(alike, choice)
            answers.setdefault(choice, correct)
        unified.append(choice)
    return trials.assign(choice=unified).choice


def _alike(trials: DataFrame, choices: Series, correct: Series) -> Series:
    same = trials.choice == choices
    lenient = [each for each in trials.grader.dropna().unique() if name_of(each) in LENIENT]
    if not lenient:
        return same
    doubtful = ~same & trials.grader.isin(lenient) & trials.choice.notna() & choices.notna()
    columns = (each[doubtful] for each in (trials.grader, trials.choice, choices, trials.correct, correct))
    found = np.zeros(len(trials), bool)
    found[doubtful.to_numpy()] = list(map(is_one_answer, *columns))
    return same | found


def is_one_answer(
    grader: str, one: str, other: str, correct: float | None, other_correct: float | None
) -> bool:
    """Choices that are not equal may still be one answer: both right, or the same to their grader."""
    if one != other and 1 in (correct, other_correct):
        return correct == other_correct and name_of(grader) in LENIENT
    return same_answer(grader, one, other)
