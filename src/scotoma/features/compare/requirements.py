"""What `--require` asks of a run, whatever an older one did."""

import operator
import re
from dataclasses import dataclass

from scotoma.core.errors import InputError
from scotoma.features.compare.metrics import Figure
from scotoma.metrics.base import Scale
from scotoma.results.metrics import MetricRow

_RELATIONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_FORM = re.compile(r"([^<>]+)(>=|<=|>|<)\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:e-?\d{1,2})?)\s*(%?)\s*")
_DIGITS = 12  # so that 27 of 30 is at least 90%


def is_mostly_unread(figure: Figure, row: MetricRow) -> bool:
    """A model that stops answering is seldom misled, and that must meet no requirement."""
    return figure.is_of_read_replies and sum(row.counts.values()) > row.n


@dataclass(frozen=True)
class Requirement:
    metric: str  # as it was typed
    relation: str
    bound: float

    @classmethod
    def parse(cls, text: str) -> "Requirement":
        if not (match := _FORM.fullmatch(text)):
            raise InputError(
                f"--require: \"{text}\" should have the form 'baseline.accuracy>=0.9', with >=, <=, > or <, "
                "and in quotes so that the shell leaves it whole"
            )
        bound = float(match[3]) / (100 if match[4] else 1)
        return cls(match[1].strip(), match[2], bound)

    def is_met(self, figure: Figure, row: MetricRow | None) -> bool:
        """By the figure itself, and not by its interval. One that is missing meets nothing."""
        if figure.scale is not Scale.CIDER and abs(self.bound) > 1:
            raise InputError(
                f"--require: {figure.name} is at most 1; write {self.bound / 100:g} or {self.bound:g}%"
            )
        if row is None or row.value is None or is_mostly_unread(figure, row):
            return False
        return bool(_RELATIONS[self.relation](round(row.value, _DIGITS), round(self.bound, _DIGITS)))
