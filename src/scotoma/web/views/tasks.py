"""One condition, broken down by a field: how often it is wrong, flips and drops, and what the probe
measures and lists.
"""

from typing import NamedTuple

import numpy as np

from scotoma.core.errors import InputError
from scotoma.metrics.base import DROP, FLIP_RATE, Metric
from scotoma.probes.registry import unpooled_keys
from scotoma.results.metrics import MetricRow, Positions
from scotoma.stats.clusters import Floats
from scotoma.web.focus import Focus, link
from scotoma.web.snapshot import Snapshot
from scotoma.web.views.figures import Json, figure, is_harm, listing
from scotoma.web.views.keyed import keyed_tables

_MOST_OWN = 3
_COVERED = ("accuracy", "tuple_f1", "flip_rate", "drop")  # by the first three columns


class _Column(NamedTuple):
    label: str
    about: str
    metric: Metric
    show: str  # the outcome that its cells lead to


def tasks(snapshot: Snapshot, focus: Focus, field: str | None) -> Json:
    if field and field not in snapshot.fields:
        raise InputError(f'no field "{field}" groups these items; there are: {", ".join(snapshot.fields)}')
    field = field or ("category" if "category" in snapshot.fields else None)
    own = keyed_tables(snapshot, focus)
    by_field = _by_field(snapshot, focus, field)
    return {
        "focus": focus.to_dict(snapshot),
        "fields": list(snapshot.fields),
        "field": field,
        "tables": [*own, by_field] if focus.trials.has_captions else [by_field, *own],
        "listings": _listings(snapshot, focus),
    }


def _columns(focus: Focus) -> list[_Column]:
    trials = focus.trials
    is_scored = not np.isnan(trials.column("score")[focus.members]).all()
    columns = []
    if is_scored:
        about = "1 − tuple F1" if trials.has_captions else "not correct"
        columns.append(_Column("Wrong", about, trials.errors[0], "wrong"))
    if trials.has_parents:
        columns.append(_Column("Flip rate", "answer changed", FLIP_RATE, FLIP_RATE.name))
    if trials.has_parents and is_scored:
        columns.append(_Column("Drop", "in points", DROP, "broke"))
    own = [
        _Column(label, "", metric, metric.name)
        for label, metric in focus.declared
        if metric.name not in _COVERED
        and not (metric.by or metric.combine)
        and trials.measure(metric, focus.members).n
    ]
    return columns + own[:_MOST_OWN]


def _by_field(snapshot: Snapshot, focus: Focus, field: str | None) -> Json:
    trials, columns = focus.trials, _columns(focus)
    codes, values = snapshot.fields[field] if field else (np.zeros(len(snapshot.items), np.intp), [])
    groups = codes[trials.places]
    members = [trials.members(focus.by_for(column.metric)) for column in columns]
    steps = _steps(focus)
    errors = 1 - trials.column("score")
    has_before = trials.has_parents and columns[0].metric is trials.errors[0]

    def row(code: int | None) -> Json:
        where = {field: values[code]} if field and code is not None else {}

        def within(some: Positions) -> Positions:
            return some if code is None else some[groups[some] == code]

        def measured(column: _Column, some: Positions) -> MetricRow | None:
            metric, by = column.metric, {**focus.by_for(column.metric), **where}
            is_own = any(metric is each for each in trials.metrics)
            reported = snapshot.row(trials.name, metric.name, by) if is_own else None
            # Only the report knows which units, such as pairs, a group holds whole.
            return reported if reported or metric.unit else trials.measure(metric, within(some))

        query = focus.query | link(snapshot, trials.name, where)
        return {
            "label": "All items" if code is None else values[code],
            "total": code is None,
            "items": np.count_nonzero(np.bincount(trials.places[within(focus.members)])),
            "link": query,
            "cells": [
                figure(measured(column, some), query | {"show": column.show}, is_harm=is_harm(column.metric))
                for column, some in zip(columns, members, strict=True)
            ],
            "before": figure(trials.measure(trials.errors[1], within(focus.members))) if has_before else None,
            "trend": [[step, _mean(errors[within(some)])] for step, some in steps.items()],
        }

    rows = [row(int(code)) for code in np.flatnonzero(np.bincount(groups[focus.members] + 1)[1:]) if field]
    if columns and not snapshot.result.is_at_chance:
        rows.sort(key=lambda each: -((each["cells"][0] or {}).get("value") or 0))
    return {
        "title": f"By {field}" if field else "All items",
        "columns": [{"label": column.label, "about": column.about} for column in columns],
        "rows": [row(None), *rows],
        "along": focus.along,
        "note": "Rows are not ranked, since the model's accuracy cannot be told from guessing."
        if snapshot.result.is_at_chance
        else "",
    }


def _steps(focus: Focus) -> dict[str | int, Positions]:
    along = focus.along
    return (
        {step: focus.trials.members({**focus.by, along: step}) for step in focus.choices[along]}
        if along
        else {}
    )


def _mean(values: Floats) -> float | None:
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else None


def _listings(snapshot: Snapshot, focus: Focus) -> list[Json]:
    """A listing may set never-pooled levels against each other, so it is given them all."""
    trials = focus.trials
    by = {key: level for key, level in focus.by.items() if key not in unpooled_keys(focus.trials.name)}
    if "+" in trials.name:
        return []
    found = (
        trials.top.listings(trials.table.iloc[trials.members(by)]) if by else snapshot.listings[trials.name]
    )
    return [listing(snapshot, each, focus.query) for each in found if each.rows]
