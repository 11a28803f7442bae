"""An adaptive run's tally of the harm that each arm has done: the fall in score from a trial's parent."""

from collections.abc import Mapping

import numpy as np

from scotoma.core.trials import Verdict
from scotoma.engine.plan import Step
from scotoma.stats.bandit import Standing, open_arms, standing
from scotoma.stats.clusters import Floats

_HARMLESS_SHARE = 0.04  # of the parents' mean score


class Bandit:
    def __init__(self, top: int, groups: int) -> None:
        self._top = top
        self._groups = groups
        # By arm: the harm, the count and the parents' scores, each summed for each group of items.
        self._totals: dict[str, Floats] = {}

    def observe(self, step: Step, verdict: Verdict | None, parent: Verdict | None) -> None:
        if step.arm is None:
            return
        if step.arm not in self._totals:
            self._totals[step.arm] = np.zeros((3, self._groups))
        score, before = (each.score if each else None for each in (verdict, parent))
        if "+" not in step.probe and score is not None and before is not None:
            self._totals[step.arm][:, step.rank] += (before - score, 1, before)

    def closed(self, lacking: Mapping[str, int]) -> set[str]:
        if not self._totals:
            return set()
        is_open = open_arms(self._standing(), np.array([not lacking[arm] for arm in self._totals]))
        return {arm for arm, wanted in zip(self._totals, is_open, strict=True) if not wanted}

    def outcome(self) -> dict[str, list[str]] | None:
        """The most harmful arms and those whose place is in doubt. None if it is too early to say."""
        if not self._totals or (now := self._standing()).young.any():
            return None
        arms, worst_first = list(self._totals), np.argsort(-now.means, kind="stable")
        return {
            "top": [arms[place] for place in worst_first[: self._top] if now.means[place] > 0],
            "in_doubt": [arms[place] for place in worst_first if now.clearance[place] < now.strict_bar],
        }

    def _standing(self) -> Standing:
        sums, counts, scores = np.stack(list(self._totals.values()), axis=1)
        return standing(sums, counts, self._top, _HARMLESS_SHARE * scores.sum() / max(1, counts.sum()))
