"""A page, as Markdown."""

import re

from scotoma.render.page import Bars, Grid, Page, Points
from scotoma.render.wording import COLUMNS, cells_of, in_line, one_line

_MARKDOWN = re.compile(r"[\\`*_\[\]|~#$]|:(?=//)|(?<=www)\.")  # the last two would make a link of an address
_LIST_MARK = re.compile(r"^(\d+(?=[.)] )|(?=[-+] ))")


def to_markdown(page: Page) -> str:
    escape = escape_markdown
    parts = [f"# {escape(page.title + (page.status and f' ({page.status})'))}"]
    parts += [*map(escape, page.subtitle.splitlines()), *(f"> {escape(each)}" for each in page.alerts)]
    parts += map(escape, page.lead)
    for block in page.blocks:
        match block:
            case Points():
                points = (
                    f"{each.mark if each.mark[:1].isdigit() else '-'} {escape(in_line(each))}"
                    for each in block.points
                )
                parts += [f"## {escape(block.title)}", "\n".join(points), escape(block.closing)]
            case Grid():
                parts += [f"## {escape(block.title)}", "\n".join(markdown_grid(block))]
            case Bars():
                for section in block.sections:
                    rows: list[tuple[str, ...]] = [COLUMNS, ("---", "--:", "--:", "--:", "---")]
                    rows += [cells_of(entry, escape, "&emsp;") for entry in section.entries]
                    parts += [
                        f"## {escape(section.title)}",
                        "\n".join(f"| {' | '.join(row)} |" for row in rows),
                    ]
    parts += ["## Notes", "\n".join(f"- {escape(note)}" for note in page.notes)] if page.notes else []
    return "\n\n".join(filter(None, [*parts, page.method])) + "\n"


def markdown_grid(grid: Grid) -> list[str]:
    escape = escape_markdown
    rows = [
        [
            escape(": ".join(filter(None, (grid.group(place), text))))
            for place, text in enumerate(grid.headings)
        ],
        ["--:" if cell.is_figure else "---" for cell in grid.rows[0]],
    ]
    for number, row in enumerate(grid.rows):
        texts = (
            f"**{escape(cell.text)}**" if (number, place) in grid.strong else escape(cell.text)
            for place, cell in enumerate(row)
        )
        rows.append([_in_line(text, escape(cell.under)) for text, cell in zip(texts, row, strict=True)])
    return [*(f"| {' | '.join(row)} |" for row in rows), *(["", escape(grid.note)] if grid.note else [])]


def escape_markdown(text: str) -> str:
    escaped = _MARKDOWN.sub(r"\\\g<0>", one_line(text))
    escaped = _LIST_MARK.sub(r"\1\\", escaped)
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _in_line(text: str, under: str) -> str:
    return f"{text} ({under})" if under else text
