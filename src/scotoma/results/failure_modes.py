"""AMVICC's thresholds, under which a category counts as a failure mode."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from scotoma.results.metrics import MetricRow

METRICS = ("accuracy", "pair_accuracy")


class Thresholds(NamedTuple):
    accuracy: float = 0.8
    pair_accuracy: float = 0.7


@dataclass(frozen=True)
class Rated:
    row: MetricRow
    threshold: float

    @property
    def is_flagged(self) -> bool:
        return self.row.value is not None and self.row.value < self.threshold - 1e-12

    @property
    def is_sure(self) -> bool:
        """Its whole interval lies on one side of the threshold."""
        low, high = self.row.low, self.row.high
        return low is not None and high is not None and not low < self.threshold <= high

    def to_dict(self) -> dict[str, Any]:
        figures = {name: getattr(self.row, name) for name in ("value", "low", "high", "k", "n", "units")}
        return figures | {"counts": dict(self.row.counts), "flagged": self.is_flagged, "sure": self.is_sure}
