"""Single trials, in enough detail to show a person."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from scotoma.core.items import LETTERS, Item
from scotoma.core.messages import Request
from scotoma.core.pictures import Picture
from scotoma.core.trials import Condition
from scotoma.probes.draw import DRAW
from scotoma.store.drawings import Drawing, load_drawings
from scotoma.store.runs import RunRecord
from scotoma.store.tables import exchange_table
from scotoma.store.workspace import Workspace

_MOST_PICTURES = 4


@dataclass(frozen=True)
class Exchange:
    probe: str
    condition: Condition
    request: Request | None
    reply: str | None
    status: str
    choice: str | None
    correct: bool | None
    score: float | None
    drawing: Drawing | None = None


@dataclass(frozen=True)
class Case:
    item: Item
    exchanges: tuple[Exchange, ...]  # the trial's parent, if it has one, then the trial

    @property
    def pictures(self) -> list[Picture]:
        """The item's own, then any changed copy that the model was shown."""
        shown = (picture for each in self.exchanges if each.request for picture in each.request.pictures)
        own = self.item.pictures[:_MOST_PICTURES]
        return [
            *own,
            *[each for each in dict.fromkeys(shown) if each not in self.item.pictures][:_MOST_PICTURES],
        ]

    def spell(self, answer: Any) -> str:
        """An answer as its option's text, since its letter depends on the order shown."""
        if isinstance(answer, Mapping):
            return json.dumps(dict(answer), ensure_ascii=False)
        if self.item.options and answer in tuple(LETTERS[: len(self.item.options)]):
            return self.item.options[LETTERS.index(answer)]
        return " / ".join(answer) if isinstance(answer, tuple) else str(answer)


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

    def exchange(trial: str) -> Exchange:
        row = rows.loc[trial]
        correct = None if pd.isna(row.correct) else bool(row.correct)
        score = None if pd.isna(row.score) else float(row.score)
        condition = json.loads(row.condition)
        drawing = next(iter(load_drawings(workspace, run, trial)), None) if row.probe == DRAW else None
        reading = (row.status, row.choice, correct, score)
        return Exchange(row.probe, condition, row.request, row.reply, *reading, drawing)

    def lineage(trial: str) -> list[str]:
        return [
            each for each in (rows.parent[trial], trial) if each in rows.index
        ]  # an import may lack a parent

    return {trial: Case(items[rows["item"][trial]], tuple(map(exchange, lineage(trial)))) for trial in trials}
