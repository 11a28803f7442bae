"""Profile the model and each of its adapters on the held-out items, as ordinary runs, and compare them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scotoma.core.errors import StoppedError
from scotoma.core.items import Item
from scotoma.features.compare.loader import read_entrant
from scotoma.features.compare.runs import ComparedRun
from scotoma.features.repair import verdict
from scotoma.features.repair.arms import REPAIR, Arm
from scotoma.features.repair.folder import Folder
from scotoma.features.repair.setup import HELD_OUT
from scotoma.features.repair.verdict import BEFORE, Row
from scotoma.features.run.api import run as profile
from scotoma.features.run.judge_models import require_judge
from scotoma.store.runs import get_run, save_run
from scotoma.store.workspace import open_workspace


@dataclass(frozen=True)
class Paper:
    """One data set, and what is asked of it."""

    items: Sequence[Item]
    target_probes: Sequence[str]
    guard_probes: Sequence[str]


@dataclass(frozen=True)
class Evaluator:
    name: str  # the runs are NAME/before, NAME/repair and so on
    workspace: Path
    model: str
    options: Mapping[str, Any]
    flags: Mapping[str, Any]  # further keywords of `run`
    folder: Folder

    def run_name(self, data: str, arm: str) -> str:
        return f"{self.name}/{arm}" if data == HELD_OUT else f"{self.name}-{data}/{arm}"

    def rehearse(self, papers: Mapping[str, Paper]) -> None:
        """What cannot be asked or graded is refused now, and not after the training."""
        for paper in papers.values():
            probes = [*paper.target_probes, *paper.guard_probes]
            require_judge(paper.items, self.flags["judge"])
            profile(
                list(paper.items),
                self.model,
                probes,
                limit=1,
                dry_run=True,
                model_options=self.options,
                **self.flags,
            )

    def rows(self, papers: Mapping[str, Paper], arms: Sequence[Arm], targets: Sequence[str]) -> list[Row]:
        rows: list[Row] = []
        for data, paper in papers.items():
            names = {BEFORE: [self._profile(data, paper, None)]}
            for arm in arms:
                names.setdefault(arm.kind, []).append(self._profile(data, paper, arm))
            with open_workspace(self.workspace) as workspace, workspace.transaction(write=False):
                entrants: dict[str, list[ComparedRun]] = {
                    kind: [read_entrant(workspace, get_run(workspace, name), name) for name in own]
                    for kind, own in names.items()
                }
                rows += verdict.measure(data, entrants, targets)
        return verdict.corrected(rows)

    def keep(self, record: Mapping[str, Any]) -> None:
        """With the tuned model's run, where the dashboard finds it."""
        with open_workspace(self.workspace) as workspace:
            tuned = get_run(workspace, self.run_name(HELD_OUT, REPAIR))
            tuned.state.repair = dict(record)
            save_run(workspace, tuned)

    def _profile(self, data: str, paper: Paper, arm: Arm | None) -> str:
        """A control is compared on the target alone, so it is asked nothing else."""
        probes = [*paper.target_probes, *(paper.guard_probes if not arm or arm.kind == REPAIR else ())]
        options = {**self.options, **({"adapter": str(self.folder.adapter(arm))} if arm else {})}
        name = self.run_name(data, arm.name if arm else BEFORE)
        run = profile(
            list(paper.items),
            self.model,
            probes,
            name,
            workspace=self.workspace,
            model_options=options,
            **self.flags,
        )
        if not run.complete:
            raise StoppedError(
                f"some requests failed, so there is no verdict; `scotoma report {name}` names the cause"
            )
        return name
