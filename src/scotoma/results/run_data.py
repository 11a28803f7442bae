"""The one reader of a stored run's trials, for reports, comparisons, slices, repairs and the dashboard."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import pandas as pd

from scotoma.core.items import Item
from scotoma.core.messages import Status
from scotoma.probes.registry import classes_of
from scotoma.results.tables import Tables, TrialTable, mark_even_trials, probe_tables
from scotoma.store.runs import RunRecord, load_items
from scotoma.store.tables import verdict_table
from scotoma.store.workspace import Workspace
from scotoma.tasks.registry import TASKS


class RunData:
    """It reads on first use, so the workspace must stay open, and in one transaction for one unchanging
    view.
    """

    def __init__(self, workspace: Workspace, run: RunRecord) -> None:
        self.workspace, self.run = workspace, run
        self.facts: Mapping[str, Any] = {}  # what the tasks told when the tables were last built

    @cached_property
    def items(self) -> list[Item]:
        return load_items(self.workspace, self.run)

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        """A row for each trial, but for those that only explain others."""
        table = verdict_table(self.workspace, self.run)
        hidden = [name for name in table.probe.unique() if classes_of(name)[-1].is_diagnostic]
        return table[~table.probe.isin(hidden)].reset_index(drop=True) if hidden else table

    @cached_property
    def counts(self) -> dict[str, int]:
        found = self.verdicts.status.value_counts()
        return {status.value: int(found.get(status.value, 0)) for status in Status}

    @cached_property
    def tables(self) -> Tables:
        tables = self._build(self.verdicts, self.items)
        if self.run.state.adaptive:
            mark_even_trials(tables)
        return tables

    def tables_of(self, items: Sequence[Item]) -> Tables:
        """For some of the items, which may have been given other groupings."""
        own = self.verdicts[self.verdicts["item"].isin([item.id for item in items])]
        return self._build(own, items) if len(own) else {}

    def select(self, probe: str, **levels: str | int) -> TrialTable:
        trials = self.tables[probe]
        for key, level in levels.items():
            trials = trials[trials[key] == level]
        return trials

    def _build(self, verdicts: pd.DataFrame, items: Sequence[Item]) -> Tables:
        tables = probe_tables(verdicts, items)
        found = [task.add_columns(self.workspace, self.run, tables, items) for task in TASKS]
        self.facts = {name: fact for facts in found for name, fact in facts.items()}
        return tables
