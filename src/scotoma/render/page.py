"""A page of points and tables, for people: in a terminal, and as Markdown, LaTeX and HTML."""

from collections.abc import Sequence
from typing import NamedTuple

import jinja2
from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from scotoma.core.text import printable
from scotoma.features.report import terminal
from scotoma.features.report.boards import Board
from scotoma.features.report.latex import escape_latex, latex_grid, latex_list
from scotoma.features.report.markdown import escape_markdown, markdown_grid
from scotoma.render.terminal_text import WIDTH, listing, plain

_STYLES = {"fail": "bold red", "inconclusive": "bold yellow", "pass": "bold green"}


class Point(NamedTuple):
    mark: str  # a number, a verdict, or nothing
    text: str
    detail: str = ""


class Points(NamedTuple):
    title: str
    points: Sequence[Point]
    closing: str = ""


class Page(NamedTuple):
    title: str
    subtitle: str
    blocks: Sequence[Points | Board]
    notes: Sequence[str]
    method: str
    tables_only: bool = False  # for a paper: in LaTeX, all else is a comment


def renderable(page: Page, width: int = WIDTH) -> RenderableType:
    parts: list[RenderableType] = [plain(page.title, "bold")]
    parts += [plain(page.subtitle, "dim")] if page.subtitle else []
    for block in page.blocks:
        if isinstance(block, Board):
            parts += terminal.titled_grid(block, width)
            continue
        rows = [
            (
                Text(point.mark or "-", _STYLES.get(point.mark, "bold")),
                plain(point.text).append(point.detail and f"\n{printable(point.detail)}", "dim"),
            )
            for point in block.points
        ]
        parts += ["", plain(block.title, "bold"), *([listing(rows)] if rows else [])]
        if block.closing:
            parts.append(Padding(plain(block.closing, "dim" if rows else ""), (0, 0, 0, 2), expand=False))
    return Group(*parts, *terminal.titled_notes(page.notes), "", Text(page.method, "dim"))


def to_markdown(page: Page) -> str:
    escape = escape_markdown
    lines = [f"# {escape(page.title)}", *(["", escape(page.subtitle)] if page.subtitle else [])]
    for block in page.blocks:
        lines += ["", f"## {escape(block.title)}", ""]
        if isinstance(block, Board):
            lines += markdown_grid(block)
            continue
        lines += [f"- {escape(_in_line(point))}" for point in block.points]
        lines += [""] * bool(block.points) + [escape(block.closing)] if block.closing else []
    if page.notes:
        lines += ["", "## Notes", "", *(f"- {escape(note)}" for note in page.notes)]
    return "\n".join([*lines, "", page.method, ""])


def to_latex(page: Page) -> str:
    lines, remarks = ["% Needs \\usepackage{booktabs}"], [*page.notes, page.method]
    for block in page.blocks:
        if isinstance(block, Board):
            lines += ["", *latex_grid(block)]
        elif page.tables_only:
            remarks += map(_in_line, block.points)
        else:
            lines += [
                "",
                rf"\paragraph{{{escape_latex(block.title)}}} {escape_latex(block.closing)}",
            ]
            lines += latex_list("itemize", list(map(_in_line, block.points)))
    if page.tables_only:
        lines += ["", *(f"% {escape_latex(remark)}" for remark in remarks)]
    else:
        lines += ["", r"\paragraph{Notes}", *latex_list("itemize", remarks)]
    return "\n".join([*lines, ""])


def to_html(page: Page) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("scotoma.render"), autoescape=True, undefined=jinja2.StrictUndefined
    )
    blocks = [(isinstance(block, Board), block) for block in page.blocks]
    return printable(templates.get_template("page.html").render(page._asdict() | {"blocks": blocks}))


def _in_line(point: Point) -> str:
    opening = f"{point.mark.capitalize()}: " if point.mark in _STYLES else ""
    detail = point.detail if point.detail.endswith(".") else point.detail and f"({point.detail})"
    return f"{opening}{point.text} {detail}".strip()
