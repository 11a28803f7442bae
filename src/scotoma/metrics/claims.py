"""The contrasts that many probes make, and the words for a score."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from scotoma.core.trials import Condition
from scotoma.metrics.agreement import flips
from scotoma.metrics.base import Contrast, Design, has_partial_scores, parents_side, side

if TYPE_CHECKING:
    from pandas import DataFrame

# By metric: its name, the form of its figures, and a figure in a phrase.
_WORDS = {
    "accuracy": ("accuracy", ".0%", "{} right"),
    "mean_score": ("mean score", ".3f", "a mean score of {}"),
    "tuple_f1": ("captions' tuple F1", ".3f", "a tuple F1 of {}"),
}


class Scores(NamedTuple):
    """A score and its control's, in words."""

    name: str  # "accuracy"
    own: str  # "40%"
    usual: str  # "90%"
    both: str  # "40% right, against 90%"


def in_words(metric: str, own: float, usual: float) -> Scores:
    name, form, phrase = _WORDS[metric]
    one, other = format(own, form), format(usual, form)
    return Scores(name, one, other, f"{phrase.format(one)}, against {other}")


def score_metric(trials: DataFrame) -> str:
    """What the mean of these trials' scores is."""
    if trials.is_caption.any():
        return "tuple_f1"
    return "mean_score" if has_partial_scores(trials) else "accuracy"


def against_parents(
    trials: DataFrame, question: str, claim: Callable[[Scores], str], by: Condition
) -> Contrast:
    """Is the score below the parents'?"""
    metric = score_metric(trials)
    return Contrast(
        question,
        lambda errors, parents_errors: claim(in_words(metric, 1 - errors, 1 - parents_errors)),
        metric,
        Design.PAIRED if metric == "accuracy" else Design.SCORES,
        side(trials, 1 - trials.score),
        parents_side(trials, 1 - trials.parent_score),
        by,
    )


def against_siblings(
    trials: DataFrame, control: DataFrame, question: str, claim: Callable[[Scores], str], by: Condition
) -> Contrast:
    """Is the score below that of other trials with the same parents?"""
    return replace(against_parents(trials, question, claim, by), control=side(control, 1 - control.score))


def against_repeats(trials: DataFrame, repeats: DataFrame, change: str, by: Condition) -> Contrast:
    """`change` is the subject of its sentences, such as "reordering the options"."""
    opening = change[0].upper() + change[1:]
    return Contrast(
        f"Does {change} change more answers than asking again?",
        lambda rate, noise: (
            f"{opening} changes {rate:.0%} of its answers, against {noise:.0%} for asking again."
        ),
        "flip_rate",
        Design.PAIRED,
        side(trials, flips(trials)),
        side(repeats, flips(repeats)),
        by,
    )
