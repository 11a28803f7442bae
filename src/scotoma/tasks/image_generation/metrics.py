"""What is measured on drawings. The main figures are of first drawings; reruns and rewordings have theirs."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from scotoma.metrics.base import Contrast, Design, Metric, Scale, pairs_right, parents_side, side
from scotoma.metrics.statuses import both_read, unread
from scotoma.metrics.unread import more_unread, unread_by_category
from scotoma.tasks.image_generation.prompts import EXPLICIT, IMPLICIT

if TYPE_CHECKING:
    from pandas import DataFrame, Series

    from scotoma.stats.clusters import Floats

SAMPLE, WORDING = "sample", "wording"


def is_variant(key: str, trials: DataFrame) -> Series:
    return trials.reindex(columns=[key])[key].notna()


def is_first(trials: DataFrame) -> Series:
    return ~is_variant(SAMPLE, trials) & ~is_variant(WORDING, trials)


def grades(trials: DataFrame) -> Series:
    """A refusal is graded at once. Among images that are not, it would be counted far beyond its share."""
    drawn = trials.status == "answered"
    peers = [trials.condition, trials.category.fillna("")]
    waiting = (drawn & trials.correct.isna()).groupby(peers).transform("any")
    return trials.correct.where(drawn | ~waiting)


def _pairs_right(trials: DataFrame) -> Series:
    return pairs_right(trials, grades(trials))


def _change(trials: DataFrame) -> Series:
    return grades(trials) - trials.parent_correct


def _flips(trials: DataFrame) -> Series:
    return _change(trials).abs().where(both_read(trials))


def _by_rerun(trials: DataFrame) -> DataFrame:
    """Once for each prompt whose every drawing is graded: 1, then each drawing's grade."""
    table = trials.assign(grade=grades(trials)).pivot(index="parent", columns=SAMPLE, values="grade")
    once = trials.drop_duplicates("parent")
    return once.assign(one=1.0)[["one", "parent_correct"]].join(table.loc[once.parent].set_axis(once.index))


def _spread(totals: Floats) -> Floats:
    """The best drawing's accuracy less the worst's."""
    return np.asarray(np.ptp(totals[..., 1:], axis=-1) / np.where(totals[..., 0] > 0, totals[..., 0], np.nan))


_is_rerun, _is_reworded = partial(is_variant, SAMPLE), partial(is_variant, WORDING)
METRICS = (
    Metric("accuracy", grades, is_first, better="higher"),
    Metric(
        "pair_accuracy",
        _pairs_right,
        lambda trials: is_first(trials) & trials.pair.notna(),
        unit="pair",
        better="higher",
    ),
    Metric("wording_effect", _change, _is_reworded, is_count=False, scale=Scale.GAP),
    Metric("rerun_effect", _change, _is_rerun, is_count=False, scale=Scale.GAP),
    Metric("rerun_spread", _by_rerun, _is_rerun, is_count=False, combine=_spread),
    Metric("wording_flip_rate", _flips, _is_reworded),
    Metric("rerun_flip_rate", _flips, _is_rerun),
)


def by_variant(trials: DataFrame) -> Iterator[Metric]:
    """The main figures again, for each rerun and each rewording."""
    for key in (SAMPLE, WORDING):
        for level in sorted(trials[key].dropna().unique()) if key in trials else ():
            by = {key: int(level)}
            yield Metric("accuracy", grades, partial(_is_at, key, level, False), by=by, better="higher")
            yield Metric(
                "pair_accuracy",
                _pairs_right,
                partial(_is_at, key, level, True),
                unit="pair",
                by=by,
                better="higher",
            )


def _is_at(key: str, level: int, paired: bool, trials: DataFrame) -> Series:
    return (trials[key] == level) & (trials.pair.notna() | (not paired))


def drawing_contrasts(trials: DataFrame) -> Iterator[Contrast]:
    trials = trials.assign(correct=grades(trials))
    for prompt in (EXPLICIT, IMPLICIT):
        own = trials[trials.prompt == prompt]
        yield from _categories(own[is_first(own)], prompt)
        yield from unread_by_category(own[is_first(own)], {"prompt": prompt}, f", from {prompt} prompts")
        yield from _wording(own[_is_reworded(own)], own[_is_rerun(own)], prompt)
    firsts = trials[is_first(trials)]
    explicit, implicit = (firsts[firsts.prompt == each] for each in (EXPLICIT, IMPLICIT))
    if len(explicit) and len(implicit):
        yield Contrast(
            "Does it miss the attribute more often than the subject?",
            lambda misses, others: (
                f"It draws the subject ({1 - others:.0%}) more often than the attribute ({1 - misses:.0%})."
            ),
            "accuracy",
            Design.PAIRED,
            side(explicit, 1 - explicit.correct, "item"),
            side(implicit, 1 - implicit.correct, "item"),
            {"prompt": EXPLICIT},
        )
        control, by = side(implicit, unread(implicit), "item"), {"prompt": EXPLICIT}
        yield more_unread(
            "From explicit prompts", explicit, "from implicit ones", control, Design.PAIRED, by, "item"
        )


def _categories(firsts: DataFrame, prompt: str) -> Iterator[Contrast]:
    errors = 1 - firsts.correct
    for category in sorted(firsts.category.dropna().unique()):
        inside = firsts.category == category
        if not inside.all():
            yield Contrast(
                f'From {prompt} prompts, does it draw "{category}" worse than the rest?',
                partial(_weak_category, prompt, category),
                "accuracy",
                Design.UNPAIRED,
                side(firsts, errors[inside], "item"),
                side(firsts, errors[~inside], "item"),
                {"prompt": prompt, "category": category},
            )


def _weak_category(prompt: str, category: str, errors: float, others: float) -> str:
    return (
        f'It draws "{category}" badly from {prompt} prompts: '
        f"{1 - errors:.0%} right, against {1 - others:.0%} on the rest."
    )


def _wording(reworded: DataFrame, reruns: DataFrame, prompt: str) -> Iterator[Contrast]:
    if reworded.empty:
        return
    for word, right in (("better", 1), ("worse", 0)):
        yield Contrast(
            f"Does it draw {word} from the reworded {prompt} prompts?",
            partial(_reworded, prompt, word, right),
            "wording_effect",
            Design.PAIRED,
            side(reworded, (reworded.correct - (1 - right)).abs()),
            parents_side(reworded, (reworded.parent_correct - (1 - right)).abs()),
            {"prompt": prompt},
        )
    if len(reruns):
        yield Contrast(
            f"Does rewording the {prompt} prompt change more grades than drawing again?",
            lambda rate, noise: (
                f"Rewording the {prompt} prompt changes {rate:.0%} of the grades, "
                f"against {noise:.0%} for drawing again."
            ),
            "wording_flip_rate",
            Design.PAIRED,
            side(reworded, _flips(reworded)),
            side(reruns, _flips(reruns)),
            {"prompt": prompt},
            is_central=True,
        )


def _reworded(prompt: str, word: str, right: int, rate: float, first: float) -> str:
    now, before = (rate, first) if right else (1 - rate, 1 - first)
    return f"It draws {word} from the reworded {prompt} prompts: {now:.0%} right, against {before:.0%}."
