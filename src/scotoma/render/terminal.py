"""A page, for a terminal."""

import textwrap
from collections.abc import Sequence
from itertools import chain

from rich.console import Group, JustifyMethod, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from scotoma.core.text import printable, shorten
from scotoma.render import wording
from scotoma.render.layout import WIDTH, listing, plain
from scotoma.render.page import Bars, Cell, Entry, Grid, Page, Points, Section

_STYLES = {"fail": "bold red", "inconclusive": "bold yellow", "pass": "bold green"}


def renderable(page: Page, width: int = WIDTH) -> RenderableType:
    parts: list[RenderableType] = [
        plain(page.title, "bold").append(page.status and f"  {page.status.upper()}", "red")
    ]
    parts += [plain(line, "dim") for line in page.subtitle.splitlines()]
    parts += (
        ["", listing((Text("!", "bold red"), plain(each)) for each in page.alerts)] if page.alerts else []
    )
    parts += ["", *map(plain, page.lead)] if page.lead else []
    for block in page.blocks:
        match block:
            case Points():
                parts += ["", plain(block.title, "bold"), *_points(block)]
            case Grid():
                parts += ["", plain(block.title, "bold"), _grid(block, width)]
                parts += [plain(block.note, "dim")] if block.note else []
            case Bars():
                parts += ["", _figures(block.sections, width)]
    if page.notes:
        parts += ["", Text("Notes", "bold"), listing((Text("-"), plain(note)) for note in page.notes)]
    if page.method:
        parts += ["", plain(page.method, "dim")]
    return Group(*parts)


def _points(block: Points) -> list[RenderableType]:
    rows = []
    for point in block.points:
        lines = [plain(point.text), plain(point.example), plain(point.detail, "dim")]
        lines.append(plain(point.command and f"Next: {point.command}", "dim"))
        rows.append(
            (Text(point.mark or "-", _STYLES.get(point.mark, "bold")), Text("\n").join(filter(None, lines)))
        )
    parts = [listing(rows)] if rows else []
    if block.closing:
        parts.append(Padding(plain(block.closing, "dim" if rows else ""), (0, 0, 0, 2), expand=False))
    return parts


def _figures(sections: Sequence[Section], width: int) -> Table:
    bar_width = 20 if width >= WIDTH else 10 if width >= 80 else 0
    table = Table(box=None, padding=(0, 1), pad_edge=False, header_style="dim")
    table.add_column(overflow="fold")
    table.add_column(justify="right", no_wrap=True)
    table.add_column("0" + "100%".rjust(bar_width - 1) if bar_width else "", no_wrap=True)
    table.add_column("95% CI", justify="right", no_wrap=True)
    table.add_column("Count", justify="right", no_wrap=True)
    for number, section in enumerate(sections):
        if number:
            table.add_row()
        # Figures that all rest on the same replies need their unanswered ones counted only once.
        counts = [wording.unanswered(entry.row.counts) for entry in section.entries]
        shared = counts[0] if len(counts) > 2 and len(set(counts)) == 1 else ""
        table.add_row(
            plain(section.title, "bold").append(shared and f"\n  in each row, {shared}", "not bold yellow")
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


def _grid(grid: Grid, width: int) -> RenderableType:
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


def _heading(grid: Grid, place: int) -> Text:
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
    colour = "dim" if entry.is_control else ""
    return Text.assemble(("·" * low, "dim"), (marks, colour), ("·" * (width - high - 1), "dim"))
