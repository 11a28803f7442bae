"""A page, as LaTeX."""

import re
from collections.abc import Sequence
from itertools import product

from scotoma.render.page import Bars, Cell, Grid, Page, Points
from scotoma.render.wording import COLUMNS, cells_of, in_line, one_line

_LATEX_COLUMNS, _LATEX_ROWS = 10, 30
_LATEX = {character: "\\" + character for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # after \item or \\ it would open an argument
    "]": "{]}",
    '"': "''",
    "–": "--",
    "…": r"\ldots{}",
    "·": r"\textperiodcentered{}",
}


def to_latex(page: Page) -> str:
    lines, remarks = (
        ["% Needs \\usepackage{booktabs}"],
        [*page.alerts, *page.notes, *filter(None, [page.method])],
    )
    if page.status and not any(isinstance(block, Bars) for block in page.blocks):  # whose caption has it
        remarks.insert(0, f"{page.title} ({page.status})")
    for block in page.blocks:
        match block:
            case Grid():
                lines += ["", *latex_grid(block)]
            case Bars():
                lines += ["", *_bars(page, block)]
            case Points() if page.tables_only:
                remarks += map(in_line, block.points)
            case Points():
                lines += ["", rf"\paragraph{{{escape_latex(block.title)}}} {escape_latex(block.closing)}"]
                lines += latex_list("itemize", list(map(in_line, block.points)))
    if page.tables_only:
        lines += ["", *(f"% {escape_latex(remark)}" for remark in remarks)]
    elif remarks:
        lines += ["", r"\paragraph{Notes}", *latex_list("itemize", remarks)]
    return "\n".join([*lines, ""])


def _bars(page: Page, block: Bars) -> list[str]:
    escape, title = escape_latex, page.title + (page.status and f" ({page.status})")
    lines = [r"\begin{table}", r"\centering\small", rf"\caption{{{escape(f'{title}. {page.subtitle}')}}}"]
    lines += [r"\begin{tabular}{lrrrl}", r"\toprule", " & ".join(map(escape, COLUMNS)) + r" \\"]
    for section in block.sections:
        lines += [r"\midrule", rf"\multicolumn{{5}}{{l}}{{\textbf{{{escape(section.title)}}}}} \\"]
        lines += ["{}" + " & ".join(cells_of(entry, escape, r"\quad ")) + r" \\" for entry in section.entries]
    return [*lines, r"\bottomrule", r"\end{tabular}", r"\end{table}"]


def latex_grid(grid: Grid) -> list[str]:
    """What would not fit a page goes on in a further table."""
    lines: list[str] = []
    parts: list[list[int]] = [[0]]
    for _, own in grid.spans(range(1, len(grid.headings))):
        for start in range(0, len(own), _LATEX_COLUMNS):
            columns = own[start : start + _LATEX_COLUMNS]
            if len(parts[-1]) + len(columns) > 1 + _LATEX_COLUMNS:
                parts.append([0])
            parts[-1] += columns
    for columns, start in product(parts, range(0, len(grid.rows), _LATEX_ROWS)):
        caption = escape_latex(f"{grid.title}, continued." if lines else f"{grid.title}. {grid.note}")
        kinds = "".join("r" if grid.rows[0][place].is_figure else "l" for place in columns)
        lines += [""] * bool(lines)
        lines += [
            r"\begin{table}",
            r"\centering\footnotesize" + r"\setlength{\tabcolsep}{3pt}" * (len(columns) > 6),
        ]
        lines += [rf"\caption{{{caption}}}\smallskip", rf"\begin{{tabular}}{{{kinds}}}", r"\toprule"]
        lines += _latex_groups(grid, columns)
        lines += [" & ".join(escape_latex(grid.headings[place]) for place in columns) + r" \\", r"\midrule"]
        for number, row in list(enumerate(grid.rows))[start : start + _LATEX_ROWS]:
            lines += _latex_row([(row[place], (number, place) in grid.strong) for place in columns])
        lines += [r"\bottomrule", r"\end{tabular}", r"\end{table}"]
    return lines


def latex_list(kind: str, texts: Sequence[str]) -> list[str]:
    items = [rf"\item {escape_latex(text)}" for text in texts]
    return ["", rf"\begin{{{kind}}}", *items, rf"\end{{{kind}}}"] if items else []


def escape_latex(text: str) -> str:
    opened = re.sub(r'(?<!\S)"', "``", one_line(text))
    return "".join(_LATEX.get(character, character) for character in opened)


def _latex_groups(grid: Grid, columns: Sequence[int]) -> list[str]:
    spans, rules, start = [], [], 1
    for group, own in grid.spans(columns):
        spans.append(rf"\multicolumn{{{len(own)}}}{{c}}{{{escape_latex(group)}}}")
        rules += [rf"\cmidrule(lr){{{start}-{start + len(own) - 1}}}"] if group else []
        start += len(own)
    return [" & ".join(spans) + r" \\", "".join(rules)] if rules else []


def _latex_row(cells: Sequence[tuple[Cell, bool]]) -> list[str]:
    """What stands under the cells is a line of its own, which an author can delete."""
    texts = (rf"\textbf{{{escape_latex(c.text)}}}" if strong else escape_latex(c.text) for c, strong in cells)
    unders = [cell.under and rf"{{\tiny {escape_latex(cell.under)}}}" for cell, _ in cells]
    line = "{}" + " & ".join(texts) + r" \\"
    return [line + "[-2pt]", " & ".join(unders) + r" \\[2pt]"] if any(unders) else [line]
