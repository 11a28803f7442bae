"""How a probe's figures are to be shown. Every format for people follows these."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from scotoma.core.trials import Condition


@dataclass(frozen=True)
class Line:
    """A row of the metrics that belongs in a report's summary, under a label in plain words."""

    label: str
    metric: str
    by: Condition = field(default_factory=dict)
    is_control: bool = False
    is_detail: bool = False  # it qualifies the line above it
    probe: str | None = None  # the probe whose row it is, if that is another


UNREAD_LINE = Line("Unread rate", "unread_rate")  # every probe has it, beside its own lines


@dataclass(frozen=True)
class Pivot:
    """A table with a row for each level of `key`, shown if the run has its first column's metric.

    A column that has no figures is left out.
    """

    title: str
    key: str
    columns: tuple[Line, ...]
    sort_by: str | None = None  # a metric, whose highest value then comes first
    note: str = ""
    unless: tuple[str, ...] = ()  # metrics that make it needless


@dataclass(frozen=True)
class Curve:
    """A metric along a numeric key, in a panel for each level of another. At 0 stands the baseline."""

    label: str
    metric: str
    along: str
    panels: str
    mark: str | None = None  # a metric whose value is a place along the curve


@dataclass(frozen=True)
class Listing:
    """Things that a report names one by one, such as the items that only one mode gets right."""

    name: str  # its key in the JSON report, which has every row; formats for people show the first few
    title: str
    rows: Sequence[Mapping[str, str | int]]
    examples: Sequence[str] = ()  # a few trials, which the HTML report shows beside their parents
