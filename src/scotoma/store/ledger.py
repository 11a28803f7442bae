"""Where a model notes its batch jobs, so that they outlive the process."""

import json
from collections.abc import Iterator, MutableMapping
from typing import Any

from scotoma.store.runs import RunRecord
from scotoma.store.workspace import Workspace

_OWN = "FROM ledger WHERE run = ? AND model_key = ?"


class StoredLedger(MutableMapping[str, Any]):
    def __init__(self, workspace: Workspace, run: RunRecord, model_key: str) -> None:
        self._execute = workspace.connection.execute
        self._owner = (run.id, model_key)

    def __getitem__(self, name: str) -> Any:
        row = self._execute(f"SELECT value {_OWN} AND name = ?", (*self._owner, name)).fetchone()
        if row is None:
            raise KeyError(name)
        return json.loads(row[0])

    def __setitem__(self, name: str, value: Any) -> None:
        self._execute(
            "INSERT OR REPLACE INTO ledger VALUES (?,?,?,?)", (*self._owner, name, json.dumps(value))
        )

    def __delitem__(self, name: str) -> None:
        if not self._execute(f"DELETE {_OWN} AND name = ?", (*self._owner, name)).rowcount:
            raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        return iter([name for (name,) in self._execute(f"SELECT name {_OWN} ORDER BY rowid", self._owner)])

    def __len__(self) -> int:
        return sum(1 for _ in self)


def has_open_jobs(workspace: Workspace, run: RunRecord) -> bool:
    return bool(workspace.connection.execute("SELECT 1 FROM ledger WHERE run = ?", (run.id,)).fetchone())
