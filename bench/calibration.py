"""Count false findings, and how often intervals cover, on simulated models, and planted faults found."""

import argparse
import itertools
import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))  # the simulation is the tests' own

from scotoma.results.findings import check_claims
from scotoma.results.metrics import metric_rows
from tests.support.fakes import animal_items
from tests.support.faulty_models import FAULTS
from tests.support.simulation import Simulator, noisy, simulate
from tests.support.sound_models import MODELS as SOUND
from tests.support.sound_models import PROBES, Habits, SoundModel, exam

MOST_ALARMS = 32 / 400  # a true rate of 5% seldom gives more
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


def sound_models(runs: int) -> bool:
    """The models take turns in each probe's runs, on items of every answer type in uneven categories."""
    paper, within = exam(100), True
    for name, probes in PROBES.items():
        simulator, alarms = Simulator(paper, probes), Counter[str]()
        for seed, model in zip(range(runs), itertools.cycle(SOUND), strict=False):
            checks = check_claims(simulator.tables(SoundModel(paper, SOUND[model], seed)))
            alarms[model] += any(check.holds for check in checks)
        within &= alarms.total() <= MOST_ALARMS * runs
        print(f"{name}: a finding in {alarms.total()} of {runs} runs {dict(+alarms)}", flush=True)
    return within


def planted_faults(runs: int) -> None:
    for name, fault in FAULTS.items():
        paper = exam(100, fault.categories)
        simulator = Simulator(paper, PROBES[fault.probes])
        found = sum(
            any(
                check.holds and (check.probe, check.metric) == fault.finding for check in check_claims(tables)
            )
            for tables in (simulator.tables(fault.model(paper, Habits(), seed)) for seed in range(runs))
        )
        print(f"{name}: found in {found} of {runs} runs", flush=True)


def coverage(runs: int) -> None:
    for name, items, skill, spread in MODELS:
        truth, alarms = true_rates(skill, spread), 0
        covered: dict[tuple[str, str], int] = {}
        for seed in range(runs):
            tables = simulate(items, noisy(skill, spread, seed), seed)
            alarms += any(check.holds for check in check_claims(tables))
            for row in metric_rows(tables, {}, seed):
                key = (row.probe, row.metric)
                if key in truth and row.by in ({}, {"cue": "explicit"}):
                    covered[key] = covered.get(key, 0) + (row.low <= truth[key] <= row.high)
        print(f"{name}, {skill:.0%} ± {spread:.0%} right: a finding in {alarms} of {runs} runs")
        for (probe, metric), count in covered.items():
            print(f"  {probe} {metric}: covered in {count / runs:.1%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["sound", "planted", "coverage"])
    parser.add_argument("--runs", type=int, default=400)
    given = parser.parse_args()
    is_within = "sound" not in given.parts or sound_models(given.runs)
    if "planted" in given.parts:
        planted_faults(given.runs // 4)
    if "coverage" in given.parts:
        coverage(given.runs)
    sys.exit(not is_within)
