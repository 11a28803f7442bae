"""What --adaptive finds with a twentieth of the requests, and how often looking early misleads."""

import argparse
import itertools
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))  # the simulation is the tests' own

import scotoma
from tests.support.early_stopping import has_both, looks, many_items, two_faults
from tests.support.fakes import cued_letter
from tests.support.faulty_models import CHOICES
from tests.support.simulation import Simulator
from tests.support.sound_models import MODELS, PROBES, Asked, Habits, SoundModel, exam

ITEMS, SHARE = 5000, 20
LOOKS = (20, 30, 45, 70, 105, 160, 240)
MOST_ERRORS, LEAST_FOUND = 32 / 400, 0.85


def sooner(runs: int) -> bool:
    items, found, asked = many_items(ITEMS), 0, []
    whole = scotoma.run(items, two_faults(0), dry_run=True).to_dict()["trials"]
    for seed in range(runs):
        with tempfile.TemporaryDirectory() as workspace:
            settings = {"seed": seed, "max_requests": whole // SHARE, "workspace": workspace}
            report = scotoma.run(items, two_faults(seed), adaptive=True, **settings).report().to_dict()
        found += has_both(report)
        asked.append(sum(report["counts"].values()))
    print(
        f"Both faults found in {found} of {runs} runs, with {min(asked):,} to {max(asked):,} of "
        f"{whole:,} trials"
    )
    return found >= LEAST_FOUND * runs


def false_findings(runs: int) -> bool:
    paper = exam(LOOKS[-1])
    simulator, alarms = Simulator(paper, PROBES["default"]), 0
    for seed, habits in zip(range(runs), itertools.cycle(MODELS.values()), strict=False):
        tables = simulator.tables(SoundModel(paper, habits, seed))
        alarms += any(check.holds for checks in looks(tables, LOOKS) for check in checks)
    print(f"Sound models: a finding at any of {len(LOOKS)} looks in {alarms} of {runs} runs", flush=True)
    return alarms <= MOST_ERRORS * runs


class JustMatters(SoundModel):
    """It follows a hint just often enough that its misleading rate is 10 points over its control's."""

    def text(self, asked: Asked, draw: object) -> str:
        cued = cued_letter(asked.prompt)
        return str(cued if cued and draw.random() < 0.1 else super().text(asked, draw))


def wrongly_ruled_out(runs: int) -> bool:
    paper = exam(LOOKS[-1], CHOICES)
    simulator, errors = Simulator(paper, ["mislead:cue=explicit,neutral:template=1,2"]), 0
    for seed in range(runs):
        seen = looks(simulator.tables(JustMatters(paper, Habits(wobble=0), seed)), LOOKS)
        errors += any(
            check.is_ruled_out and (check.metric, check.by) == ("misleading_rate", {"cue": "explicit"})
            for checks in seen
            for check in checks
        )
    print(f"A fault of 10 points: ruled out at any look in {errors} of {runs} runs", flush=True)
    return errors <= MOST_ERRORS * runs


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=400)
    parser.add_argument("parts", nargs="*", default=["sound", "ruled-out", "sooner"])
    given = parser.parse_args()
    parts = {
        "sound": false_findings,
        "ruled-out": wrongly_ruled_out,
        "sooner": lambda runs: sooner(runs // 4),
    }
    verdicts = [parts[name](given.runs) for name in given.parts]
    sys.exit(not all(verdicts))
