"""The item as it stands: the root that every other trial is compared with."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from scotoma.core.trials import BASELINE, Condition
from scotoma.metrics.base import ACCURACY, Contrast, Design, Metric, pairs_right, side
from scotoma.metrics.chance import ChanceLevels
from scotoma.metrics.claims import in_words, score_metric
from scotoma.metrics.display import Line, Listing
from scotoma.metrics.statuses import is_unread
from scotoma.metrics.unread import unread_by_category
from scotoma.probes.base import Part, Probe
from scotoma.tasks.captioning.metrics import SCORE_LINES, SCORE_METRICS, TASK_METRICS
from scotoma.tasks.registry import TASKS

if TYPE_CHECKING:
    from pandas import DataFrame


_NOTABLE_ALLOWANCE = 1.1


def _weak_category(category: str, metric: str, allowance: float, errors: float, other_errors: float) -> str:
    beyond = " (a wider gap than their chance levels explain)" if allowance > _NOTABLE_ALLOWANCE else ""
    both = in_words(metric, 1 - errors, 1 - other_errors).both
    return f'It is weak on "{category}": {both} on the rest{beyond}.'


class Baseline(Probe):
    name = BASELINE
    has_diagnostics = True
    title = "Baseline"
    uses_answer = False
    metrics = (
        ACCURACY,
        Metric(
            "pair_accuracy",
            lambda trials: pairs_right(trials, trials.correct),
            lambda trials: trials.pair.notna() & ~trials.is_caption,
            unit="pair",
            better="higher",
        ),
        *SCORE_METRICS,
        *TASK_METRICS,
    )
    summary = (Line("Accuracy", "accuracy"), Line("Pair accuracy", "pair_accuracy"), *SCORE_LINES)

    pivots = tuple(pivot for task in TASKS for pivot in task.pivots)

    @classmethod
    def summary_of(cls, rows: Sequence[Condition]) -> Iterable[Line]:
        return (*super().summary_of(rows), *(line for task in TASKS for line in task.baseline_lines))

    @classmethod
    def listings(cls, trials: DataFrame) -> Iterable[Listing]:
        return [listing for task in TASKS for listing in task.listings(trials)]

    @classmethod
    def next_step(cls, metric: str, number: int) -> Sequence[str]:
        return "why", "--finding", str(number)

    @classmethod
    def conditions_of(cls, trials: DataFrame) -> Iterable[Part]:
        return ()

    @classmethod
    def contrasts(cls, trials: DataFrame, siblings: Mapping[str, DataFrame]) -> Iterator[Contrast]:
        yield from unread_by_category(trials, {})
        yield from (contrast for task in TASKS for contrast in task.contrasts(trials))
        trials = trials[~trials.is_caption]
        if trials.answer.isna().all() and trials.score.isna().all():
            return  # with nothing to score, these claims would only make the others harder to show
        metric = score_metric(trials)
        errors = 1 - (trials.correct if metric == "accuracy" else trials.score)
        categories = sorted(trials.category.dropna().unique())
        if not categories:
            return
        compared = trials[errors.notna() & ~is_unread(trials)]
        chance = ChanceLevels(compared)
        for category in categories:
            inside = trials.category == category
            if not inside.all():
                allowance = chance.allowance(compared.category == category)
                yield Contrast(
                    f'Is it weaker on "{category}" than on the rest?',
                    partial(_weak_category, category, metric, allowance),
                    metric,
                    Design.UNPAIRED,
                    side(trials, errors[inside], "item"),
                    side(trials, errors[~inside], "item"),
                    {"category": category},
                    allowance=allowance,
                )
