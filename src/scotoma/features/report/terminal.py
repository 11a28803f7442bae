"""The report for a terminal."""

import textwrap
from collections.abc import Sequence
from itertools import chain

from rich.console import Group, JustifyMethod, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from scotoma.core.text import printable, shorten
from scotoma.features.report import summary
from scotoma.features.report.boards import Board
from scotoma.features.report.grids import Cell, Grid, all_grids
from scotoma.features.report.result import Result
from scotoma.features.report.summary import Entry, Section
from scotoma.render import wording
from scotoma.render.terminal_text import WIDTH, listing, plain


def renderable(result: Result, width: int = WIDTH) -> RenderableType:
    title = Text.assemble(plain(result.model, "bold"), " on ", plain(result.data, "bold"))
    if not result.complete:
        title.append("  INCOMPLETE", "bold red")
    parts: list[RenderableType] = [
        title,
        plain(f"Run {result.run}", "dim"),
        plain(summary.headline(result), "dim"),
    ]
    if usage := summary.usage(result):
        parts.append(plain(usage, "dim"))
    parts += ["", Text("Findings", "bold"), *_findings(result)]
    if sections := summary.all_sections(result):
        parts += ["", _figures(sections, width)]
    for grid in all_grids(result):
        parts += titled_grid(grid, width)
    return Group(*parts, *titled_notes(result.notes), "", Text(summary.METHOD, "dim"))


def titled_grid(grid: Grid, width: int) -> list[RenderableType]:
    note = [plain(grid.note, "dim")] if grid.note else []
    return ["", plain(grid.title, "bold"), _grid(Board.of(grid), width), *note]


def titled_notes(notes: Sequence[str]) -> list[RenderableType]:
    rows = [(Text("!", "yellow"), plain(note)) for note in notes]
    return ["", Text("Notes", "bold"), listing(rows)] if rows else []


def _findings(result: Result) -> list[RenderableType]:
    rows = []
    for number, finding in enumerate(result.findings, 1):
        examples = ", ".join(example.item for example in finding.examples)
        detail = wording.evidence(finding) + (examples and f"; items {examples}")
        rows.append(
            (Text(f"{number}.", "bold red"), Text.assemble(plain(finding.text), "\n", plain(detail, "dim")))
        )
    parts = [listing(rows)] if rows else []
    if rest := summary.verdict_on_rest(result):
        parts.append(Padding(plain(rest, "dim" if rows else ""), (0, 0, 0, 2), expand=False))
    return parts


def _figures(sections: list[Section], width: int) -> Table:
    bar_width = 20 if width >= WIDTH else 10 if width >= 80 else 0
    table = Table(box=None, padding=(0, 1), pad_edge=False, header_style="dim")
    table.add_column(overflow="fold")
    table.add_column(justify="right", no_wrap=True)
    table.add_column("0" + "100%".rjust(bar_width - 1) if bar_width else "", no_wrap=True)
    table.add_column("95% range", justify="right", no_wrap=True)
    table.add_column("k/n", justify="right", no_wrap=True)
    for number, section in enumerate(sections):
        if number:
            table.add_row()
        # Figures that all rest on the same replies need their unanswered ones counted only once.
        counts = [wording.unanswered(entry.row.counts) for entry in section.entries]
        shared = counts[0] if len(counts) > 2 and len(set(counts)) == 1 else ""
        table.add_row(
            plain(section.title, "bold").append(shared and f"\n  each with {shared}", "not bold yellow")
        )
        for entry in section.entries:
            row, indent = entry.row, "    " if entry.is_detail else "  "
            label = plain(indent + shorten(entry.caption, 60))
            if not shared and (missing := wording.unanswered(row.counts)):
                label.append(f"\n{indent}  {missing}", "yellow")
            figures = (wording.interval(row), wording.fraction(row))
            value = Text(wording.figure(row), "bold")
            table.add_row(label, value, _bar(entry, bar_width), *(Text(each, "dim") for each in figures))
    return table


def _grid(grid: Board, width: int) -> RenderableType:
    """Columns that do not fit go on in a further table, so that no figure is broken."""
    columns = [
        [
            _heading(grid, place),
            *(_cell(row[place], (at, place) in grid.strong) for at, row in enumerate(grid.rows)),
        ]
        for place in range(len(grid.headings))
    ]
    widths = [1 + max(line.cell_len for text in column for line in text.split()) for column in columns]
    parts: list[list[int]] = [[0]]
    for place in range(1, len(columns)):
        if len(parts[-1]) > 1 and 1 + sum(widths[each] for each in (*parts[-1], place)) > width:
            parts.append([0])
        parts[-1].append(place)
    tables = []
    for part in parts:
        is_roomy = sum(widths[place] + 1 for place in part) < width
        table = Table(box=None, padding=(0, 0, 0, 1 + is_roomy), pad_edge=False, header_style="dim")
        for place in part:
            justify: JustifyMethod = "right" if grid.rows[0][place].is_figure else "left"
            table.add_column(columns[place][0], justify=justify, overflow="fold")
        for row in zip(*(columns[place][1:] for place in part), strict=True):
            table.add_row(*row)
        tables.append(Padding(table, (0, 0, 0, 2), expand=False))
    return Group(*tables)


def _heading(grid: Board, place: int) -> Text:
    """A group's name stands in each of its columns, wrapped to the width of the figures."""
    if not grid.groups:
        return plain(grid.headings[place])
    width = max(len(text) for row in grid.rows for text in row[place][:2])
    lines = (
        textwrap.wrap(text, max(9, width), break_long_words=False)
        for text in (grid.group(place), grid.headings[place])
    )
    return plain("\n".join(chain.from_iterable(lines)))


def _cell(cell: Cell, is_strong: bool) -> Text:
    text = plain(shorten(cell.text, 40))
    if is_strong:
        text = Text.assemble(plain("*" + text.plain, "bold"))
    return text.append(cell.under and f"\n{printable(cell.under)}", "dim" if cell.is_figure else "yellow")


def _bar(entry: Entry, width: int) -> Text:
    """The value as a dot, and its interval as a line, on a scale from 0 to 100%."""
    row = entry.row
    if not (width and entry.has_bar) or row.value is None or row.low is None or row.high is None:
        return Text()
    low, value, high = (min(width - 1, int(rate * width)) for rate in (row.low, row.value, row.high))
    marks = "━" * (value - low) + "●" + "━" * (high - value)
    colour = "" if entry.is_control else "cyan"
    return Text.assemble(("·" * low, "dim"), (marks, colour), ("·" * (width - high - 1), "dim"))
