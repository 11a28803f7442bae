"""Pieces for laying text out in a terminal."""

import io
from collections.abc import Iterable

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from scotoma.core.text import printable

WIDTH = 100  # of a report that goes to a file or a pipe


def plain(text: object, style: str = "") -> Text:
    """Users' text as a terminal may show it: no markup, and no control characters."""
    return Text(printable(str(text)), style)


def listing(rows: Iterable[tuple[Text, Text]]) -> RenderableType:
    """Texts that wrap beside their bullets."""
    table = Table.grid(padding=(0, 1))
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    for row in rows:
        table.add_row(*row)
    return Padding(table, (0, 0, 0, 2), expand=False)


def as_text(renderable: RenderableType) -> str:
    console = Console(file=io.StringIO(), width=WIDTH, color_system=None, force_jupyter=False)
    with console.capture() as captured:
        console.print(renderable)
    return "".join(line.rstrip() + "\n" for line in captured.get().splitlines())
