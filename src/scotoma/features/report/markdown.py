"""The report as Markdown."""

import re

from scotoma.features.report import summary
from scotoma.features.report.boards import Board
from scotoma.features.report.grids import Grid, all_grids
from scotoma.features.report.markup import COLUMNS, cells_of, one_line, subtitle, title
from scotoma.features.report.result import Result
from scotoma.render import wording

_MARKDOWN = re.compile(r"[\\`*_\[\]|~#$]|:(?=//)|(?<=www)\.")  # the last two would make a link of an address
_LIST_MARK = re.compile(r"^(\d+(?=[.)] )|(?=[-+] ))")


def to_markdown(result: Result) -> str:
    escape = escape_markdown
    lines = [f"# {escape(title(result))}", "", escape(subtitle(result)), "", "## Findings", ""]
    for number, finding in enumerate(result.findings, 1):
        lines.append(f"{number}. {escape(finding.text or '')} ({escape(wording.evidence(finding))})")
    if rest := summary.verdict_on_rest(result):
        lines += ["", escape(rest)] if result.findings else [escape(rest)]
    for section in summary.all_sections(result):
        rows: list[tuple[str, ...]] = [COLUMNS, ("---", "--:", "--:", "--:", "---")]
        rows += [cells_of(entry, escape, "&emsp;") for entry in section.entries]
        lines += ["", f"## {escape(section.title)}", "", *(f"| {' | '.join(row)} |" for row in rows)]
    for grid in all_grids(result):
        lines += ["", f"## {escape(grid.title)}", "", *markdown_grid(grid)]
    if result.notes:
        lines += ["", "## Notes", "", *(f"- {escape(note)}" for note in result.notes)]
    return "\n".join([*lines, "", summary.METHOD, ""])


def markdown_grid(grid: Grid) -> list[str]:
    board, escape = Board.of(grid), escape_markdown
    rows = [
        [
            escape(": ".join(filter(None, (board.group(place), text))))
            for place, text in enumerate(grid.headings)
        ],
        ["--:" if cell.is_figure else "---" for cell in grid.rows[0]],
    ]
    for number, row in enumerate(grid.rows):
        texts = (
            f"**{escape(cell.text)}**" if (number, place) in board.strong else escape(cell.text)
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
