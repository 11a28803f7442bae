"""The tables that probes measure: a run's verdicts, joined to their items and parents."""

import json
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd

from scotoma.core.items import Item, Kind
from scotoma.grading import answer_sets, read_choice
from scotoma.probes.registry import classes_of, report_order
from scotoma.stats.clusters import link
from scotoma.store.trials import read_truth
from scotoma.tasks.registry import TASKS

TrialTable: TypeAlias = pd.DataFrame  # with the columns that `metrics.base` lists
Tables = dict[str, TrialTable]  # by probe
_OF_PARENTS = ("status", "choice", "correct", "score", "place", "shares")


def item_clusters(items: Sequence[Item]) -> list[int]:
    """Items that share a pair, an image, the item that they are copies of, or all their content are one."""
    tags = []
    for item, original in zip(items, _originals(items), strict=True):
        own: list[Hashable] = [item.key, *item.pictures, ("item", item.id)]
        own += [("image", name) for name in item.absent_images]
        if item.pair:
            own.append(("pair", item.pair))
        if original is not None:
            own.append(("item", original))
        tags.append(own)
    return link(tags)


def _originals(items: Sequence[Item]) -> list[str | None]:
    """The id of the item that each is a copy of, as `scotoma corrupt` writes it.

    Other data may use the name for a flag or a source. Its values are then few, or join different questions.
    """
    originals = [item.text_of("original") or None for item in items]
    asked: defaultdict[str, set[str]] = defaultdict(set)
    for item, original in zip(items, originals, strict=True):
        if original:
            asked[original].add(repr((item.question, item.options, item.answer, item.references)))
    names_items = len(asked) > 2 and all(len(each) == 1 for each in asked.values())
    return [
        original if original and (names_items or item.text_of("corruption")) else None
        for item, original in zip(items, originals, strict=True)
    ]


def probe_tables(verdicts: pd.DataFrame, items: Sequence[Item]) -> dict[str, pd.DataFrame]:
    """By probe, its trials with the columns that `probes.measures` lists."""
    about = pd.DataFrame(
        {
            "cluster": item_clusters(items),
            "category": [item.category for item in items],
            "pair": [item.pair for item in items],
            "answer": [item.boxes if item.kind is Kind.LOCATION else item.answer for item in items],
            "option_count": [len(item.options) for item in items],
            "item_position": range(len(items)),
            "is_caption": np.array([item.kind is Kind.CAPTION for item in items], dtype=bool),
        },
        index=pd.Index([item.id for item in items], dtype=object),
    )
    places = [
        order.index(choice) if order and choice and grader != answer_sets.NAME and choice in order else None
        for order, choice, grader in zip(verdicts.option_order, verdicts.choice, verdicts.grader, strict=True)
    ]
    trials = verdicts.assign(place=pd.Series(places, index=verdicts.index, dtype=float)).join(
        about, on="item"
    )
    inherited = [name for name in _OF_PARENTS if name in trials]
    parents = trials.set_index("trial")[inherited].add_prefix("parent_")
    trials = trials.join(parents, on="parent").sort_values(["item_position", "trial"], ignore_index=True)
    by_id = {item.id: item for item in items}
    if "truth" in trials and trials.truth.notna().any():
        trials = _with_moved_answers(trials, by_id)
    groups = dict(iter(trials.groupby("probe")))
    tables = {name: _with_conditions(groups[name], name) for name in sorted(groups, key=report_order)}
    for name, table in tables.items():
        for field in probe_fields(name):
            table[field] = table["item"].map({item.id: item.text_of(field) for item in items})
        for task in TASKS:
            in_depth = classes_of(name)[-1].has_diagnostics and "+" not in name
            for column, values in task.columns(table, by_id, in_depth=in_depth).items():
                table[column] = values
        for column, values in classes_of(name)[-1].columns_of(table, siblings_of(name, tables)).items():
            table[column] = values
    return tables


def _with_moved_answers(trials: pd.DataFrame, items: Mapping[str, Item]) -> pd.DataFrame:
    """Each trial's own ground truth, with its parent's answer moved the same way.

    A model that says "left", and "right" of the mirrored image, has not changed its mind.
    """
    answers, before = trials.answer.to_numpy(copy=True), trials.parent_choice.to_numpy(copy=True)
    rows = {trial: row for row, trial in enumerate(trials.trial)}
    for row in np.flatnonzero(trials.truth.notna()):
        if (truth := read_truth(trials.truth.iat[row])) and not truth.boxes:
            answers[row] = truth.answer
    for row in np.flatnonzero(trials.truth.notna() & trials.parent.isin(rows)):
        old, new, item = answers[rows[trials.parent.iat[row]]], answers[row], items[trials["item"].iat[row]]
        if old != new and isinstance(old, str) and isinstance(new, str):
            old, new = (each if item.options else read_choice(each, ()) or each for each in (old, new))
            was_right, is_right = trials.parent_correct.iat[row] == 1, trials.correct.iat[row] == 1
            moved = (
                (trials.choice.iat[row] if is_right else new)
                if was_right
                else old
                if before[row] == new
                else before[row]
            )
            before[row] = moved
    return trials.assign(
        answer=pd.Series(answers, dtype=object), parent_choice=pd.Series(before, dtype=object)
    )


def siblings_of(name: str, tables: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """By their own names, the tables of the probes that stand on the same one as `name`."""
    base = name.rpartition("+")[0]
    return {
        other.rpartition("+")[2]: table for other, table in tables.items() if other.rpartition("+")[0] == base
    }


def probe_fields(name: str) -> list[str]:
    return [field for probe in classes_of(name) for field in probe.fields]


def mark_even_trials(tables: Mapping[str, pd.DataFrame]) -> None:
    """A race asks most about the worst arms, so a figure pooled over arms must take an equal share of each.

    Adds the column `even`: of a parent's trials, as many in each arm as its least-asked arm has.
    """
    even: set[str] = set()
    for name, trials in tables.items():
        if key := classes_of(name)[-1].races:
            least = trials.groupby(["parent", key]).size().unstack(fill_value=0).min(axis=1)
            # The rows are in the order of their ids, which are hashes, so the first few are a fair draw.
            trials["even"] = trials.groupby(["parent", key]).cumcount() < trials.parent.map(least)
        elif any(probe.races for probe in classes_of(name)):
            trials["even"] = trials.parent.isin(even)
        if "even" in trials:
            even.update(trials.trial[trials.even])


def _with_conditions(trials: pd.DataFrame, name: str) -> pd.DataFrame:
    codes, distinct = pd.factorize(trials.condition)
    conditions = [json.loads(text) for text in distinct]
    keys = {key for probe in classes_of(name) for key in probe.keys}.union(*conditions)
    columns = {
        key: pd.Series([each.get(key) for each in conditions], dtype=object).to_numpy()[codes] for key in keys
    }
    return trials.join(pd.DataFrame(columns, index=trials.index, dtype=object))
