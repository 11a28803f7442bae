"""Join runs by what their items hold, and cut each down to what all of them were asked."""

import json
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from scotoma.core.items import Item
from scotoma.core.pixels import pixel_digest
from scotoma.core.trials import Condition
from scotoma.features.compare.runs import ComparedRun, Tables
from scotoma.probes.registry import classes_of, report_order, unpooled_keys
from scotoma.results.metrics import probe_keys
from scotoma.results.tables import item_clusters, mark_even_trials
from scotoma.stats.clusters import link

# Parts of a condition that follow from the seed or from the model's own answer.
_DEALT = ("target", "form")


@dataclass(frozen=True)
class Cohort:
    """Runs on the items that they share.

    In their tables `item_position` and `cluster` are the same for an item in every run, and the further
    column `set` numbers what is paired: an item, under one condition of the probes below.
    """

    entrants: Sequence[ComparedRun]
    items: Mapping[str, Sequence[Item]]  # by run, row for row
    tables: Mapping[str, Tables]  # by run
    left_out: Mapping[tuple[str, str], Sequence[Condition]]  # by run and probe: levels that another lacks
    unshared: Mapping[tuple[str, str], int]  # by run and probe: shared items that another did not probe

    @property
    def size(self) -> int:
        return len(self.items[self.entrants[0].name])

    @property
    def probes(self) -> list[str]:
        return sorted({probe for tables in self.tables.values() for probe in tables}, key=report_order)

    def having(self, probe: str) -> dict[str, pd.DataFrame]:
        return {run: tables[probe] for run, tables in self.tables.items() if probe in tables}


def join(entrants: Sequence[ComparedRun]) -> Cohort:
    by_content = content_indexes([each.items for each in entrants])
    shared = [key for key in by_content[0] if all(key in index for index in by_content)]
    rows = [_with_common_groupings([index[key] for index in by_content]) for key in shared]
    items = {each.name: [row[place] for row in rows] for place, each in enumerate(entrants)}
    # Items are one cluster if they are so in any run.
    own_clusters = [item_clusters([index[key] for key in shared]) for index in by_content]
    clusters = np.array(link([list(enumerate(each)) for each in zip(*own_clusters, strict=True)]), dtype=int)
    tables: dict[str, Tables] = {}
    for each in entrants:
        own = each.tables if items[each.name] == list(each.items) else each.read(items[each.name])
        tables[each.name] = {
            probe: trials.assign(cluster=clusters[trials.item_position.to_numpy(dtype=int)])
            for probe, trials in own.items()
        }
    conditions = {run: _parents_conditions(own) for run, own in tables.items()}
    left_out: dict[tuple[str, str], Sequence[Condition]] = {}
    unshared: dict[tuple[str, str], int] = {}
    for probe in {probe for own in tables.values() for probe in own}:
        having = {run: own[probe] for run, own in tables.items() if probe in own}
        # Under the same settings, a level that a run lacks is only one that its seed did not deal.
        if len(specs := {each.specs_of(probe) for each in entrants if each.name in having}) > 1 or not all(
            specs
        ):
            having, lacking = _on_shared_levels(having, probe)
            left_out |= {(run, probe): levels for run, levels in lacking.items() if levels}
        for run, trials in _on_shared_trials(having, probe, conditions).items():
            unshared[run, probe] = having[run].item_position.nunique() - trials.item_position.nunique()
            tables[run][probe] = trials.reset_index(drop=True)
    if any(each.is_adaptive for each in entrants):
        for own in tables.values():
            mark_even_trials({probe: trials for probe, trials in own.items() if len(trials)})
    return Cohort(entrants, items, tables, left_out, unshared)


def content_indexes(runs: Sequence[Sequence[Item]]) -> list[dict[Hashable, Item]]:
    """Each run's items by content. What else an item has serves only to tell apart those that are alike."""
    keys = _content_keys(runs)
    for detail in (_prompts, _id_if_bare):
        repeated = {key for own in keys for key, count in Counter(own).items() if count > 1}
        keys = [
            [(key, detail(item)) if key in repeated else key for key, item in zip(own, items, strict=True)]
            for own, items in zip(keys, runs, strict=True)
        ]
    indexes = []
    for own, items in zip(keys, runs, strict=True):
        seen: Counter[Hashable] = Counter()
        index: dict[Hashable, Item] = {}
        for key, item in zip(own, items, strict=True):
            index[key, seen[key]] = item
            seen[key] += 1
        indexes.append(index)
    return indexes


