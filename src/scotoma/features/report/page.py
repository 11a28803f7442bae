"""What a run's report shows, in order. Its first screen says what was run, how well it did, and what was
found.
"""

import shlex
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from scotoma.core.trials import BASELINE
from scotoma.features.report import cards, summary
from scotoma.features.report.curves import charts
from scotoma.features.report.grids import all_grids, listing_grid, pivot_grids
from scotoma.features.report.result import Result
from scotoma.probes.registry import classes_of
from scotoma.render import wording
from scotoma.render.page import Bars, Block, Cards, Cell, Fold, Grid, Page, Point, Points
from scotoma.results.findings import Check

_MOST_ROWS = 5000
_BARS_NOTE = (
    "A dot is the measured rate, and its line the 95% confidence interval. Grey marks "
    "a control, and a dashed line chance."
)


def page(result: Result, *, in_terminal: bool = False, is_brief: bool = False) -> Page:
    blocks: list[Block] = []
    if result.counts["error"] < sum(result.counts.values()) or not result.counts["error"]:
        points = [_finding(result, number, each) for number, each in enumerate(result.findings, 1)]
        blocks.append(Points("Findings", points, summary.verdict_on_rest(result)))
        if not is_brief:
            blocks += _results(result, in_terminal)
    subtitle = filter(None, (f"Run {result.run}: {summary.headline(result)}", summary.usage(result)))
    return Page(
        f"{result.model} on {result.data}",
        "\n".join(subtitle),
        blocks,
        [note for note in result.notes if note not in result.alerts],
        "" if is_brief else summary.METHOD,
        alerts=result.alerts,
        lead=summary.lead(result),
        status="" if result.complete else "incomplete",
    )


def next_command(result: Result, number: int, finding: Check) -> str:
    probe = classes_of(finding.probe)[-1]
    verb, *flags = probe.next_step(finding.metric, number) if not result.is_imported else ("view",)
    if verb == "repair" and result.provenance["model"].get("fix"):  # one fix cannot go on top of another
        verb, flags = "view", []
    return shlex.join(["scotoma", verb, result.run, *flags, *result.workspace_flags])


def _finding(result: Result, number: int, finding: Check) -> Point:
    example = cards.sentence(result.cases[finding.examples[0].trial]) if finding.examples else ""
    command = next_command(result, number, finding)
    return Point(
        f"{number}.", finding.text or "", wording.evidence(finding), example, command, f"finding-{number}"
    )


def _results(result: Result, in_terminal: bool) -> Iterator[Block]:
    if sections := summary.all_sections(result):
        yield Bars("Metrics", sections, _BARS_NOTE)
    if in_terminal:
        yield from all_grids(result)
        return
    curves = charts(result)
    yield from curves[:1]
    yield from (Fold(each.title, [each]) for each in curves[1:])
    yield from pivot_grids(result)
    for listing in result.listings:
        if listing.rows:
            yield listing_grid(listing, 12)
            yield from _cards(result, "Examples", listing.examples)
    for number, finding in enumerate(result.findings, 1):
        trials = [example.trial for example in finding.examples]
        shown = [cards.card(result.cases[trial]) for trial in trials]
        yield Cards(f"{number}. {finding.text}", shown, wording.evidence(finding), f"finding-{number}")
    for title, own in result.galleries.items():
        yield from _cards(result, title, own)
    yield from _folds(result)


def _cards(result: Result, title: str, trials: Iterable[str]) -> list[Cards]:
    shown = [cards.card(result.cases[trial]) for trial in trials]
    return [Cards(title, shown)] if shown else []


def _folds(result: Result) -> Iterator[Fold]:
    if grid := _by_category(result):
        yield Fold(grid.title, [grid], is_open=True)
    if wrong := _cards(result, "", result.mistakes):
        yield Fold("Some items that it gets wrong", wrong, is_open=not result.findings)
    if unread := _cards(result, "", result.unread):
        yield Fold("Some replies that gave no answer", unread)
    claims = ((each.question, each.status, wording.evidence(each)) for each in result.other_checks)
    yield from _listed("Claims that are not significant", ["Claim", "Status", "Evidence"], claims)
    rows = (
        (
            *(row.probe, row.metric, wording.levels(row.by), wording.figure(row), wording.interval(row)),
            *(wording.fraction(row), str(row.units), wording.unanswered(row.counts)),
        )
        for row in result.metrics[:_MOST_ROWS]
    )
    headings = ["Probe", "Metric", "By", "Value", "95% CI", "Count", "Independent items", "No answer"]
    rest = "The JSON and CSV reports have the rest." * (len(result.metrics) > _MOST_ROWS)
    yield from _listed("Every metric", headings, rows, rest)
    yield from _listed("How this run was made", ["", ""], flatten(result.provenance))


def _listed(title: str, headings: list[str], rows: Iterable[Iterable[str]], note: str = "") -> list[Fold]:
    cells = [[Cell(text, is_figure=False) for text in row] for row in rows]
    return [Fold(title, [Grid(title, headings, cells, note)])] if cells else []


def _by_category(result: Result) -> Grid | None:
    entries = [
        entry
        for section in summary.probe_sections(result)
        for entry in section.entries
        if entry.has_bar
        and not (entry.is_control or entry.is_detail or summary.has_category_pivot(entry.row.probe))
    ]
    columns = [
        (each, result.across(each.row.probe, each.row.metric, each.row.by, "category")) for each in entries
    ]
    columns = [(entry, cells) for entry, cells in columns if cells]
    if len(columns) < 2:  # a lone column is among the bars already
        return None
    rows, shades = [], {}
    for number, category in enumerate(dict.fromkeys(level for _, cells in columns for level in cells)):
        rows.append([Cell(str(category), is_figure=False)])
        for place, (_, cells) in enumerate(columns, 1):
            row = cells.get(category)
            rows[-1].append(Cell(wording.figure(row), wording.fraction(row)) if row else Cell("–"))
            if row and row.value is not None and row.better:
                shades[number, place] = 1 - row.value if row.better == "higher" else row.value
    groups = ["", *("" if entry.row.probe == BASELINE else entry.row.probe for entry, _ in columns)]
    note = "A stronger colour is a worse result. A difference is a finding only if it is listed above."
    return Grid(
        "By category", ["", *(entry.label for entry, _ in columns)], rows, note, groups, shades=shades
    )


def flatten(value: Any, name: str = "") -> list[tuple[str, str]]:
    if isinstance(value, Mapping):
        return [row for key, each in value.items() for row in flatten(each, f"{name} {key}".strip())]
    if isinstance(value, list) and value and isinstance(value[0], Mapping):
        numbers = [f"set-up {number}" if len(value) > 1 else "" for number in range(1, len(value) + 1)]
        return [row for number, each in zip(numbers, value, strict=True) for row in flatten(each, number)]
    text = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
    return [(name.replace("_", " "), cards.clip(text))] if value is not None and text else []
