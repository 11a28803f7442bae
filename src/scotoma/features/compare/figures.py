"""A comparison's figures, at a paper's column widths."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure as Canvas
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from scotoma.core.text import printable, shorten
from scotoma.features.compare import labels, words
from scotoma.features.compare.leaderboard import Difference, Leaderboard
from scotoma.features.compare.metrics import Figure
from scotoma.features.compare.papers import role
from scotoma.features.compare.plotting import BLUE, GREY, saved, styled
from scotoma.features.compare.presets import AMVICC
from scotoma.features.compare.profile import Profile
from scotoma.features.compare.result import Compared
from scotoma.features.compare.tables import Column, Names, ranked, sections
from scotoma.metrics.base import Scale
from scotoma.results.failure_modes import METRICS
from scotoma.results.metrics import MetricRow

_WIDTH = 6.8  # inches: both columns of a page
_PANELS = 4  # in a row
_MOST_PANELS = 40
_MOST_ROWS = 60
_STYLE = {"font.size": 8, "axes.titlesize": 8, "axes.grid.axis": "x", "svg.hashsalt": "scotoma"}


def draw(compared: Compared) -> dict[str, bytes]:
    """Each figure's bytes, by its file name."""
    files: dict[str, bytes] = {}
    with styled(_STYLE):
        for title, canvas in canvases(compared):
            stem = name = re.sub(r"\W+", "-", title.lower()).strip("-")[:80]
            while f"{name}.svg" in files:
                name = f"{stem}-{len(files) // 2}"
            files |= {f"{name}.{kind}": saved(canvas, kind) for kind in ("svg", "pdf")}
    return files


def canvases(compared: Compared) -> Iterator[tuple[str, Canvas]]:
    names = words.short_names(compared, 26)
    for board in compared.boards if compared.table != AMVICC else ():
        for section in sections(board):
            if len(section.columns) <= _MOST_PANELS:
                yield section.name, _levels(board, section.title, section.columns, names)
        if len(board.runs) == 2:
            shown = (figure for section in sections(board) for *_, figure in section.columns)
            paired = [each for figure in dict.fromkeys(shown) for each in board.of(figure) if each.paired]
            for is_rate in (True, False):
                if own := [each for each in paired if _in_points(each.figure) == is_rate][:_MOST_ROWS]:
                    yield "differences" if is_rate else "score differences", _differences(own, names)
    is_wanted = compared.table == AMVICC or not compared.selectors
    if is_wanted and (profile := compared.profile) and 0 < len(profile.categories) <= _MOST_ROWS:
        for metric, threshold in zip(METRICS, profile.thresholds, strict=True):
            if profile.having(metric):
                yield f"profile {metric.replace('_', ' ')}", _heat_map(profile, metric, threshold, names)


def _levels(board: Leaderboard, title: str, columns: Sequence[Column], names: Names) -> Canvas:
    """A panel for each figure, and in it a row for each run."""
    runs = [run for run in ranked(board) if any(run in board.rows[figure] for *_, figure in columns)]
    down = math.ceil(len(columns) / _PANELS)
    across = math.ceil(len(columns) / down)
    canvas = Canvas(figsize=(min(_WIDTH, 1.3 + 2.1 * across), 0.3 + down * (0.65 + 0.2 * len(runs))))
    canvas.suptitle(_text(title, 90), x=0.005, ha="left", weight="bold", size=9)
    panels = canvas.subplots(down, across, sharey=True, squeeze=False)
    for axes in panels.flat[len(columns) :]:
        axes.set_visible(False)
    for axes, (group, heading, figure) in zip(panels.flat, columns, strict=False):
        unit = 100 if _in_points(figure) else 1
        for place, run in enumerate(runs):
            row: MetricRow | None = board.rows[figure].get(run)
            if row and row.value is not None and row.low is not None and row.high is not None:
                _whisker(
                    axes,
                    place,
                    unit * np.array([row.value, row.low, row.high]),
                    GREY if figure.is_control else BLUE,
                )
        axes.set_title("\n".join(_text(each, 26) for each in (group, heading) if each))
        axes.set_yticks(range(len(runs)), [_text(names[run], 26) for run in runs])
        axes.set_ylim(len(runs) - 0.4, -0.6)
        axes.tick_params(axis="y", length=0)
        if figure.scale is Scale.RATE:
            axes.set_xlim(-4, 104)
            axes.set_xticks([0, 25, 50, 75, 100], ["0", "", "50", "", "100%"])
        else:
            axes.axvline(0, color="#999999", lw=0.6)
            axes.xaxis.set_major_locator(MaxNLocator(3))
    return canvas


