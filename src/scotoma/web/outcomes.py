"""What can become of a trial, such as being wrong or misled. Explore filters and sorts by these."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from scotoma.core.errors import InputError
from scotoma.core.trials import Authority
from scotoma.features.compare.metrics import HIGHER, better_side
from scotoma.grading.captions.tuples import TASKS, tasks_of
from scotoma.metrics.base import FLIP_RATE, Metric
from scotoma.probes.draw import DRAW
from scotoma.render.wording import levels
from scotoma.stats.clusters import Floats
from scotoma.web.focus import Focus, in_words
from scotoma.web.snapshot import Snapshot

# Outcomes that a run may stop having. A link to one then shows no item, and never other ones.
_PASSING = {"unanswered": "No answer", "failed": "Request failed", "suspect": "Likely label error"}
_MISSES = {"precision": "False yes", "recall": "False no"}
_EVENTS = {"Flip rate": "Flipped", "Yes rate": "Said yes"}
_LEVELS = ("accuracy", "pair_accuracy")  # "Right" and "Wrong" stand for these


class Outcome(NamedTuple):
    key: str
    label: str
    values: Floats  # for each of the focus's trials: over 0 where it happened, NaN where it could not


def check_task(task: str | None) -> str | None:
    if task and task not in TASKS:
        raise InputError(f'there is no task "{task}"; the tasks are {", ".join(TASKS)}')
    return task or None


def outcomes_of(
    snapshot: Snapshot, focus: Focus, task: str | None, wanted: str | None
) -> tuple[Outcome, list[Outcome]]:
    """The error that colours the map, and the outcomes to filter by. A finer one is listed only if wanted."""
    key = ("outcomes", focus.key, check_task(task))
    error, usual = snapshot.remember(key, lambda: (_error(focus, task), _outcomes(snapshot, focus, task)))
    if any(each.key == wanted for each in usual):
        return error, usual
    finer = (
        _finer(focus, each)
        for each in focus.trials.metrics
        if each.by and _is_counted(each) and _key(each) == wanted
    )
    return error, [*usual, *(each for each in finer if not np.isnan(each.values).all())]


def _key(metric: Metric) -> str:
    return ":".join([metric.name, *map(str, metric.by.values())])


def _is_counted(metric: Metric) -> bool:
    return metric.is_count and not metric.combine


def _declared(label: str, metric: Metric, values: Floats) -> Outcome:
    """A chip counts items, so it is named for what happened to them, and not for their rate."""
    if metric.name in _MISSES:
        return Outcome(_key(metric), _MISSES[metric.name], 1 - values)
    return Outcome(_key(metric), _EVENTS.get(label, label), values)


def _finer(focus: Focus, metric: Metric) -> Outcome:
    """Of a figure that is better high, such as a field's accuracy, it is the misses that one looks for."""
    values, label = (
        focus.trials.values(metric)[focus.members],
        f"{in_words(metric.name)}, {levels(metric.by)}",
    )
    if better_side(metric) == HIGHER:
        return Outcome(_key(metric), f"{label}: misses", 1 - values)
    return Outcome(_key(metric), label, values)


def _error(focus: Focus, task: str | None) -> Outcome:
    """How badly each trial went, from 0 to 1. With no ground truth, that is whether its answer changed."""
    trials, members = focus.trials, focus.members
    if task and trials.has_captions:
        wrong, said = (trials.column(f"{task}_{count}")[members] for count in ("wrong", "said"))
        return Outcome("wrong", f"Wrong {task} tuples", wrong / np.where(said > 0, said, np.nan))
    errors = 1 - trials.column("score")[members]
    if np.isnan(errors).all() and trials.has_parents:
        return Outcome("flip_rate", "Flip rate", _changes(focus))
    return Outcome("wrong", "1 − tuple F1" if trials.has_captions else "Wrong", errors)


def _outcomes(snapshot: Snapshot, focus: Focus, task: str | None) -> list[Outcome]:
    """Those that can happen here. One that says the same as a probe's own gives way to it."""
    trials = focus.trials
    declared = [
        _declared(label, metric, trials.values(metric)[focus.members])
        for label, metric in focus.declared
        if _is_counted(metric) and metric.name not in _LEVELS and not (metric.without or trials.has_captions)
    ]
    general = [
        each
        for each in (_of_captions(focus, task) if trials.has_captions else _of_answers(focus))
        if each.key in ("wrong", "right")
        or not any(each.key == own.key or np.array_equal(each.values, own.values, True) for own in declared)
    ]
    statuses = trials.table.status.to_numpy()[focus.members]
    is_suspect = np.isin(trials.places[focus.members], [snapshot.places[each] for each in snapshot.suspects])
    rare = {
        "unanswered": ("Cut off or empty" if trials.has_captions else "No answer", statuses != "answered"),
        "failed": ("Request failed", statuses == "error"),
        "suspect": ("Likely label error", is_suspect & (not trials.has_parents)),
    }
    rest = [Outcome(key, label, marks.astype(float)) for key, (label, marks) in rare.items() if marks.any()]
    return [
        each for each in (*general[:2], *declared, *general[2:], *rest) if not np.isnan(each.values).all()
    ]


def choose(found: list[Outcome], wanted: str | None) -> Outcome | None:
    """By its key. A figure that is no outcome, such as a score, leads to the trials that did worse."""
    if not wanted:
        return None
    by_key = {each.key: each for each in found}
    if wanted in _PASSING and wanted not in by_key:
        return Outcome(wanted, _PASSING[wanted], np.zeros(len(found[0].values) if found else 1))
    first = (wanted, wanted.partition(":")[0], *(key for key in by_key if key.startswith(f"{wanted}:")))
    worse = ("wrong",) if wanted.startswith(("tuple_error_rate", "gap")) else ()
    return next((by_key[key] for key in (*first, *worse, "broke", "wrong") if key in by_key), None)


def _of_answers(focus: Focus) -> Iterator[Outcome]:
    score, before = (focus.trials.column(name)[focus.members] for name in ("score", "parent_score"))
    yield Outcome("wrong", "Wrong", 1 - score)
    yield Outcome("right", "Right", np.floor(score))
    if focus.trials.has_parents:
        yield Outcome(
            "broke", "Right before, now wrong", np.where(before > 0, np.maximum(before - score, 0), np.nan)
        )
        yield Outcome("flip_rate", _EVENTS["Flip rate"], _changes(focus))
    if focus.trials.top.name == DRAW:
        is_open = focus.trials.column("authority")[focus.members] < Authority.PERSON
        yield Outcome("ungraded", "Not graded by a person", is_open.astype(float))


def _of_captions(focus: Focus, task: str | None) -> Iterator[Outcome]:
    trials, members = focus.trials, focus.members
    tasks = [task] if task else TASKS[:3]  # the others are parts of these

    def total(count: str) -> Floats:
        return np.sum([trials.column(count.format(each))[members] for each in tasks], axis=0)

    said = total("{}_said")
    yield Outcome("wrong", "Says something wrong", total("{}_wrong") / np.where(said > 0, said, np.nan))
    if trials.has_parents:
        before = total("parent_{}_covered")
        codes, distinct = pd.factorize(trials.table.lost.to_numpy()[members])
        sizes = [sum(not task or task in tasks_of(each) for each in tuples) for tuples in distinct]
        lost = np.array([*sizes, np.nan])[codes]
        yield Outcome("broke", "Lost something right", lost / np.where(before > 0, before, np.nan))


def _changes(focus: Focus) -> Floats:

    return focus.trials.values(FLIP_RATE)[focus.members]
