"""The gate's rules, and what it concludes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from scotoma.core.errors import InputError
from scotoma.features.compare.changes import Changed
from scotoma.features.compare.leaderboard import Difference
from scotoma.features.compare.metrics import Figure
from scotoma.features.compare.paired import LEVEL, Paired
from scotoma.features.compare.requirements import Requirement
from scotoma.results.metrics import MetricRow
from scotoma.stats.significance import holm

TOLERANCE = 0.1


class Verdict(StrEnum):
    """From best to worst."""

    PASS = "pass"
    INCONCLUSIVE = "inconclusive"
    FAIL = "fail"


@dataclass(frozen=True)
class Rules:
    margin: float = 0
    tolerance: float = TOLERANCE
    requirements: Sequence[Requirement] = ()
    is_strict: bool = False
    max_changed: float | None = None  # the share of the baseline's answers that may change

    def __post_init__(self) -> None:
        for flag, value in (("--margin", self.margin), ("--tolerance", self.tolerance)):
            if not (math.isfinite(value) and 0 <= value < 1):
                raise InputError(f"{flag} takes a number from 0 to under 1, such as 0.02 for 2 points")
        if self.max_changed is not None and not 0 <= self.max_changed <= 1:
            raise InputError("--max-changed takes a share from 0 to 1, such as 0.05 or 5%")

    def to_rule_out(self, paired: Paired) -> float:
        """The least loss that the data must exclude for a pass."""
        return self.margin + self.tolerance * paired.reach


@dataclass(frozen=True)
class Check:
    """One reason for the verdict. It rests on a difference, a requirement, changes or the runs' state."""

    verdict: Verdict
    problem: str = ""
    figure: Figure | None = None
    difference: Difference | None = None
    p: float | None = None
    at_most: float | None = None  # the largest worsening that the data allow
    requirement: Requirement | None = None
    row: MetricRow | None = None
    changed: Changed | None = None

    @property
    def examples(self) -> Sequence[str]:
        """Items that turned for the worse."""
        if not (self.difference and (paired := self.difference.paired)):
            return ()
        better = self.difference.figure.better
        return self.difference.fell if (better or -paired.effect) > 0 else self.difference.rose

    def to_dict(self) -> dict[str, Any]:
        record: dict[str, Any] = {
            "verdict": self.verdict.value,
            **(self.figure.to_dict() if self.figure else {}),
        }
        if self.difference:
            known = self.difference.to_dict()
            record |= {name: known[name] for name in ("effect", "low", "high", "value_a", "value_b", "n")}
            record |= {"p": self.p, "worse_by_at_most": self.at_most, "examples": list(self.examples)}
        if self.requirement:
            record["require"] = f"{self.requirement.relation}{self.requirement.bound:g}"
            record["value"] = self.row and self.row.value
        if self.changed:
            known = self.changed.to_dict()
            record |= {"metric": "changed"} | {name: known[name] for name in ("probe", "value", "k", "n")}
        return record


@dataclass(frozen=True)
class Gate:
    old: str | None
    new: str
    rules: Rules
    checks: Sequence[Check]

    @property
    def verdict(self) -> Verdict:
        return max((check.verdict for check in self.checks), key=list(Verdict).index)

    @property
    def passed(self) -> bool:
        return self.verdict is Verdict.PASS or (
            self.verdict is Verdict.INCONCLUSIVE and not self.rules.is_strict
        )


class Ruling(NamedTuple):
    verdict: Verdict
    p: float  # one-sided, and corrected
    at_most: float | None  # how much worse it may be


def holm_on_moved(changes: Sequence[Paired | None], p_values: Sequence[float]) -> list[float]:
    """Holm's correction. A metric that no item moved, such as `unread_rate` at 0, does not count."""
    moved = [place for place, paired in enumerate(changes) if paired and paired.has_moved]
    adjusted = dict(zip(moved, holm([p_values[place] for place in moved]), strict=True))
    return [adjusted.get(place, 1.0) for place in range(len(changes))]


def judge(changes: Sequence[tuple[Paired | None, int | None]], rules: Rules) -> list[Ruling]:
    """For each difference, with its better side. One that has none is held to a change either way.

    To pass, every figure must, so the bounds need no correction.
    """
    signs = [(-better,) if better else (1, -1) for _, better in changes]
    p_values = [
        min(1.0, len(own) * min(paired.p_beyond(sign, rules.margin) for sign in own)) if paired else 1.0
        for (paired, _), own in zip(changes, signs, strict=True)
    ]
    rulings = []
    for (paired, _), own, p in zip(
        changes, signs, holm_on_moved([each for each, _ in changes], p_values), strict=True
    ):
        verdict, at_most = Verdict.INCONCLUSIVE, None
        if paired and (at_most := max(map(paired.at_most, own))) <= rules.to_rule_out(paired):
            verdict = Verdict.PASS
        rulings.append(Ruling(Verdict.FAIL if p < LEVEL else verdict, p, at_most))
    return rulings