def _differences(differences: Sequence[Difference], names: Names) -> Canvas:
    first = differences[0]
    unit = 100 if _in_points(first.figure) else 1
    canvas = Canvas(figsize=(_WIDTH, 0.9 + 0.19 * len(differences)))
    axes = canvas.subplots()
    axes.axvline(0, color=GREY, lw=0.8)
    for place, each in enumerate(differences):
        assert each.paired is not None
        colour = BLUE if each.holds else GREY
        _whisker(axes, place, unit * np.array(each.paired.interval()), colour, is_filled=each.holds)
    axes.set_yticks(range(len(differences)), [_text(labels.label(each.figure), 55) for each in differences])
    axes.set_ylim(len(differences) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    measure = "Paired difference" + ", in points" * (unit > 1)
    axes.set_xlabel(f"{measure}, with its 95% interval\nFilled: significant after Holm's correction")
    canvas.suptitle(
        _text(f"{names[first.b]} minus {names[first.a]}", 90), x=0.005, ha="left", weight="bold", size=9
    )
    return canvas


def _heat_map(profile: Profile, metric: str, threshold: float, names: Names) -> Canvas:
    lines = profile.having(metric)
    cells = [[line.cells[metric].get(category) for category in profile.categories] for line in lines]
    values = np.array([[cell and cell.row.value for cell in row] for row in cells], dtype=float)
    labels = [_text(category, 28) for category in profile.categories]
    is_slanted = max(map(len, labels)) > 6
    height = 0.85 + 0.3 * len(lines) + is_slanted * 0.035 * max(map(len, labels))
    canvas = Canvas(figsize=(2.3 + 0.5 * max(4, len(labels)), height))
    axes = canvas.subplots()
    axes.pcolormesh(1 - values, cmap="Oranges", vmin=0, vmax=1.15, edgecolors="white", lw=1)
    for (down, across), value in np.ndenumerate(values):
        cell = cells[down][across]
        if cell is None or math.isnan(value):
            axes.text(across + 0.5, down + 0.5, "n/j" if cell else "–", ha="center", va="center", color=GREY)
            continue
        style: Any = {
            "weight": "bold" if cell.is_flagged else "normal",
            "color": "white" if value < 0.3 else "black",
        }
        axes.text(
            across + 0.5,
            down + 0.52,
            f"{100 * value:.0f}{'?' * (not cell.is_sure)}",
            ha="center",
            va="center",
            **style,
        )
        if cell.is_flagged:
            axes.add_patch(Rectangle((across + 0.05, down + 0.08), 0.9, 0.84, fill=False, lw=0.8))
    for place in range(1, len(lines)):
        if lines[place].prompt != lines[place - 1].prompt:
            axes.axhline(place, color=GREY, lw=0.8)
    slant: Any = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"} if is_slanted else {}
    axes.set_xticks(np.arange(len(labels)) + 0.5, labels, **slant)
    axes.set_yticks(
        np.arange(len(lines)) + 0.5,
        [_text(f"{shorten(names[line.run], 26)} {role(line)}", 45) for line in lines],
    )
    axes.set_ylim(len(lines), 0)
    axes.tick_params(length=0)
    axes.grid(False)
    axes.spines[:].set_visible(False)
    unjudged = "  n/j: not judged." * any(cell and not cell.row.n for row in cells for cell in row)
    canvas.supxlabel(
        f"Boxed: under {100 * threshold:g}%.  ?: the 95% interval crosses that.{unjudged}", size=7, color=GREY
    )
    title = f"{'Pairs' if metric == 'pair_accuracy' else 'Items'} right, in %"
    canvas.suptitle(title, x=0.005, ha="left", weight="bold", size=9)
    return canvas


def _whisker(axes: Any, place: int, estimate: Any, colour: str, is_filled: bool = True) -> None:
    axes.plot(estimate[1:], [place, place], color=colour, lw=1.2, solid_capstyle="butt")
    axes.plot(estimate[0], place, "o", ms=4, color=colour, mfc=colour if is_filled else "white")


def _in_points(figure: Figure) -> bool:
    return figure.scale in (Scale.RATE, Scale.GAP)


def _text(text: str, most: int) -> str:
    return printable(shorten(text, most))
