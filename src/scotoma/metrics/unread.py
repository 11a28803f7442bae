"""The claim, made for every probe, that a change leaves more replies refused, cut off or unreadable."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from scotoma.core.trials import Condition
from scotoma.metrics.base import UNREAD_RATE, Contrast, Design, parents_side, side
from scotoma.metrics.chance import answer_types
from scotoma.metrics.fields import is_json
from scotoma.metrics.statuses import UNREAD, is_unread, unread

if TYPE_CHECKING:
    from pandas import DataFrame


def more_unread(
    setting: str,
    trials: DataFrame,
    elsewhere: str,
    control: DataFrame,
    design: Design,
    by: Condition,
    matched_on: str = "parent",
) -> Contrast:
    """`setting` opens its sentences, and `elsewhere` says where `control`, which is a side, comes from."""
    return Contrast(
        f"{setting}, do more replies go unread than {elsewhere}?",
        partial(_claim, setting, trials, elsewhere),
        UNREAD_RATE.name,
        design,
        side(trials, unread(trials), matched_on),
        control,
        by,
        counts_unread=True,
    )


def unread_by_category(trials: DataFrame, by: Condition, where: str = "") -> Iterator[Contrast]:
    """`trials` are one for each item."""
    values = unread(trials)
    for category in sorted(trials.category.dropna().unique()):
        if not (inside := trials.category == category).all():
            rest, levels = side(trials, values[~inside]), {**by, "category": category}
            yield more_unread(
                f'On "{category}"{where}', trials[inside], "on the rest", rest, Design.UNPAIRED, levels
            )


def unread_by_condition(
    conditions_of: Callable[[DataFrame], Iterable[tuple[str, Condition, DataFrame]]],
    trials: DataFrame,
    parents: DataFrame,
    tests_json: bool,
) -> Iterator[Contrast]:
    """`parents` is the table that the trials stand on. `tests_json` if invalid JSON has its own claim."""
    if tests_json:
        trials, parents = _without_invalid_json(trials), _without_invalid_json(parents)
    unread_parents = parents[is_unread(parents)]
    for setting, by, own in conditions_of(trials):
        yield _against_parents(setting, by, own, unread_parents)


def _without_invalid_json(trials: DataFrame) -> DataFrame:
    """It then counts as read, so that one fault makes one finding."""
    is_object = is_json(trials)
    statuses = {name: trials[name] for name in ("status", "parent_status")}
    return trials.assign(
        **{name: each.mask(is_object & (each == "unparsed"), "answered") for name, each in statuses.items()}
    )


def _against_parents(setting: str, by: Condition, trials: DataFrame, unread_parents: DataFrame) -> Contrast:
    import pandas as pd

    control, design = parents_side(trials, unread(trials, "parent_")), Design.PAIRED
    if len(passed_over := _passed_over(trials, unread_parents)):
        control = pd.concat([control, side(passed_over, unread(passed_over))], ignore_index=True)
        design = Design.UNPAIRED
    return more_unread(setting, trials, "otherwise", control, design, by)


def _passed_over(trials: DataFrame, unread_parents: DataFrame) -> DataFrame:
    """Unread replies that the probe may have had no answer to build on, as a cue with no ground truth needs.

    Without them the control would never be unread, and chance refusals would seem the probe's doing.
    """
    if unread_parents.empty:
        return unread_parents
    types = answer_types(trials)
    never_unread = set(types) - set(types[is_unread(trials, "parent_")])
    return unread_parents[answer_types(unread_parents).isin(never_unread)]


def _claim(setting: str, trials: DataFrame, elsewhere: str, rate: float, usual: float) -> str:
    counts = trials.status[is_unread(trials)].value_counts()
    if len(counts) == 1:
        what, causes = f"are {UNREAD[counts.index[0]]}", ""
    else:
        what = "go unread"
        causes = ", ".join(f"{count:,} {UNREAD[str(status)]}" for status, count in counts.items())
        causes = causes and f" ({causes})"
    return f"{setting}, {rate:.0%} of its replies {what}{causes}, against {usual:.0%} unread {elsewhere}."
