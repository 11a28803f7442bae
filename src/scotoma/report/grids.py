"""The probes' pivots and listings as tables of text, for every format for people."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from scotoma.analysis.metrics import MetricRow
from scotoma.probes.display import Listing, Pivot
from scotoma.probes.registry import classes_of
from scotoma.report import wording
from scotoma.report.result import Result

_MOST_LISTED = 8


class Cell(NamedTuple):
    text: str
    under: str = ""  # its interval, or for a row's label the replies that gave no answer
    is_figure: bool = True


@dataclass(frozen=True)
class Grid:
    title: str
    headings: list[str]
    rows: list[list[Cell]]
    note: str = ""


def all_grids(result: Result) -> list[Grid]:
    return pivot_grids(result) + [listing_grid(each) for each in result.listings if each.rows]


def pivot_grids(result: Result) -> list[Grid]:
    return [
        grid
        for name in result.single_probes
        for pivot in classes_of(name)[0].pivots
        for grid in _pivot(result, name, pivot)
    ]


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


def _pivot(result: Result, probe: str, pivot: Pivot) -> Iterator[Grid]:
    measured = {row.metric for row in result.metrics if row.probe == probe and row.n}
    if pivot.columns[0].metric not in measured or measured & set(pivot.unless):
        return
    columns = {
        line.label: (line, cells)
        for line in pivot.columns
        if (cells := result.across(line.probe or probe, line.metric, line.by, pivot.key))
        and any(row.n for row in cells.values())
    }
    fullest_first = sorted((cells for _, cells in columns.values()), key=len, reverse=True)
    levels = list(dict.fromkeys(level for cells in fullest_first for level in cells))
    for line, cells in columns.values():
        if line.metric == pivot.sort_by:
            ranks = {level: -row.value for level, row in cells.items() if row.value is not None}
            levels.sort(key=lambda level: ranks.get(level, 2))
    rows = []
    for level in levels:
        own = [cells.get(level) for _, cells in columns.values()]
        main = [row for row in own if row and row.probe == probe and row.metric == pivot.columns[0].metric]
        # A caption counts towards every task, so only the other keys part the trials.
        parts = {str({**row.by, "task": None}): Counter(row.counts) for row in main}
        missing = wording.unanswered(sum(parts.values(), Counter[str]()))
        sizes = sorted({row.n for row in main})
        size = "–".join(f"{n:,}" for n in dict.fromkeys(sizes[:1] + sizes[-1:]))
        rows.append([Cell(str(level), missing, is_figure=False), *map(_cell, own), Cell(size)])
    if rows:
        yield Grid(pivot.title, ["", *columns, "n"], rows, pivot.note)


def _cell(row: MetricRow | None) -> Cell:
    return Cell(wording.figure(row), wording.short_interval(row)) if row else Cell("–")
