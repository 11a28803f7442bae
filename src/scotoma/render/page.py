"""A page, in no format yet. Every format for people shows the same blocks, as far as it can."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal, NamedTuple

from scotoma.core.pictures import Picture
from scotoma.metrics.base import Scale
from scotoma.results.metrics import MetricRow

Tone = Literal["right", "wrong", ""]


class Point(NamedTuple):
    mark: str  # a number, a verdict, or nothing
    text: str
    detail: str = ""
    example: str = ""
    command: str = ""  # the next one to type
    anchor: str = ""  # of the block that shows more


class Points(NamedTuple):
    title: str
    points: Sequence[Point]
    closing: str = ""


class Cell(NamedTuple):
    text: str
    under: str = ""  # its interval, or for a row's label the replies that gave no answer
    is_figure: bool = True


@dataclass(frozen=True)
class Grid:
    title: str
    headings: list[str]
    rows: list[list[Cell]]
    note: str = ""
    groups: Sequence[str] = ()  # headings over the headings, one for each column
    strong: Collection[tuple[int, int]] = ()  # by row and column
    shades: Mapping[tuple[int, int], float] = field(default_factory=dict)  # how harmful, from 0 to 1

    def group(self, column: int) -> str:
        return self.groups[column] if self.groups else ""

    def spans(self, columns: Iterable[int]) -> list[tuple[str, list[int]]]:
        """Each group, with those of the columns that stand under it."""
        return [(group, list(own)) for group, own in groupby(columns, self.group)]


@dataclass(frozen=True)
class Entry:
    label: str
    row: MetricRow
    is_detail: bool = False  # it qualifies the entry above it
    is_control: bool = False
    chance: float | None = None

    @property
    def has_bar(self) -> bool:
        """Whether it lies on the charts' scale, from 0 to 1."""
        return self.row.value is not None and self.row.scale in (Scale.RATE, Scale.SCORE)

    @property
    def caption(self) -> str:
        return self.label if self.chance is None else f"{self.label} (chance {self.chance:.0%})"


@dataclass(frozen=True)
class Section:
    title: str
    entries: list[Entry]


class Bars(NamedTuple):
    """Metrics with their intervals, on one scale."""

    title: str
    sections: Sequence[Section]
    note: str = ""


class CurvePoint(NamedTuple):
    step: int
    x: float
    y: float
    y_low: float
    y_high: float
    text: str


@dataclass(frozen=True)
class Panel:
    name: str
    points: list[CurvePoint]
    mark: CurvePoint | None  # such as the breaking point
    clean_y: float | None


@dataclass(frozen=True)
class Curves:
    """Places are percentages of a panel's plot."""

    label: str
    along: str
    steps: list[tuple[int, float]]  # each with its x
    ticks: list[tuple[str, float]]  # each with its y
    panels: list[Panel]

    @property
    def title(self) -> str:
        return f"{self.label}, by {self.along}"


class Mark(NamedTuple):
    box: Sequence[float]  # in shares of the image's width and height; a point has no area
    label: str
    tone: Tone = ""


class Shot(NamedTuple):
    picture: Picture
    caption: str = ""
    marks: Sequence[Mark] = ()


class Exchange(NamedTuple):
    title: str
    prompt: Sequence[tuple[str, bool]] = ()  # each line, with whether it is new
    reply: str | None = None
    tags: Sequence[tuple[str, Tone]] = ()


class Card(NamedTuple):
    """One item, with its images and replies."""

    label: str
    truth: str = ""
    shots: Sequence[Shot] = ()
    exchanges: Sequence[Exchange] = ()
    remark: str = ""
    fields: Grid | None = None
    group: str = ""  # that a reader can filter by


class Cards(NamedTuple):
    title: str
    cards: Sequence[Card]
    note: str = ""
    anchor: str = ""
    is_wide: bool = False


class Fold(NamedTuple):
    """Detail that only HTML has room for."""

    title: str
    blocks: Sequence[Block]
    is_open: bool = False


Block = Points | Grid | Bars | Curves | Cards | Fold


class Page(NamedTuple):
    title: str
    subtitle: str
    blocks: Sequence[Block]
    notes: Sequence[str] = ()
    method: str = ""
    tables_only: bool = False  # for a paper: in LaTeX, all else is a comment
    alerts: Sequence[str] = ()  # what must be read before any result
    lead: Sequence[str] = ()  # the result in a sentence or two
    status: str = ""  # such as "incomplete"
