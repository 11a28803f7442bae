"""The probes' pivots and listings as tables of text, for every format for people."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import partial

from scotoma.features.report.result import Result
from scotoma.metrics import fields
from scotoma.metrics.base import CAPTIONS
from scotoma.metrics.display import Listing, Pivot
from scotoma.probes.registry import classes_of
from scotoma.render import wording
from scotoma.render.page import Cell, Grid
from scotoma.results.metrics import MetricRow, probe_keys
from scotoma.tasks.captioning import metrics

_MOST_LISTED = 8
_BY_FIELD = {
    "field_accuracy": ("Fields right", "A reply that is not valid JSON has no field right."),
    "field_flip_rate": (
        "Fields changed",
        "Among the valid replies where it, or the first reply, has the field.",
    ),
}


def all_grids(result: Result) -> list[Grid]:
    return pivot_grids(result) + [listing_grid(each) for each in result.listings if each.rows]


def pivot_grids(result: Result) -> list[Grid]:
    return [
        grid
        for name in result.single_probes
        for pivot in classes_of(name)[0].pivots
        for grid in _pivot(result, name, pivot)
    ] + [grid for metric in _BY_FIELD for grid in _by_field(result, metric)]


def listing_grid(listing: Listing, most: int = _MOST_LISTED) -> Grid:
    rows = [
        [
            Cell(f"{value:,}") if isinstance(value, int) else Cell(value, is_figure=False)
            for value in row.values()
        ]
        for row in listing.rows[:most]
    ]
    rest = len(listing.rows) - most
    note = f"The JSON report has {rest:,} more." if rest > 0 else ""
    return Grid(listing.title, list(listing.rows[0]), rows, note)


def metric_beside(result: Result, probe: str, main: str, metric: str) -> str:
    """The name of `metric` next to the score `main`: in a mixed run, captions have their own drop."""
    is_apart = main in metrics.LABELS and any(
        (row.probe, row.metric) == (probe, CAPTIONS + metric) for row in result.metrics
    )
    return CAPTIONS + metric if is_apart else metric


def _pivot(result: Result, probe: str, pivot: Pivot) -> Iterator[Grid]:
    measured = {row.metric for row in result.metrics if row.probe == probe and row.n}
    if pivot.columns[0].metric not in measured or measured & set(pivot.unless):
        return
    named = partial(metric_beside, result, probe, pivot.columns[0].metric)
    columns = {
        line.label: (line, cells)
        for line in pivot.columns
        if (cells := result.across(line.probe or probe, named(line.metric), line.by, pivot.key))
        and any(row.n for row in cells.values())
    }
    fullest_first = sorted((cells for _, cells in columns.values()), key=len, reverse=True)
    levels = list(dict.fromkeys(level for cells in fullest_first for level in cells))
    if pivot.sort_by:
        levels = _highest_first(levels, result.across(probe, named(pivot.sort_by), {}, pivot.key))
    rows = []
    for level in levels:
        own = [cells.get(level) for _, cells in columns.values()]
        main = [row for row in own if row and row.probe == probe and row.metric == pivot.columns[0].metric]
        # A caption counts towards every task, so only the other keys part the trials.
        parts = {str({**row.by, "task": None}): Counter(row.counts) for row in main}
        missing = wording.unanswered(sum(parts.values(), Counter[str]()))
        if pivot.key == "category" and level in result.unjudged:
            missing = ", ".join(filter(None, ("unjudged", missing)))
        sizes = sorted({row.n for row in main})
        size = "–".join(f"{n:,}" for n in dict.fromkeys(sizes[:1] + sizes[-1:]))
        rows.append([Cell(str(level), missing, is_figure=False), *map(_cell, own), Cell(size)])
    if rows:
        yield Grid(pivot.title, ["", *columns, "n"], rows, pivot.note)


def _highest_first(levels: list[str | int], rows: Mapping[str | int, MetricRow]) -> list[str | int]:
    ranks = {level: -row.value for level, row in rows.items() if row.value is not None}
    return sorted(levels, key=lambda level: ranks.get(level, 2))


def _by_field(result: Result, metric: str) -> Iterator[Grid]:
    """A column for each field, and a row for each probe, or for each level of its first key."""
    found: dict[str, tuple[MetricRow, dict[str | int, MetricRow]]] = {}
    for probe in result.single_probes:
        keys = probe_keys(probe)[:1]
        for valid in result.metrics:
            if (valid.probe, valid.metric, list(valid.by)) == (probe, "valid_rate", keys):
                cells = result.across(probe, metric, valid.by, fields.KEY)
                if any(row.n for row in cells.values()):
                    found[": ".join([probe, *map(str, valid.by.values())])] = valid, cells
    names = list(dict.fromkeys(name for _, cells in found.values() for name in cells))
    rows = [
        [
            Cell(label, wording.unanswered(valid.counts), is_figure=False),
            *(_cell(cells.get(name)) for name in names),
            _cell(valid),
            Cell(f"{valid.n:,}"),
        ]
        for label, (valid, cells) in found.items()
    ]
    if rows:
        title, note = _BY_FIELD[metric]
        yield Grid(title, ["", *map(str, names), "Valid JSON", "n"], rows, note)


def _cell(row: MetricRow | None) -> Cell:
    return Cell(wording.figure(row), wording.short_interval(row)) if row else Cell("–")
