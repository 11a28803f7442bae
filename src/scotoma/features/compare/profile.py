"""The cross-modal profile: models by categories, and whose failure each weak category is.

Understanding and drawing runs share no trials, so each is measured on its own items and joined by category.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import product
from typing import Any

from scotoma.core.trials import BASELINE
from scotoma.features.compare.metrics import Figure, in_order
from scotoma.features.compare.runs import DRAWING, SEEING, ComparedRun
from scotoma.probes.draw import DRAW
from scotoma.results.failure_modes import METRICS, Rated, Thresholds


class Kind(StrEnum):
    SHARED = "shared"
    DIRECTION = "direction"
    MODEL = "model"
    NONE = "none"


@dataclass(frozen=True)
class Line:
    run: str
    direction: str
    prompt: str | None  # of a drawing run
    cells: Mapping[str, Mapping[str, Rated]]  # by metric, then by category

    def judged(self, category: str) -> list[Rated]:
        return [own[category] for own in self.cells.values() if category in own and own[category].row.n]

    def to_dict(self) -> dict[str, Any]:
        return {"run": self.run, "direction": self.direction, "prompt": self.prompt} | {
            metric: {category: cell.to_dict() for category, cell in self.cells.get(metric, {}).items()}
            for metric in METRICS
        }


@dataclass(frozen=True)
class Mode:
    """One category's standing across the runs."""

    category: str
    kind: Kind
    directions: Sequence[str]  # those in which most runs fail
    runs: Sequence[str]  # those that fail
    doubt: str | None  # why the data cannot tell, if they cannot

    def to_dict(self) -> dict[str, Any]:
        return {
            **{"category": self.category, "class": self.kind.value, "directions": list(self.directions)},
            **{"runs": list(self.runs), "sure": self.doubt is None, "doubt": self.doubt},
        }


@dataclass(frozen=True)
class Profile:
    thresholds: Thresholds
    categories: Sequence[str]
    lines: Sequence[Line]
    modes: Sequence[Mode]

    def having(self, metric: str) -> list[Line]:
        """The lines that have the metric, unless none has a grade for it."""
        lines = [line for line in self.lines if metric in line.cells]
        return lines if any(cell.row.n for line in lines for cell in line.cells[metric].values()) else []

    def to_dict(self) -> dict[str, Any]:
        return {
            "thresholds": self.thresholds._asdict(),
            "categories": list(self.categories),
            "rows": [line.to_dict() for line in self.lines],
            "modes": [mode.to_dict() for mode in self.modes],
        }


def profile(entrants: Sequence[ComparedRun], thresholds: Thresholds) -> Profile | None:
    """None if no run has accuracy by category."""
    spellings: dict[str, str] = {}
    lines = [line for each in entrants for line in _lines(each, thresholds, spellings)]
    lines.sort(key=lambda line: line.prompt or "")
    categories = [str(each) for each in in_order(list(spellings.values()))]
    if not any(line.judged(category) for line in lines for category in categories):
        return None
    # An implicit prompt leaves the tested attribute out, so the explicit one speaks for its run.
    explicit = {line.run for line in lines if line.prompt == "explicit"}
    main = [line for line in lines if line.prompt == "explicit" or line.run not in explicit]
    return Profile(thresholds, categories, lines, [_mode(category, main) for category in categories])


def _lines(entrant: ComparedRun, thresholds: Thresholds, spellings: dict[str, str]) -> list[Line]:
    probe = DRAW if entrant.direction == DRAWING else BASELINE
    if not (gauge := entrant.gauges.get(probe)):
        return []
    lines = []
    for prompt in gauge.levels(["prompt"] if probe == DRAW else [], gauge.at({})):
        cells: dict[str, dict[str, Rated]] = {}
        for by, metric in product(gauge.levels(["category"], gauge.at(prompt)), METRICS):
            if row := gauge.row(Figure(probe, metric, tuple((prompt | by).items()))):
                name = str(by["category"])
                drawn = gauge.trials[gauge.at(prompt | by)]
                if name in entrant.unjudged and drawn.correct[drawn.parent.isna()].isna().any():
                    # The few that people graded may have been chosen, and cannot speak for the rest.
                    row = replace(row, value=None, low=None, high=None, k=0, n=0, units=0)
                category = spellings.setdefault(name.strip().casefold(), name)
                own = cells.setdefault(metric, {})
                if category in own:  # the run itself tells the two spellings apart
                    category = spellings.setdefault(f"={name}", name)
                own[category] = Rated(row, getattr(thresholds, metric))
        if cells:
            lines.append(
                Line(entrant.name, entrant.direction, str(prompt["prompt"]) if prompt else None, cells)
            )
    return lines


def _mode(category: str, lines: Sequence[Line]) -> Mode:
    """The class is sure if it stands whichever way the cells in doubt fall."""
    judged = [(line, cells) for line in lines if (cells := line.judged(category))]
    present = [each for each in (SEEING, DRAWING) if any(line.direction == each for line in lines)]
    sizes = {each: sum(line.direction == each for line, _ in judged) for each in present}

    def classed(failing: Sequence[Line]) -> tuple[Kind, list[str]]:
        most = [each for each in present if 2 * sum(line.direction == each for line in failing) > sizes[each]]
        if most and len(judged) > 1:
            return Kind.SHARED if most == present else Kind.DIRECTION, most
        return Kind.MODEL if failing else Kind.NONE, []

    failing = [line for line, cells in judged if any(cell.is_flagged for cell in cells)]
    surely = [line for line, cells in judged if any(cell.is_flagged and cell.is_sure for cell in cells)]
    perhaps = [line for line, cells in judged if any(cell.is_flagged or not cell.is_sure for cell in cells)]
    kind, directions = classed(failing)
    doubt = None
    if unjudged := [each for each in present if not sizes[each]]:
        doubt = f"no {' or '.join(unjudged)} run is graded on it"
    elif classed(surely) != classed(perhaps):
        smallest = min((cell.row for _, cells in judged for cell in cells), key=lambda row: row.n)
        what = "pair" if smallest.metric == "pair_accuracy" else "item"
        doubt = f"with {smallest.n:,} {what}{'s' * (smallest.n != 1)}, intervals cross the threshold"
    elif kind is Kind.DIRECTION and sizes[directions[0]] == 1:
        doubt = f"with one {directions[0]} run, it may be that model's own"
    elif failing and len(judged) == 1:
        doubt = "no other run is graded on it"
    return Mode(category, kind, directions, [line.run for line in failing], doubt)
