"""The gate's false alarms and power, and the coverage of a difference's interval, on simulated models."""

import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))  # the simulation is the tests' own

import numpy as np

from scotoma.features.compare.paired import Paired, Side, paired_difference
from scotoma.features.compare.verdicts import Rules, judge
from scotoma.stats.intervals import ratio
from tests.support.entrants import side

Trial = Callable[[np.random.Generator], list[Paired | None]]
NOMINAL, POWERFUL = 32, 85  # of seeds 0 to 399, and of seeds 0 to 99


def equal(items: int, cluster: int = 1, tries: tuple[int, int] = (1, 1), figures: int = 1) -> Trial:
    """Both are right about 70% of the time. A cluster is alike in difficulty, and in each model's luck."""

    def trial(draw: np.random.Generator) -> list[Paired | None]:
        def answers(ease: np.ndarray, count: int) -> Side:
            luck = draw.uniform(-0.3, 0.3, items // cluster).repeat(cluster) * (cluster > 1)
            return side(draw.random((items, count)) < (ease + luck)[:, None], cluster)

        eases = (draw.uniform(0.45, 0.95, items // cluster).repeat(cluster) for _ in range(figures))
        return [paired_difference(*(answers(ease, count) for count in tries)) for ease in eases]

    return trial


def turned(items: int, wrong: float, right: float) -> Trial:
    """Each item turns with those chances, of all items."""

    def trial(draw: np.random.Generator) -> list[Paired | None]:
        fate = draw.choice(4, items, p=[wrong, right, 0.75 - wrong, 0.25 - right])
        return [paired_difference(side(np.isin(fate, (0, 2))), side(np.isin(fate, (1, 2))))]

    return trial


def ratios(items: int, loss: float) -> Trial:
    """A figure that is no mean: hits over tries, with tries that differ by item and by model."""

    def trial(draw: np.random.Generator) -> list[Paired | None]:
        ease, sets, sides = draw.uniform(0.2, 0.6, items), np.arange(items), []
        for chance in (ease, ease - loss):
            tries = 1 + draw.poisson(8, items)
            sides.append(Side(sets, sets, np.stack([draw.binomial(tries, chance), tries], axis=1) * 1.0))
        return [paired_difference(*sides, ratio, is_rate=False)]

    return trial


def count(trial: Trial, seeds: int, truth: float, margin: float) -> tuple[Counter[str], int]:
    verdicts: Counter[str] = Counter()
    covered = 0
    for seed in range(seeds):
        changes = trial(np.random.default_rng(seed))
        found = {ruling.verdict for ruling in judge([(each, 1) for each in changes], Rules(margin))}
        verdicts[next(each for each in ("fail", "inconclusive", "pass") if each in found)] += 1
        _, low, high = changes[0].interval()
        covered += low <= truth <= high
    return verdicts, covered


CASES: list[tuple[str, Trial, float, float]] = [  # with the true change, and the margin
    ("equal, 500 items", equal(500), 0, 0),
    ("equal, 100 items", equal(100), 0, 0),
    ("equal, 500 items in clusters of 5", equal(500, 5), 0, 0),
    ("equal, 200 items, 1 try against 12", equal(200, tries=(1, 12)), 0, 0),
    ("equal, 200 items, 12 tries against 1", equal(200, tries=(12, 1)), 0, 0),
    ("equal, 500 items, 5 figures at once", equal(500, figures=5), 0, 0),
    ("equal, 100 items, a ratio of totals", ratios(100, 0), 0, 0),
    ("worse by just the margin of 0.05, 500 items", turned(500, 0.1, 0.05), -0.05, 0.05),
    ("15% turn wrong and 5% right, 500 items", turned(500, 0.15, 0.05), -0.1, 0),
    ("a ratio of totals falls by 0.1, 100 items", ratios(100, 0.1), -0.1, 0),
]


def main() -> int:
    missed = False
    for name, trial, truth, margin in CASES:
        is_null = -truth <= margin
        seeds = 400 if is_null else 100
        verdicts, covered = count(trial, seeds, truth, margin)
        is_met = verdicts["fail"] <= NOMINAL if is_null else verdicts["fail"] >= POWERFUL
        missed |= not is_met
        found = ", ".join(f"{verdicts[each]} {each}" for each in ("fail", "inconclusive", "pass"))
        print(f"{name}: of {seeds} runs {found}; {covered} intervals cover" + " MISSED" * (not is_met))
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
