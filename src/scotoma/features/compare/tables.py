"""A comparison's tables, which every format for people shows."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from scotoma.features.compare import labels, words
from scotoma.features.compare.leaderboard import Difference, Leaderboard
from scotoma.features.compare.metrics import Figure
from scotoma.features.compare.result import Compared
from scotoma.features.compare.selectors import CHANNEL
from scotoma.probes.registry import classes_of
from scotoma.render import wording
from scotoma.render.page import Cell, Grid
from scotoma.results.metrics import UNANSWERED, MetricRow

Names = Mapping[str, str]
Column = tuple[str, str, Figure]  # its group, its heading, and what it shows

LEADS = "A marked run is significantly better than another, and worse than none."
_OWN_ITEMS = (
    "A run's own figure is on the items eligible in that run, such as those that it got right at first."
)


class Section(NamedTuple):
    name: str  # for a file
    title: str
    columns: Sequence[Column]


def runs_table(compared: Compared) -> Grid:
    names = words.short_names(compared)
    rows = [
        [
            Cell(names[each.name], "" if each.complete else "incomplete", is_figure=False),
            Cell(each.model, is_figure=False),
            Cell(f"{len(each.items):,}"),
            Cell(f"{len(each.items) - compared.shared_items(each.name):,}"),
            Cell(f"{sum(each.counts.values()):,}"),
            Cell(wording.unanswered(each.counts) or "–", is_figure=False),
        ]
        for each in compared.entrants
    ]
    return Grid("Runs", ["", "Model", "Items", "Unmatched", "Trials", "No answer"], rows)


def speed_table(compared: Compared) -> Iterator[Grid]:
    """Of the baseline, as far as the back ends tell."""
    columns: dict[str, tuple[str, Callable[[float], str]]] = {
        "latency_median": ("Median latency", "{:.2f} s".format),
        "latency_p95": ("95th-percentile latency", "{:.2f} s".format),
        "input_tokens_per_item": ("Input tokens", "{:,.0f}".format),
        "output_tokens_per_item": ("Output tokens", "{:,.0f}".format),
        "cost_per_1000_items": ("Cost of 1,000 items", wording.money),
    }
    known = [key for key in columns if any((each.speed.get(key) or 0) >= 0.005 for each in compared.entrants)]
    names = words.short_names(compared)
    rows = [
        [Cell(names[each.name], is_figure=False)]
        + [Cell("–" if (found := each.speed.get(key)) is None else columns[key][1](found)) for key in known]
        for each in compared.entrants
    ]
    if known:
        yield Grid("What an answer costs", ["", *(columns[key][0] for key in known)], rows)


def leaderboard_tables(board: Leaderboard, names: Names, without: str | None = None) -> Iterator[Grid]:
    """Two runs stand side by side with their difference. More are ranked, a row for each."""
    for _, title, columns in sections(board, without):
        if len(board.runs) == 2:
            yield _side_by_side(board, title, columns, names)
        else:
            yield ranking(board, title, columns, names)


def sections(board: Leaderboard, without: str | None = None) -> Iterator[Section]:
    """Each probe's figures, and then each breakdown. A cue's channels stand in for their pooled figure."""
    channels = {each.figure: each.parts for each in board.breakdowns if each.key == CHANNEL}
    for probe in dict.fromkeys(figure.probe for figure in board.figures):
        own = [part for each in board.figures if each.probe == probe for part in channels.get(each, [each])]
        title = ", then ".join(each.title.lower() for each in classes_of(probe)).capitalize()
        columns = [
            (labels.metric_name(each), labels.level_names(each), each)
            for each in own
            if has_data(board, each)
        ]
        if columns:
            yield Section(probe, title if title.lower() == probe else f"{title} ({probe})", columns)
    for figure, key, parts in board.breakdowns:
        if key not in (CHANNEL, without) and any(has_data(board, part) for part in parts):
            label, name = (
                labels.label(figure),
                f"{figure.probe} {figure.metric} {labels.level_names(figure)} by {key}",
            )
            columns = [("", str(each.by[key]), each) for each in parts]
            yield Section(name, f"{label[0].upper()}{label[1:]}, by {key}", columns)


def has_data(board: Leaderboard, figure: Figure) -> bool:
    return any(row.n or row.counts["error"] for row in board.rows[figure].values())


def ranked(board: Leaderboard) -> list[str]:
    """By the first figure that has a better side."""
    first = next((each for each in board.figures if each.better and has_data(board, each)), None)
    if first is None:
        return board.runs
    values = {run: row.value for run, row in board.rows[first].items() if row.value is not None}
    return sorted(board.runs, key=lambda run: (run not in values, -(first.better or 1) * values.get(run, 0)))


def ranking(board: Leaderboard, title: str, columns: Sequence[Column], names: Names, note: str = "") -> Grid:
    runs = [run for run in ranked(board) if any(run in board.rows[figure] for *_, figure in columns)]
    rows = [
        [Cell(names[run], _unanswered(board, run, columns), is_figure=False)]
        + [cell(board.rows[figure].get(run)) for *_, figure in columns]
        for run in runs
    ]
    sizes = (sorted({row.n for row in board.rows[figure].values()}) or [0] for *_, figure in columns)
    spans = (f"{own[0]:,}" + f"–{own[-1]:,}" * (len(own) > 1) for own in sizes)
    rows.append([Cell("n", is_figure=False), *map(Cell, spans)])
    strong = {
        (runs.index(run), place)
        for place, (*_, figure) in enumerate(columns, 1)
        for run in leaders(board, figure)
    }
    note = " ".join(filter(None, (note, LEADS if strong else "")))
    groups, headings = ["", *(each[0] for each in columns)], ["", *(each[1] for each in columns)]
    if not any(headings):
        groups, headings = headings, groups
    return Grid(title, headings, rows, note, groups if any(groups) else (), strong)


def leaders(board: Leaderboard, figure: Figure) -> set[str]:
    decided = [each for each in board.of(figure) if each.winner and not figure.is_control]
    losers = {each.a if each.winner == each.b else each.b for each in decided}
    return {each.winner for each in decided if each.winner} - losers


def cell(row: MetricRow | None) -> Cell:
    return Cell(wording.figure(row), wording.short_interval(row)) if row else Cell("–")


def failure_table(compared: Compared) -> Iterator[Grid]:
    names = words.short_names(compared)
    for runs, own in groupby(compared.failures, key=lambda each: tuple(each.own)):
        found = list(own)
        counts: dict[str, list[Cell]] = {
            "Every run": [Cell(f"{len(each.shared):,}", f"by chance {each.expected:,.0f}") for each in found],
            **({"Several": [Cell(f"{each.several:,}") for each in found]} if len(runs) > 2 else {}),
            **{f"Only {names[run]}": [Cell(f"{len(each.own[run]):,}") for each in found] for run in runs},
            "Items": [Cell(f"{each.items:,}") for each in found],
        }
        yield Grid(
            "Items that fail, shared and own",
            ["", *(labels.label(each.figure) for each in found)],
            [[Cell(name, is_figure=False), *cells] for name, cells in counts.items()],
            "An item fails if most of its trials do. The JSON has the ids.",
            [""] * (1 + len(found)),
        )


def _side_by_side(board: Leaderboard, title: str, columns: Sequence[Column], names: Names) -> Grid:
    rows: list[list[Cell]] = []
    strong, shades, is_conditional = set(), {}, False
    for group, heading, figure in columns:
        own = [board.rows[figure].get(run) for run in board.runs]
        difference = next(iter(board.of(figure)), None)
        paired = difference.paired if difference else None
        values = [row.value for row in own if row and row.value is not None]
        is_other = (
            paired is not None and len(values) == 2 and abs(values[1] - values[0] - paired.effect) > 5e-4
        )
        is_conditional |= is_other
        label = f"{group} ({heading})" if group and heading else group or heading
        rows.append(
            [
                Cell(label, _unanswered_in_each(own), is_figure=False),
                *map(cell, own),
                *_difference_cells(difference),
            ]
        )
        if paired and is_other:  # so that a difference always stands beside the two figures that it is of
            both = [Cell(words.value(each, figure.scale)) for each in (paired.before, paired.after)]
            rows.append([Cell("  on the items eligible in both", is_figure=False), *both, *rows[-1][3:]])
            rows[-2][3:] = [Cell("")] * 3
        strong |= {(len(rows) - 1, 3)} if difference and difference.holds else set()
        if difference and words.direction(difference) == "worse":
            shades[len(rows) - 1, 3] = 0.7
    headings = ["", *(names[run] for run in board.runs), "Difference", "p", "n"]
    return Grid(
        title, headings, rows, _OWN_ITEMS if is_conditional else "", [""] * len(headings), strong, shades
    )


def _difference_cells(difference: Difference | None) -> list[Cell]:
    if not (difference and (paired := difference.paired)):
        return [Cell("–"), Cell("–"), Cell("0")]
    scale = difference.figure.scale
    return [
        Cell(words.signed(paired.effect, scale), words.span(paired, scale)),
        Cell("<0.001" if difference.p < 0.001 else f"{difference.p:.2g}"),
        Cell(f"{len(paired.sets):,}"),
    ]


def _unanswered_in_each(rows: Sequence[MetricRow | None]) -> str:
    """Such as "2 and 0 refused"."""
    counts = {status: [row.counts[status] if row else 0 for row in rows] for status in UNANSWERED}
    return ", ".join(f"{own[0]:,} and {own[1]:,} {status}" for status, own in counts.items() if any(own))


def _unanswered(board: Leaderboard, run: str, columns: Sequence[Column]) -> str:
    """Among the trials behind the row, each counted once."""
    counts: Counter[str] = Counter()
    for probe in dict.fromkeys(figure.probe for *_, figure in columns):
        if gauge := board.scales.gauges[probe].get(run):
            counts += gauge.statuses([figure for *_, figure in columns if figure.probe == probe])
    is_partial = any(each.name == run and not each.complete for each in board.scales.cohort.entrants)
    return ", ".join(filter(None, ("incomplete" * is_partial, wording.unanswered(counts))))
