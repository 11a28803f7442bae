"""What the Markdown and LaTeX reports both say."""

from collections.abc import Callable

from scotoma.core.text import printable
from scotoma.features.report import summary
from scotoma.features.report.result import Result
from scotoma.features.report.summary import Entry
from scotoma.render import wording

COLUMNS = ("", "Value", "95% range", "k/n", "No answer")


def title(result: Result) -> str:
    return f"{result.model} on {result.data}" + ("" if result.complete else " (incomplete)")


def subtitle(result: Result) -> str:
    return ". ".join(filter(None, (f"Run {result.run}: {summary.headline(result)}", summary.usage(result))))


def cells_of(entry: Entry, escape: Callable[[str], str], indent: str) -> tuple[str, ...]:
    row = entry.row
    figures = (
        wording.figure(row),
        wording.interval(row),
        wording.fraction(row),
        wording.unanswered(row.counts),
    )
    return indent * entry.is_detail + escape(entry.caption), *map(escape, figures)


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))
