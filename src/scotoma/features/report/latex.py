"""The report as LaTeX."""

import re
from collections.abc import Sequence
from itertools import product

from scotoma.features.report import summary
from scotoma.features.report.boards import Board
from scotoma.features.report.grids import Cell, Grid, all_grids
from scotoma.features.report.markup import COLUMNS, cells_of, one_line, subtitle, title
from scotoma.features.report.result import Result
from scotoma.render import wording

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


def to_latex(result: Result) -> str:
    escape = escape_latex
    lines = ["% Needs \\usepackage{booktabs}", r"\begin{table}", r"\centering\small"]
    lines += [rf"\caption{{{escape(f'{title(result)}. {subtitle(result)}. {summary.METHOD}')}}}"]
    lines += [r"\begin{tabular}{lrrrl}", r"\toprule", " & ".join(map(escape, COLUMNS)) + r" \\"]
    for section in summary.all_sections(result):
        lines += [r"\midrule", rf"\multicolumn{{5}}{{l}}{{\textbf{{{escape(section.title)}}}}} \\"]
        lines += ["{}" + " & ".join(cells_of(entry, escape, r"\quad ")) + r" \\" for entry in section.entries]
    lines += [r"\bottomrule", r"\end{tabular}", r"\end{table}"]
    for grid in all_grids(result):
        lines += ["", *latex_grid(grid)]
    findings = [f"{each.text} ({wording.evidence(each)})" for each in result.findings]
    for kind, texts in (("enumerate", findings), ("itemize", result.notes)):
        lines += latex_list(kind, texts)
    return "\n".join([*lines, ""])


def latex_grid(grid: Grid) -> list[str]:
    """What would not fit a page goes on in a further table."""
    board, lines = Board.of(grid), list[str]()
    parts: list[list[int]] = [[0]]
    for _, own in board.spans(range(1, len(grid.headings))):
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
        lines += _latex_groups(board, columns)
        lines += [" & ".join(escape_latex(grid.headings[place]) for place in columns) + r" \\", r"\midrule"]
        for number, row in list(enumerate(grid.rows))[start : start + _LATEX_ROWS]:
            lines += _latex_row([(row[place], (number, place) in board.strong) for place in columns])
        lines += [r"\bottomrule", r"\end{tabular}", r"\end{table}"]
    return lines


def latex_list(kind: str, texts: Sequence[str]) -> list[str]:
    items = [rf"\item {escape_latex(text)}" for text in texts]
    return ["", rf"\begin{{{kind}}}", *items, rf"\end{{{kind}}}"] if items else []


def escape_latex(text: str) -> str:
    opened = re.sub(r'(?<!\S)"', "``", one_line(text))
    return "".join(_LATEX.get(character, character) for character in opened)


def _latex_groups(board: Board, columns: Sequence[int]) -> list[str]:
    spans, rules, start = [], [], 1
    for group, own in board.spans(columns):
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
