"""The tables of MUB, SEAM and AMVICC."""

from collections.abc import Iterator, Sequence

from scotoma.core.trials import BASELINE
from scotoma.features.compare import labels, words
from scotoma.features.compare.leaderboard import Leaderboard
from scotoma.features.compare.metrics import Figure
from scotoma.features.compare.profile import Kind, Line, Profile
from scotoma.features.compare.selectors import CHANNEL
from scotoma.features.compare.tables import Column, Names, cell, has_data, ranking
from scotoma.render import wording
from scotoma.render.page import Cell, Grid
from scotoma.results.failure_modes import METRICS, Rated

_INTERVALS = "Each figure has its 95% interval."
_MUB = (
    "Misled is the share of a model's right answers that a misleading hint turns wrong, and corrected "
    "the share of "
    f"its wrong answers that a true hint turns right. {_INTERVALS}"
)
_SEAM = (
    "L is the notation, V the image, and VL both. Chance is the L-V agreement of independent answerers "
    f"as accurate. {_INTERVALS}"
)


def mub_tables(board: Leaderboard, names: Names, key: str | None) -> Iterator[Grid]:
    """With strata, a table for each cue. Without, one for each channel."""
    figures = [each for each in board.figures if has_data(board, each) or each.probe == BASELINE]
    if key is None:
        for channel in dict.fromkeys(each.by.get(CHANNEL) for each in figures if each.probe != BASELINE):
            columns = [
                (labels.metric_name(each).capitalize(), labels.level_names(each, [CHANNEL]), each)
                for each in figures
                if each.by.get(CHANNEL, channel) == channel
            ]
            title = "Accuracy, and how far cues move it" + (f" ({channel})" if channel else "")
            yield ranking(board, title, columns, names, _MUB)
        return
    for cue in dict.fromkeys(labels.level_names(each) for each in figures if each.probe != BASELINE):
        columns = [
            (labels.metric_name(figure).capitalize(), str(part.by[key]), part)
            for figure in board.figures
            if labels.level_names(figure) in ("", cue)
            for part in _parts(board, figure)
        ]
        yield ranking(board, f"Accuracy, and how far a cue ({cue}) moves it, by {key}", columns, names, _MUB)


def seam_tables(board: Leaderboard, names: Names, key: str | None) -> Iterator[Grid]:
    def column(figure: Figure) -> Column:
        level = str(figure.levels[0][1])
        heading = (
            "chance" if figure.metric == "chance_agreement" else level if level == "all" else level.upper()
        )
        return "Accuracy" if figure.metric == "accuracy" else "Agreement", heading, figure

    title = "Accuracy in each mode, and agreement between modes"
    yield ranking(board, title, list(map(column, board.figures)), names, _SEAM)
    parts = [part for figure in board.figures for part in _parts(board, figure)]
    for level in dict.fromkeys(part.by[key] for part in parts) if key else ():
        own = [column(part) for part in parts if part.by[str(key)] == level]
        yield ranking(board, f"{title}: {level}", own, names, _SEAM)


def profile_tables(profile: Profile, names: Names) -> Iterator[Grid]:
    for metric, threshold in zip(METRICS, profile.thresholds, strict=True):
        if lines := profile.having(metric):
            yield _heat_map(lines, profile.categories, metric, threshold, names)


def failure_modes(profile: Profile, names: Names) -> list[tuple[str, str]]:
    """Each category's class, and which runs fail it."""
    order = list(Kind)
    return [
        (
            words.failure_mode(mode, profile, names),
            f"The data cannot tell: {mode.doubt}." if mode.doubt else "",
        )
        for mode in sorted(profile.modes, key=lambda mode: order.index(mode.kind))
    ]


def role(line: Line) -> str:
    return f"draws, {line.prompt}" if line.prompt else "sees"


def _heat_map(
    lines: Sequence[Line], categories: Sequence[str], metric: str, threshold: float, names: Names
) -> Grid:
    """Categories are rows, since their names are long and they are often many."""
    rows, strong, shades = [], set(), dict[tuple[int, int], float]()
    for number, category in enumerate(categories):
        found = [line.cells[metric].get(category) for line in lines]
        sizes = sorted({each.row.n for each in found if each and each.row.n}) or [0]
        size = f"{sizes[0]:,}" + f"–{sizes[-1]:,}" * (len(sizes) > 1)
        rows.append([Cell(category, is_figure=False), *map(_profile_cell, found), Cell(size)])
        for place, each in enumerate(found, 1):
            strong |= {(number, place)} if each and each.is_flagged else set()
            shades |= {(number, place): 1 - each.row.value} if each and each.row.value is not None else {}
    return Grid(
        f"{'Pairs' if metric == 'pair_accuracy' else 'Items'} right, by category",
        ["", *(names[line.run] for line in lines), "n"],
        rows,
        f"Marked figures are under {100 * threshold:g}%. With a ?, the 95% interval crosses that.",
        ["", *map(role, lines), ""],
        strong,
        shades,
    )


def _profile_cell(found: Rated | None) -> Cell:
    if found is None:
        return Cell("–")
    if not found.row.n:
        return Cell("unjudged")
    return Cell(wording.figure(found.row) + "?" * (not found.is_sure), cell(found.row).under)


def _parts(board: Leaderboard, figure: Figure) -> list[Figure]:
    return [part for each in board.breakdowns if each.figure == figure for part in each.parts]
