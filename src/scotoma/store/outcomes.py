"""A run's trials under some conditions, item by item. Conditions are given as their stored JSON text."""

import json
from collections.abc import Collection, Iterator
from typing import NamedTuple

from scotoma.core.hashing import content_key
from scotoma.core.messages import Request
from scotoma.store.browsing import run_stamp
from scotoma.store.replies import read_request
from scotoma.store.runs import RunRecord
from scotoma.store.trials import GRADED
from scotoma.store.workspace import Workspace

_CHOSEN = "t.run = ? AND probe = ? AND condition IN (SELECT value FROM json_each(?))"


class Outcome(NamedTuple):
    item: str
    trial: str
    parent: str | None
    choice: str | None  # None unless it was answered
    score: float | None
    grader: str
    is_read: bool  # it was not refused, cut off or unreadable


def stamp(workspace: Workspace, run: RunRecord) -> str:
    """Changes when the run's verdicts do, and is far quicker than reading them."""
    return content_key(run_stamp(workspace, run))


def has_pictures(workspace: Workspace, run: RunRecord) -> bool:
    query = "SELECT EXISTS (SELECT 1 FROM items WHERE run = ? AND json_array_length(body, '$.pictures'))"
    return bool(workspace.connection.execute(query, (run.id,)).fetchone()[0])


def asked_items(workspace: Workspace, run: RunRecord) -> set[str]:
    rows = workspace.connection.execute("SELECT DISTINCT item FROM trials WHERE run = ?", (run.id,))
    return {item for (item,) in rows}


def conditions_by_probe(workspace: Workspace, run: RunRecord) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    query = "SELECT DISTINCT probe, condition FROM trials WHERE run = ?"
    for probe, condition in sorted(workspace.connection.execute(query, (run.id,))):
        found.setdefault(probe, []).append(condition)
    return found


def outcomes(workspace: Workspace, run: RunRecord, probe: str, conditions: Collection[str]) -> list[Outcome]:
    """Errors are left out, as they are never scored."""
    rows = workspace.connection.execute(
        "SELECT t.item, t.id, parent, CASE status WHEN 'answered' THEN choice END, score, grader,"
        f" status = 'answered' FROM {GRADED} WHERE {_CHOSEN} AND status != 'error'",
        (run.id, probe, json.dumps(list(conditions))),
    )
    return list(map(Outcome._make, rows))


def requests_of(
    workspace: Workspace, run: RunRecord, probe: str, conditions: Collection[str], item: str
) -> Iterator[tuple[str, Request | None]]:
    """The condition and request of each of one item's trials. An imported trial may have no request."""
    rows = workspace.connection.execute(
        "SELECT condition, body FROM trials t LEFT JOIN requests q ON q.key = t.request"
        f" WHERE {_CHOSEN} AND item = ?",
        (run.id, probe, json.dumps(list(conditions)), item),
    )
    return ((condition, body and read_request(workspace, body)) for condition, body in rows.fetchall())
