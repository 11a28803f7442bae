"""The report's tables. A pivot's cells also get their values, for shading, and lead to their trials."""

from collections.abc import Iterator

from scotoma.features.report.grids import all_grids
from scotoma.metrics.display import Pivot
from scotoma.render.page import Grid
from scotoma.web.snapshot import Snapshot
from scotoma.web.views.figures import Json, linked


def tables(snapshot: Snapshot) -> Iterator[Json]:
    """Any `Grid` that the reports show is shown here too; listings have a form of their own."""
    result = snapshot.result
    pivots = {
        pivot.title: (name, pivot)
        for name in result.single_probes
        if name in snapshot.probes
        for pivot in snapshot.probes[name].top.pivots
    }
    listed = {each.title for each in result.listings}
    for grid in all_grids(result):
        if grid.title not in listed:
            table = plain_table(grid)
            if grid.title in pivots:
                _add_figures(snapshot, table, *pivots[grid.title])
            yield table


def plain_table(grid: Grid) -> Json:
    rows = [
        [{"text": cell.text, "under": cell.under, "numeric": cell.is_figure} for cell in row]
        for row in grid.rows
    ]
    return {"title": grid.title, "headings": list(grid.headings), "rows": rows, "note": grid.note}


def _add_figures(snapshot: Snapshot, table: Json, probe: str, pivot: Pivot) -> None:
    lines = {line.label: line for line in pivot.columns}
    for place, heading in enumerate(table["headings"]):
        if line := lines.get(heading):
            rows = snapshot.result.across(line.probe or probe, line.metric, line.by, pivot.key)
            by_name = {str(level): row for level, row in rows.items()}
            for cells in table["rows"]:
                if row := by_name.get(cells[0]["text"]):
                    cells[place]["figure"] = linked(snapshot, row)
