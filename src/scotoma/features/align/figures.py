"""The figures, drawn without pyplot so that a notebook's own state is left alone."""

import io
import math
import warnings
from collections.abc import Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from scotoma.core.text import printable, shorten
from scotoma.features.align.metrics import KINDS, Map
from scotoma.features.align.result import Group, Measured

# Okabe and Ito's colours. Each series also has its own dashes or marker, so that grey print will do.
_BLUE, _ORANGE, _GREEN, _GREY = "#0072B2", "#E69F00", "#009E73", "#666666"
_MARKS = {"notation": (_BLUE, "o"), "picture": (_ORANGE, "^"), "both": (_GREEN, "s")}
_STYLE: Any = {
    **{"font.size": 9, "axes.titlesize": 10, "axes.titlelocation": "left", "legend.frameon": False},
    **{"axes.spines.top": False, "axes.spines.right": False, "axes.edgecolor": "#999999"},
    **{"axes.grid": True, "axes.grid.axis": "y", "grid.color": "#EEEEEE", "axes.axisbelow": True},
    **{"text.parse_math": False, "pdf.fonttype": 42, "figure.constrained_layout.use": True},
}
_COLUMNS = 4
_MOST_PANELS = 40
_MOST_LINKS = 60


def draw(measured: Measured, model: str) -> dict[str, bytes]:
    """Each figure's bytes, by its file name."""
    files = {}
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # a category's name may be in any script
        figures = {"layers": _layers(measured, model), "tsne": _maps(measured, model)}
        if len(measured.categories) > 1:
            figures["categories"] = _categories(measured.categories, model)
        for name, figure in figures.items():
            for kind in ("png", "pdf"):
                buffer = io.BytesIO()
                figure.savefig(buffer, format=kind, dpi=170, facecolor="white")
                files[f"{name}.{kind}"] = buffer.getvalue()
    return files


def _layers(measured: Measured, model: str) -> Figure:
    rows = [(measured.overall, "notation"), *([(measured.control, "label")] if measured.control else [])]
    figure = _figure(f"Image and text by layer in {model}, with 95% intervals", 11, 0.4 + 3.1 * len(rows))
    top = min(1.02, 1.25 * max(layer.nearest.high for group, _ in rows for layer in group.figures.layers))
    for part, (group, text) in zip(figure.subfigures(len(rows), squeeze=False).flat, rows, strict=True):
        part.suptitle(f"{group.name}: {_standing(group)}", x=0.005, ha="left", size=10, weight="bold")
        cosine, gap, nearest = part.subplots(1, 3)
        _curve(cosine, group, "cosine", _BLUE, "-", f"its own {text}")
        _curve(cosine, group, "mismatched", _ORANGE, "--", f"another's {text}")
        cosine.set_title("Cosine with an image")
        _gap(gap, group)
        gap.set_title("Gap: own minus another's" + " (scales differ)" * (len(rows) > 1))
        _curve(nearest, group, "nearest", _BLUE, "-", None)
        nearest.axhline(group.figures.chance, color=_GREY, ls=":", label="chance")
        nearest.yaxis.set_major_formatter(PercentFormatter(1, decimals=0 if top > 0.1 else 1))
        nearest.set_ylim(0, top)
        nearest.set_title(f"Images nearest their own {text}")
        for axes in (cosine, nearest):
            axes.legend()
    return figure


def _categories(groups: Sequence[Group], model: str) -> Figure:
    shown = sorted(groups, key=lambda group: -group.figures.n)[:_MOST_PANELS]
    which = "category" if len(shown) == len(groups) else f"the {len(shown)} largest categories"
    columns, rows = min(_COLUMNS, len(shown)), math.ceil(len(shown) / _COLUMNS)
    title = f"The gap in cosine by {which} in {model}, with 95% intervals"
    figure = _figure(title, max(8.5, 2.75 * columns), 0.5 + 2.4 * rows)
    panels = list(figure.subplots(rows, columns, sharey=True, squeeze=False).flat)
    for axes, group in zip(panels, sorted(shown, key=lambda group: group.name), strict=False):
        _gap(axes, group)
        axes.set_title(f"{printable(shorten(group.name, 30))}\n{_standing(group)}", size=9)
    for axes in panels[::columns]:
        axes.set_ylabel("own minus another's")
    for axes in panels[len(shown) :]:
        axes.remove()
    return figure


def _maps(measured: Measured, model: str) -> Figure:
    maps = [("Items", measured.map)]
    if measured.natural_map:
        maps.append(("Natural images, with their labels as notation", measured.natural_map))
    figure = _figure(f"t-SNE of the final states in {model}", 3 + 3.8 * len(maps), 5.2)
    for axes, (name, chart) in zip(figure.subplots(1, len(maps), squeeze=False).flat, maps, strict=True):
        _scatter(axes, chart)
        axes.set_title(f"{name} (n = {len(chart.ids)})")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside right center")
    figure.supxlabel("t-SNE keeps neighbours, not distances or cluster sizes.", size=8, color=_GREY)
    return figure


def _scatter(axes: Any, chart: Map) -> None:
    for kind, places in zip(KINDS, chart.places.transpose(1, 2, 0), strict=True):
        colour, marker = _MARKS[kind]
        size = 34 if len(chart.ids) <= _MOST_LINKS else 16
        look = {"s": size, "c": colour, "edgecolors": "white", "lw": 0.4, "zorder": 3}
        if kind == "both":  # with a short text it lies on its image, which must show through
            look = {"s": 2.2 * size, "c": "none", "edgecolors": colour, "lw": 0.9, "zorder": 2}
        axes.scatter(*places, marker=marker, label=kind, **look)
    if len(chart.ids) <= _MOST_LINKS:
        lines = axes.plot(*chart.places[:, :2].transpose(2, 1, 0), color="#D5D5D5", lw=0.5, zorder=1)
        lines[0].set_label("one pair")
    axes.set(xticks=[], yticks=[])
    axes.set_aspect("equal", adjustable="datalim")
    axes.spines[:].set(visible=True, color="#CCCCCC")


def _gap(axes: Any, group: Group) -> None:
    _curve(axes, group, "gap", _BLUE, "-", None)
    axes.axhline(0, color=_GREY, ls=":")


def _curve(axes: Any, group: Group, measure: str, colour: str, dashes: str, label: str | None) -> None:
    value, low, high = np.array([getattr(layer, measure) for layer in group.figures.layers]).T
    last = len(value) - 1
    axes.fill_between(range(last + 1), low, high, color=colour, alpha=0.18, lw=0)
    axes.plot(value, dashes, color=colour, lw=1.6, label=label)
    steps = MaxNLocator(4, integer=True, steps=[1, 2, 5, 10]).tick_values(0, last)
    inner = [int(step) for step in steps if 0 < step < 0.85 * last]
    axes.set_xticks([0, *inner, last], ["input", *map(str, inner), "final"])
    axes.set(xlim=(0, last), xlabel="layer")


def _standing(group: Group) -> str:
    return f"n = {group.figures.n:,}, alignment {group.alignment}"


def _figure(title: str, width: float, height: float) -> Figure:
    figure = Figure((width, height))
    figure.suptitle(printable(title), x=0.005, ha="left", size=11)
    return figure
