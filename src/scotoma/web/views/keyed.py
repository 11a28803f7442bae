"""Tables by the keys that a probe's metrics bring with them, such as a caption's task or a record's field."""

from collections.abc import Iterator, Sequence

import numpy as np

from scotoma.core.trials import BASELINE
from scotoma.metrics.base import Metric
from scotoma.results.metrics import MetricRow
from scotoma.web.focus import Focus, in_words, link
from scotoma.web.snapshot import Snapshot
from scotoma.web.trials import Level
from scotoma.web.views.figures import Json, figure, is_harm


def keyed_tables(snapshot: Snapshot, focus: Focus) -> list[Json]:
    by_key: dict[str, dict[str, list[Metric]]] = {}
    for metric in focus.trials.metrics:
        if len(metric.by) == 1:
            by_key.setdefault(next(iter(metric.by)), {}).setdefault(metric.name, []).append(metric)
    return [table for key, metrics in by_key.items() for table in _table(snapshot, focus, key, metrics)]


def _table(snapshot: Snapshot, focus: Focus, key: str, metrics: dict[str, list[Metric]]) -> Iterator[Json]:
    trials = focus.trials
    pivots = [pivot for probe in trials.classes for pivot in probe.pivots if pivot.key == key]
    labels = {
        line.metric: line.label for pivot in pivots for line in pivot.columns if not (line.probe or line.by)
    }
    columns = {
        name: {each.by[key]: (each, _measured(snapshot, focus, each)) for each in metrics[name]}
        for name in dict.fromkeys([*labels, *metrics])
        if name in metrics
    }
    columns = {name: own for name, own in columns.items() if any(row and row.n for _, row in own.values())}
    levels = dict.fromkeys(
        level for own in columns.values() for level, (_, row) in own.items() if row and row.n
    )
    if levels:
        yield {
            "title": f"By {key}",
            "columns": [{"label": labels.get(name, in_words(name)), "about": ""} for name in columns],
            "rows": [
                _row(snapshot, focus, level, [own.get(level) for own in columns.values()]) for level in levels
            ],
            "along": focus.along,
            "note": next((pivot.note for pivot in pivots), ""),
        }


def _measured(snapshot: Snapshot, focus: Focus, metric: Metric) -> MetricRow | None:
    trials, by = focus.trials, focus.by_for(metric)
    if reported := snapshot.row(trials.name, metric.name, {**by, **metric.by}):
        return reported
    if metric.combine and by == focus.by:  # a trial's tallies are its own, so the others need no reading
        trials, members = focus.alone, np.arange(len(focus.members))
    else:
        members = trials.members(by)
    return trials.measure(metric, members) if trials.applies_to(metric, members) else None


def _row(
    snapshot: Snapshot, focus: Focus, level: Level, cells: Sequence[tuple[Metric, MetricRow | None] | None]
) -> Json:
    """The first column is the one that is plotted, beside its parents' figure and along the probe's steps."""
    name, along = focus.trials.name, focus.along

    def address(metric: Metric) -> dict[str, str]:
        return focus.query | link(snapshot, name, metric.by, metric.name)

    first = cells[0] and cells[0][0]
    before, trend = None, []
    if first and focus.trials.has_parents:
        before = snapshot.row(BASELINE, first.name, first.by)
    if first and along and along not in first.without:
        for step in focus.choices[along]:
            if row := snapshot.row(name, first.name, {**focus.by, along: step, **first.by}):
                trend.append([step, row.value])
    return {
        "label": str(level),
        "link": address(next(filter(None, cells))[0]),
        "cells": [cell and figure(cell[1], address(cell[0]), is_harm=is_harm(cell[0])) for cell in cells],
        "before": figure(before),
        "trend": trend,
    }
