"""Profile the model and its repaired variants on the held-out items, as ordinary runs, and compare them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from scotoma.core.errors import StoppedError
from scotoma.core.items import Item
from scotoma.datasets import Dataset
from scotoma.features.compare.loader import read_entrant
from scotoma.features.compare.runs import ComparedRun
from scotoma.features.repair import verdict
from scotoma.features.repair.arms import REPAIR
from scotoma.features.repair.verdict import BEFORE, Row
from scotoma.features.run.api import run as profile
from scotoma.features.run.judge_models import require_judge
from scotoma.models import ModelSource
from scotoma.store.runs import get_run, save_run
from scotoma.store.workspace import open_workspace

HELD_OUT = "held-out items"


@dataclass(frozen=True)
class Paper:
    """One data set, and what is asked of it."""

    items: Sequence[Item]
    target_probes: Sequence[str]
    guard_probes: Sequence[str]


class Variant(NamedTuple):
    """The model before, after, or as a control."""

    kind: str
    name: str
    model: ModelSource
    options: Mapping[str, Any]


@dataclass(frozen=True)
class Evaluator:
    name: str  # the runs are NAME/before, NAME/repair and so on
    workspace: Path
    flags: Mapping[str, Any]  # further keywords of `run`

    def run_name(self, data: str, arm: str) -> str:
        return f"{self.name}/{arm}" if data == HELD_OUT else f"{self.name}-{data}/{arm}"

    def rehearse(self, papers: Mapping[str, Paper], variant: Variant) -> None:
        """What cannot be asked or graded is refused now, and not after the training."""
        for paper in papers.values():
            probes = [*paper.target_probes, *paper.guard_probes]
            require_judge(paper.items, self.flags["judge"])
            profile(
                list(paper.items),
                variant.model,
                probes,
                limit=1,
                dry_run=True,
                model_options=variant.options,
                **self.flags,
            )

    def rows(
        self, papers: Mapping[str, Paper], variants: Sequence[Variant], targets: Sequence[str]
    ) -> list[Row]:
        rows: list[Row] = []
        for data, paper in papers.items():
            names: dict[str, list[str]] = {}
            for variant in variants:
                names.setdefault(variant.kind, []).append(self.profile(data, paper, variant))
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

    def profile(self, data: str, paper: Paper, variant: Variant) -> str:
        """A control is compared on the target alone, so it is asked nothing else."""
        probes = [*paper.target_probes, *(paper.guard_probes if variant.kind in (BEFORE, REPAIR) else ())]
        name = self.run_name(data, variant.name)
        run = profile(
            Dataset(paper.items, source=data),
            variant.model,
            probes,
            name,
            workspace=self.workspace,
            model_options=variant.options,
            **self.flags,
        )
        if not run.complete:
            raise StoppedError(
                f"some requests failed, so there is no verdict; `scotoma report {name}` names the cause"
            )
        return name
