"""The report as Markdown and as LaTeX."""

import re
from collections.abc import Callable

from scotoma.core.text import printable
from scotoma.report import summary, wording
from scotoma.report.grids import Cell, Grid, all_grids
from scotoma.report.result import Result
from scotoma.report.summary import Entry

_COLUMNS = ("", "Value", "95% range", "k/n", "No answer")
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
    "·": r"\textperiodcentered{}",
}


def to_markdown(result: Result) -> str:
    escape = _escape_markdown
    lines = [f"# {escape(_title(result))}", "", escape(_subtitle(result)), "", "## Findings", ""]
    for number, finding in enumerate(result.findings, 1):
        lines.append(f"{number}. {escape(finding.text or '')} ({escape(wording.evidence(finding))})")
    if rest := summary.verdict_on_rest(result):
        lines += ["", escape(rest)] if result.findings else [escape(rest)]
    for section in summary.all_sections(result):
        rows: list[tuple[str, ...]] = [_COLUMNS, ("---", "--:", "--:", "--:", "---")]
        rows += [_cells(entry, escape, "&emsp;") for entry in section.entries]
        lines += ["", f"## {escape(section.title)}", "", *(f"| {' | '.join(row)} |" for row in rows)]
    for grid in all_grids(result):
        rows = [
            tuple(map(escape, grid.headings)),
            tuple("--:" if c.is_figure else "---" for c in grid.rows[0]),
        ]
        rows += [tuple(escape(_in_line(cell)) for cell in row) for row in grid.rows]
        lines += ["", f"## {escape(grid.title)}", "", *(f"| {' | '.join(row)} |" for row in rows)]
        lines += ["", escape(grid.note)] if grid.note else []
    if result.notes:
        lines += ["", "## Notes", "", *(f"- {escape(note)}" for note in result.notes)]
    return "\n".join([*lines, "", summary.METHOD, ""])


def to_latex(result: Result) -> str:
    escape = _escape_latex
    lines = ["% Needs \\usepackage{booktabs}", r"\begin{table}", r"\centering\small"]
    lines += [rf"\caption{{{escape(f'{_title(result)}. {_subtitle(result)}. {summary.METHOD}')}}}"]
    lines += [r"\begin{tabular}{lrrrl}", r"\toprule", " & ".join(map(escape, _COLUMNS)) + r" \\"]
    for section in summary.all_sections(result):
        lines += [r"\midrule", rf"\multicolumn{{5}}{{l}}{{\textbf{{{escape(section.title)}}}}} \\"]
        lines += ["{}" + " & ".join(_cells(entry, escape, r"\quad ")) + r" \\" for entry in section.entries]
    lines += [r"\bottomrule", r"\end{tabular}", r"\end{table}"]
    for grid in all_grids(result):
        lines += ["", *_latex_grid(grid)]
    findings = [f"{each.text} ({wording.evidence(each)})" for each in result.findings]
    for kind, texts in (("enumerate", findings), ("itemize", result.notes)):
        if texts:
            lines += [
                "",
                rf"\begin{{{kind}}}",
                *(rf"\item {escape(text)}" for text in texts),
                rf"\end{{{kind}}}",
            ]
    return "\n".join([*lines, ""])


def _latex_grid(grid: Grid) -> list[str]:
    def stacked(cell: Cell) -> str:
        text, under = _escape_latex(cell.text), _escape_latex(cell.under)
        return rf"\shortstack[{'r' if cell.is_figure else 'l'}]{{{text}\\\tiny {under}}}" if under else text

    columns = "".join("r" if cell.is_figure else "l" for cell in grid.rows[0])
    caption = _escape_latex(f"{grid.title}. {grid.note}")
    return [
        *(r"\begin{table}", r"\centering\footnotesize", rf"\caption{{{caption}}}"),
        *(rf"\begin{{tabular}}{{{columns}}}", r"\toprule"),
        *(" & ".join(map(_escape_latex, grid.headings)) + r" \\", r"\midrule"),
        *("{}" + " & ".join(map(stacked, row)) + r" \\" for row in grid.rows),
        *(r"\bottomrule", r"\end{tabular}", r"\end{table}"),
    ]


def _in_line(cell: Cell) -> str:
    return f"{cell.text} ({cell.under})" if cell.under else cell.text


def _title(result: Result) -> str:
    return f"{result.model} on {result.data}" + ("" if result.complete else " (incomplete)")


def _subtitle(result: Result) -> str:
    return ". ".join(filter(None, (f"Run {result.run}: {summary.headline(result)}", summary.usage(result))))


def _cells(entry: Entry, escape: Callable[[str], str], indent: str) -> tuple[str, ...]:
    row = entry.row
    figures = (
        wording.figure(row),
        wording.interval(row),
        wording.fraction(row),
        wording.unanswered(row.counts),
    )
    return indent * entry.is_detail + escape(entry.caption), *map(escape, figures)


def _one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def _escape_markdown(text: str) -> str:
    escaped = re.sub(r"([\\`*_\[\]|~#$])", r"\\\1", _one_line(text))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _escape_latex(text: str) -> str:
    opened = re.sub(r'(?<!\S)"', "``", _one_line(text))
    return "".join(_LATEX.get(character, character) for character in opened)
