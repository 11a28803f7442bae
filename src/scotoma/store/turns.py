"""What a run's trials were asked, and which trial each stands on."""

import json
from typing import NamedTuple

from scotoma.store.runs import RunRecord
from scotoma.store.workspace import Workspace


class Link(NamedTuple):
    parent: str | None
    probe: str


def conversations(workspace: Workspace, run: RunRecord) -> dict[tuple[str, str], list[str]]:
    """By item and trial, the text of each turn, for the requests that hold a turn of the model's."""
    rows = workspace.connection.execute(
        "SELECT t.item, t.id, q.body FROM trials t JOIN requests q ON q.key = t.request"
        " WHERE t.run = ? AND instr(q.body, '\"assistant\"')",
        (run.id,),
    )
    return {(item, trial): _texts(body) for item, trial, body in rows}


def asked_text(workspace: Workspace, run: RunRecord, item_id: str, trial_id: str) -> str | None:
    """The last turn of a trial's request, if the run has that trial."""
    query = "SELECT body FROM trials t JOIN requests q ON q.key = t.request WHERE (run, item, t.id) = (?,?,?)"
    row = workspace.connection.execute(query, (run.id, item_id, trial_id)).fetchone()
    return _texts(row[0])[-1] if row else None


def links(workspace: Workspace, run: RunRecord, item_id: str) -> dict[str, Link]:
    """An item's trials, by id."""
    query = "SELECT id, parent, probe FROM trials WHERE (run, item) = (?,?)"
    rows = workspace.connection.execute(query, (run.id, item_id))
    return {trial: Link(parent, probe) for trial, parent, probe in rows}


def count_trials(workspace: Workspace, run: RunRecord) -> int:
    return int(
        workspace.connection.execute("SELECT count(*) FROM trials WHERE run = ?", (run.id,)).fetchone()[0]
    )


def _texts(body: str) -> list[str]:
    turns = json.loads(body)["turns"]
    return ["".join(part for part in turn["parts"] if isinstance(part, str)) for turn in turns]
