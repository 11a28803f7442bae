"""Count false findings, and how often intervals cover, on simulated models with no fault but noise."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))  # the simulation is the tests' own

from scotoma.analysis.findings import check_claims
from scotoma.analysis.metrics import metric_rows
from tests.support.fakes import animal_items
from tests.support.simulation import noisy, simulate

SEEDS = 400
# Name, items, mean chance of a right answer, and how far an item's own chance may lie from that.
MODELS = (
    ("36 pairs, 2 options", animal_items(72, options=2, paired=True), 0.75, 0.25),
    ("100 items, 4 options", animal_items(100), 0.7, 0.3),
    ("60 items, 4 options", animal_items(60), 0.95, 0.0),
)


def true_rates(skill: float, spread: float) -> dict[tuple[str, str], float]:
    right_twice = skill**2 + spread**2 / 3
    return {
        ("baseline", "accuracy"): skill,
        ("baseline", "pair_accuracy"): right_twice,
        ("order", "accuracy"): skill,
        ("mislead", "misleading_rate"): 1 - right_twice / skill,
    }


def main() -> None:
    for name, items, skill, spread in MODELS:
        truth, alarms = true_rates(skill, spread), 0
        covered: dict[tuple[str, str], int] = {}
        for seed in range(SEEDS):
            tables = simulate(items, noisy(skill, spread, seed), seed)
            alarms += any(check.holds for check in check_claims(tables))
            for row in metric_rows(tables, {}, seed):
                key = (row.probe, row.metric)
                if key in truth and row.by in ({}, {"cue": "explicit"}):
                    covered[key] = covered.get(key, 0) + (row.low <= truth[key] <= row.high)
        print(f"{name}, {skill:.0%} ± {spread:.0%} right: a finding in {alarms} of {SEEDS} runs")
        for (probe, metric), count in covered.items():
            print(f"  {probe} {metric}: covered in {count / SEEDS:.1%}")


if __name__ == "__main__":
    main()
