"""Single trials, in enough detail to show a person."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import pandas as pd

from scotoma.core.items import Item
from scotoma.core.messages import Request
from scotoma.core.trials import Condition, GroundTruth
from scotoma.store.drawings import Drawing, load_drawings
from scotoma.store.runs import RunRecord
from scotoma.store.tables import exchange_table
from scotoma.store.trials import read_truth
from scotoma.store.workspace import Workspace


@dataclass(frozen=True)
class Reading:
    probe: str
    condition: Condition
    request: Request | None
    reply: str | None
    status: str
    choice: str | None
    correct: bool | None
    score: float | None
    drawing: Drawing | None = None
    truth: GroundTruth | None = None


@dataclass(frozen=True)
class Case:
    item: Item
    exchanges: tuple[Reading, ...]  # the trial's parent, if it has one, then the trial


def load_cases(
    workspace: Workspace,
    run: RunRecord,
    verdicts: pd.DataFrame,
    items: Mapping[str, Item],
    trials: Collection[str],
) -> dict[str, Case]:
    wanted = set(verdicts["item"][verdicts.trial.isin(trials)])
    rows = (
        verdicts[verdicts["item"].isin(wanted)]
        .set_index("trial")
        .join(exchange_table(workspace, run, wanted))
    )

    def exchange(trial: str) -> Reading:
        row = rows.loc[trial]
        correct = None if pd.isna(row.correct) else bool(row.correct)
        score = None if pd.isna(row.score) else float(row.score)
        condition = json.loads(row.condition)
        drawing = next(iter(load_drawings(workspace, run, trial)), None) if run.draws else None
        reading = (row.status, row.choice, correct, score)
        return Reading(row.probe, condition, row.request, row.reply, *reading, drawing, read_truth(row.truth))

    def lineage(trial: str) -> list[str]:
        return [
            each for each in (rows.parent[trial], trial) if each in rows.index
        ]  # an import may lack a parent

    return {trial: Case(items[rows["item"][trial]], tuple(map(exchange, lineage(trial)))) for trial in trials}