def _content_keys(runs: Sequence[Sequence[Item]]) -> list[list[Hashable]]:
    """An image counts by its pixels. It is decoded only if its bytes find no match and its words do."""
    counts = [Counter(item.key for item in items) for items in runs]
    loose = [
        [item for item in items if item.pictures and len({each[item.key] for each in counts}) > 1]
        for items in runs
    ]
    words = {item.key: replace(item, pictures=()).key for items in loose for item in items}
    runs_with = Counter(each for items in loose for each in {words[item.key] for item in items})
    by_pixels = cache(lambda picture: replace(picture, digest=pixel_digest(picture)))
    keys = {
        item.key: replace(item, pictures=tuple(map(by_pixels, item.pictures))).key
        for items in loose
        for item in items
        if runs_with[words[item.key]] > 1
    }
    return [[keys.get(item.key, item.key) for item in items] for items in runs]


def _prompts(item: Item) -> Hashable:
    return None if item.pictures else (item.prompt_implicit, item.prompt_explicit)


def _id_if_bare(item: Item) -> Hashable:
    """With its image gone, as in some imports, only its id tells an item from one with the same words."""
    return None if item.pictures or item.notation else item.id


def _with_common_groupings(alike: Sequence[Item]) -> list[Item]:
    """One item as each run has it, under the category, pair and metadata of the first run that gives them."""
    category = next((item.category for item in alike if item.category is not None), None)
    pair = next((item.pair for item in alike if item.pair is not None), None)
    metadata = {
        key: value for item in reversed(alike) for key, value in item.metadata.items() if value is not None
    }
    return [
        item
        if (item.category, item.pair, item.metadata) == (category, pair, metadata)
        else replace(item, category=category, pair=pair, metadata=metadata)
        for item in alike
    ]


def _on_shared_levels(
    having: Mapping[str, pd.DataFrame], probe: str
) -> tuple[dict[str, pd.DataFrame], dict[str, list[Condition]]]:
    """Drop each level, such as a corruption, that some run lacks. An import need not name every key."""
    kept = dict(having)
    lacking: dict[str, list[Condition]] = {run: [] for run in having}
    keys, swept = probe_keys(probe), [key for each in classes_of(probe) if each.races for key in each.keys]
    for place, key in enumerate(keys):
        within = [each for each in keys[:place] if each in (*unpooled_keys(probe), *swept)]
        found = {run: _levels(trials, [*within, key]) for run, trials in kept.items()}
        distinct = {run: dict.fromkeys(levels) for run, levels in found.items()}
        for run, own in distinct.items():
            dropped = {
                level
                for level in own
                if level[-1] is not None
                and not all(level in other or (*level[:-1], None) in other for other in distinct.values())
            }
            lacking[run] += [dict(zip([*within, key], each, strict=True)) for each in own if each in dropped]
            if dropped:
                kept[run] = kept[run][np.array([level not in dropped for level in found[run]])]
    return kept, lacking


def _on_shared_trials(
    having: Mapping[str, pd.DataFrame], probe: str, conditions: Mapping[str, pd.Series]
) -> dict[str, pd.DataFrame]:
    """A sweep may reach other cells for each item, so there each trial needs its twin in every run."""
    is_swept = any(each.races for each in classes_of(probe))
    own_keys = classes_of(probe)[-1].keys if classes_of(probe)[-1].races else ()
    apart = [key for key in probe_keys(probe) if key in unpooled_keys(probe) and is_swept]
    parts = [
        trials[["item_position", *own_keys, *apart]]
        .loc[:, lambda table: ~table.columns.duplicated()]
        .assign(under=trials.parent.map(conditions[run]) if "+" in probe else "")
        for run, trials in having.items()
    ]
    whole = pd.concat(parts, ignore_index=True)
    codes = whole.groupby(list(whole.columns), dropna=False, sort=False).ngroup().to_numpy()
    sets = np.split(codes, np.cumsum([len(part) for part in parts])[:-1])
    # On top of a cue, what was asked depends on the verdicts, so only the item need be common to all.
    needed = sets if is_swept else [trials.item_position.to_numpy() for trials in having.values()]
    common = list(set.intersection(*(set(each.tolist()) for each in needed)))
    return {
        run: trials.assign(set=own)[np.isin(need, common)]
        for (run, trials), own, need in zip(having.items(), sets, needed, strict=True)
    }


def _parents_conditions(tables: Tables) -> pd.Series:
    """By trial, for the probes that others stand on."""
    bases = [tables[base] for base in {probe.rpartition("+")[0] for probe in tables} if base in tables]
    if not bases:
        return pd.Series(dtype=object)
    texts = pd.concat([trials.set_index("trial").condition for trials in bases])
    return texts.map({text: _settled(text) for text in texts.unique()})


def _settled(condition: str) -> str:
    return str(sorted((key, level) for key, level in json.loads(condition).items() if key not in _DEALT))


def _levels(trials: pd.DataFrame, keys: Sequence[str]) -> list[tuple[Any, ...]]:
    columns = (trials[key].astype(object).where(trials[key].notna(), None).tolist() for key in keys)
    return list(zip(*columns, strict=True))
