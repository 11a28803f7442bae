"""Figures for captions. A table's caption trials have these further columns, NaN for an error:

caption_*         the tallies of `grading.captions.scores`
TASK_said         the caption's tuples of that task
TASK_unmatched    those of them that the references lack
TASK_wrong        those of the unmatched that the image's check does not accept either
TASK_known        the references' tuples
TASK_covered      those of them that the caption says
TASK_shared       the tuples that it shares with its parent's caption
parent_TASK_*     the same counts for the parent
lost, invented    the references' tuples that only the parent said, and the wrong ones that the parent did not
checked           whether the check against the image was made
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from scotoma.grading.captions.scores import SCORES
from scotoma.grading.captions.tuples import TASKS, tasks_of
from scotoma.metrics.base import Contrast, Design, Metric, Scale, parents_side, side
from scotoma.metrics.display import Line, Listing
from scotoma.stats.clusters import Floats
from scotoma.stats.intervals import ratio
from scotoma.transforms.corruptions import SEVERITIES

if TYPE_CHECKING:
    from pandas import DataFrame, Series

LABELS = {
    "tuple_f1": "Tuple F1",
    "cider": "CIDEr",
    "bleu1": "BLEU-1",
    "bleu4": "BLEU-4",
    "meteor_stem": "METEOR (stems only)",
    "rouge_l": "ROUGE-L",
}
SCORE_LINES = tuple(Line(label, name) for name, label in LABELS.items())
_MOST_LISTED = 50


def _is_caption(trials: DataFrame) -> Series:
    return trials.is_caption


def _is_checked(trials: DataFrame) -> Series:
    return trials.is_caption & trials.get("checked", False)


def _columns(names: Sequence[str], trials: DataFrame) -> DataFrame:
    return trials[[f"caption_{name}" for name in names]]


def _share(part: Series, whole: Series) -> DataFrame:
    """A caption with no tuples gives no value; as a 0 it would make silence look like accuracy."""
    return part.to_frame("part").assign(whole=whole.where(whole > 0))


def _errors(task: str, wrong: str, trials: DataFrame) -> DataFrame:
    return _share(trials[f"{task}_{wrong}"], trials[f"{task}_said"])


def _misses(task: str, trials: DataFrame) -> DataFrame:
    return _share(trials[f"{task}_known"] - trials[f"{task}_covered"], trials[f"{task}_known"])


def _shifts(task: str, trials: DataFrame) -> DataFrame:
    either = trials[f"{task}_said"] + trials[f"parent_{task}_said"] - trials[f"{task}_shared"]
    return _share(either - trials[f"{task}_shared"], either)


def _losses(task: str, trials: DataFrame) -> DataFrame:
    lost = trials.lost.map(lambda tuples: sum(task in tasks_of(each) for each in tuples), na_action="ignore")
    return _share(lost.astype(float), trials[f"parent_{task}_covered"])


def _errors_by_severity(task: str, wrong: str, trials: DataFrame) -> DataFrame:
    import pandas as pd

    names = [f"{whose}{task}_{count}" for whose in ("", "parent_") for count in (wrong, "said")]
    counts = trials[names].to_numpy(dtype=float)
    counts = np.where(counts.any(axis=1, keepdims=True), counts, np.nan)
    at_level = trials.severity.to_numpy()[:, None] == np.array(SEVERITIES)
    return pd.DataFrame((at_level[:, :, None] * counts[:, None, :]).reshape(len(trials), -1), trials.index)


def _mean_rise(totals: Floats) -> Floats:
    """The rise in error rate from the same images when clean, averaged over the severities."""
    by_level = totals.reshape(*totals.shape[:-1], len(SEVERITIES), 4)
    rises = ratio(by_level[..., :2]) - ratio(by_level[..., 2:])
    return ratio(np.stack([np.nansum(rises, axis=-1), (~np.isnan(rises)).sum(axis=-1)], axis=-1))


def _by_task(
    name: str, observe: Callable[..., DataFrame], *, checks: bool = False, rise: bool = False
) -> Iterator[Metric]:
    forms = {name: (("wrong",) if checks else (), _is_caption)}
    forms |= {f"{name}_unchecked": (("unmatched",), _is_checked)} if checks else {}
    for task in TASKS:
        for own_name, (arguments, applies) in forms.items():
            yield Metric(
                own_name,
                partial(observe, task, *arguments),
                applies,
                is_count=False,
                scale=Scale.GAP if rise else Scale.RATE,
                combine=_mean_rise if rise else ratio,
                by={"task": task},
                without=("severity",) if rise else (),
                better="lower",
            )


SCORE_METRICS = (
    *(
        Metric(
            name,
            partial(_columns, score.columns),
            _is_caption,
            is_count=False,
            scale=Scale.CIDER if name == "cider" else Scale.SCORE,
            combine=score.combine,
            better="higher",
        )
        for name, score in SCORES.items()
    ),
    Metric(
        "tuple_f1",
        lambda trials: trials.score,
        _is_caption,
        is_count=False,
        scale=Scale.SCORE,
        better="higher",
    ),
)
TASK_METRICS = (*_by_task("tuple_error_rate", _errors, checks=True), *_by_task("miss_rate", _misses))
CHANGE_METRICS = (
    *_by_task("shift", _shifts),
    *_by_task("loss_rate", _losses),
    *_by_task("sensitivity", _errors_by_severity, checks=True, rise=True),
)


def _says_less(task: str, setting: str, missed: float, missed_before: float) -> str:
    return (
        f"{setting}, its captions give {1 - missed:.1%} of the references' {task} tuples, "
        f"against {1 - missed_before:.1%} otherwise."
    )


def task_contrasts(captions: DataFrame, setting: str) -> Iterator[Contrast]:
    for task in TASKS:
        known = captions[f"{task}_known"].where(lambda count: count > 0)
        yield Contrast(
            f"{setting}, do its captions give fewer of the references' {task} tuples?",
            partial(_says_less, task, setting),
            "miss_rate",
            Design.SCORES,
            side(captions, 1 - captions[f"{task}_covered"] / known),
            parents_side(captions, 1 - captions[f"parent_{task}_covered"] / known),
            {"task": task},
        )


def tuple_listings(captions: DataFrame, key: str) -> Iterator[Listing]:
    """Ranked by images first, so that one image's many captions do not fill the list."""
    for column, title in (("lost", "Tuples most often lost"), ("invented", "Tuples most often invented")):
        items: defaultdict[tuple[str, ...], set[str]] = defaultdict(set)
        levels: defaultdict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
        known = captions[["item", key, column]].dropna(subset=column)
        for item, level, tuples in known.to_numpy().tolist():
            for each in tuples:
                items[each].add(item)
                levels[each][level] += 1
        ranked = sorted(items, key=lambda each: (-len(items[each]), -levels[each].total(), each))
        rows: list[dict[str, str | int]] = [
            {
                "tuple": " · ".join(each),
                "task": tasks_of(each)[-1],
                "pictures": len(items[each]),
                "captions": levels[each].total(),
                "most under": min(levels[each].items(), key=lambda level: (-level[1], level[0]))[0],
            }
            for each in ranked[:_MOST_LISTED]
        ]
        yield Listing(f"{column}_tuples", title, rows)
