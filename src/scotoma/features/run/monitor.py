"""Look at a run as it goes: what it has found, and which probes have nothing left to settle."""

import time
from collections.abc import Mapping, Sequence

from scotoma.core.trials import BASELINE
from scotoma.engine.job import Job
from scotoma.engine.scheduler import Standing
from scotoma.store.runs import RunRecord
from scotoma.store.workspace import Workspace

_FIRST_LOOK, _GROWTH = 48, 1.15  # trials, and how many times as many before the next look
_LEAST_SECONDS, _TIME_SHARE = 5.0, 0.03  # of a run that is only watched: between looks, and spent on them
_FEWEST_ITEMS = 30  # before anything counts as settled
_ENOUGH_ITEMS = 200  # for a probe that makes no claim, and to tell that a claim concerns few items
_FEW = 0.05  # of the items
_LEVEL = 0.025  # below the report's, so that a finding stays one as the other claims' evidence grows


class RunMonitor:
    """Every test here holds however often it is made."""

    def __init__(self, workspace: Workspace, job: Job) -> None:
        self._workspace, self._job = workspace, job
        self._due_trials: float = _FIRST_LOOK
        self._due_time = time.monotonic() + _LEAST_SECONDS

    def is_due(self, trials: int) -> bool:
        return trials >= self._due_trials and (self._job.adaptive or time.monotonic() >= self._due_time)

    def look(self, run: RunRecord, trials: int) -> Standing:
        from scotoma.probes.registry import classes_of
        from scotoma.results.findings import check_claims
        from scotoma.results.run_data import RunData

        started, job = time.monotonic(), self._job
        tables = RunData(self._workspace, run).tables
        checks = check_claims(tables, anytime=True, min_effects=job.min_effects or run.state.min_effects)
        asked = {name: int(table["item"].nunique()) for name, table in tables.items()}
        probe_of = {trial: name for name, table in tables.items() for trial in table.trial}
        needed = {name for name, count in asked.items() if count < _FEWEST_ITEMS}
        claimed = set()
        for check in checks:
            probes = {check.probe, *map(probe_of.__getitem__, check.trials_used)}
            claimed |= probes
            is_shown = check.p_uncorrected * len(checks) < _LEVEL
            if not (is_shown or check.is_ruled_out or self._is_out_of_reach(check.probe, check.n, asked)):
                needed |= probes
        needed |= {name for name in asked.keys() - claimed if asked[name] < _ENOUGH_ITEMS}
        needed |= {name for name in tables if any(probe.races for probe in classes_of(name))}
        self._due_trials = trials * _GROWTH
        self._due_time = time.monotonic() + max(_LEAST_SECONDS, (time.monotonic() - started) / _TIME_SHARE)
        shown = [check for check in checks if check.p_uncorrected * len(checks) < 2 * _LEVEL]
        findings = {check.question: check.text or "" for check in sorted(shown, key=lambda each: each.p)}
        return Standing(findings, asked.keys() - _with_parents(sorted(needed)))

    def _is_out_of_reach(self, probe: str, trials: int, asked: Mapping[str, int]) -> bool:
        """A claim about so few items stays open, such as one about the mistakes of a model that makes
        none.
        """
        if probe != BASELINE:
            return asked[probe] >= _ENOUGH_ITEMS and trials < _FEW * asked[probe]
        in_the_end = (trials + 1) * len(self._job.data.sample) / asked[probe]
        return asked[probe] >= _ENOUGH_ITEMS and in_the_end < _FEWEST_ITEMS


def _with_parents(probes: Sequence[str]) -> set[str]:
    chains = [name.split("+") for name in probes]
    return {"+".join(chain[:depth]) for chain in chains for depth in range(1, len(chain) + 1)}
