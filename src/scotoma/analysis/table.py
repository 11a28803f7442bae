"""The tables that probes measure: a run's verdicts, joined to their items and parents."""

import json
from collections.abc import Sequence

import pandas as pd

from scotoma.core.items import Item
from scotoma.probes.registry import classes_of, report_order
from scotoma.stats.clusters import link


def item_clusters(items: Sequence[Item]) -> list[int]:
    """Items that share a pair, a picture or all their content are one cluster."""
    return link([(item.key, *item.pictures, *([("pair", item.pair)] if item.pair else [])) for item in items])


def probe_tables(verdicts: pd.DataFrame, items: Sequence[Item]) -> dict[str, pd.DataFrame]:
    """By probe, its trials with the columns that `probes.measures` lists."""
    about = pd.DataFrame(
        {
            "cluster": item_clusters(items),
            "category": [item.category for item in items],
            "pair": [item.pair for item in items],
            "option_count": [len(item.options) for item in items],
            "item_position": range(len(items)),
        },
        index=pd.Index([item.id for item in items], dtype=object),
    )
    places = [
        order.index(choice) if order and choice else None
        for order, choice in zip(verdicts.option_order, verdicts.choice, strict=True)
    ]
    trials = verdicts.assign(place=pd.Series(places, index=verdicts.index, dtype=float)).join(
        about, on="item"
    )
    parents = trials.set_index("trial")[["status", "choice", "correct", "place"]].add_prefix("parent_")
    trials = trials.join(parents, on="parent").sort_values(["item_position", "trial"], ignore_index=True)
    groups = dict(iter(trials.groupby("probe")))
    return {name: _with_conditions(groups[name], name) for name in sorted(groups, key=report_order)}


def _with_conditions(trials: pd.DataFrame, name: str) -> pd.DataFrame:
    codes, distinct = pd.factorize(trials.condition)
    conditions = [json.loads(text) for text in distinct]
    keys = {key for probe in classes_of(name) for key in probe.keys}.union(*conditions)
    columns = {
        key: pd.Series([each.get(key) for each in conditions], dtype=object).to_numpy()[codes] for key in keys
    }
    return trials.join(pd.DataFrame(columns, index=trials.index, dtype=object))
