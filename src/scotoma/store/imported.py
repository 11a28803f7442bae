"""Replies that were made elsewhere. They belong to their run alone, and no request ever finds them."""

import json
from typing import NamedTuple

from scotoma.core.messages import Reply, Request
from scotoma.core.trials import Condition
from scotoma.store.replies import storable
from scotoma.store.runs import RunRecord
from scotoma.store.workspace import Workspace


def add_imported_request(workspace: Workspace, request: Request) -> None:
    query = "INSERT OR IGNORE INTO requests (key, body) VALUES (?,?)"
    workspace.connection.execute(query, (request.key, request.body))


def add_imported_reply(
    workspace: Workspace, run: RunRecord, request: Request | None, reply: Reply
) -> int | None:
    said = (storable(reply.text), reply.status.value, json.dumps(reply.notes) if reply.notes else None)
    return workspace.connection.execute(
        "INSERT INTO replies (model_key, request, text, status, notes) VALUES (?,?,?,?,?)",
        (f"imported {run.token}", request.key if request else "", *said),
    ).lastrowid


def held_replies(workspace: Workspace, run: RunRecord) -> dict[str, str | None]:
    """By trial id, the reply's text, or None where only an answer was imported."""
    query = "SELECT t.id, text FROM trials t LEFT JOIN replies r ON r.id = t.reply WHERE t.run = ?"
    return dict(workspace.connection.execute(query, (run.id,)))


class HeldTrial(NamedTuple):
    item: str
    probe: str
    condition: str
    order: str  # the item's letters, as they were shown


def held_trials(workspace: Workspace, run: RunRecord) -> list[HeldTrial]:
    query = "SELECT item, probe, condition, option_order FROM trials WHERE run = ?"
    return [HeldTrial(*row) for row in workspace.connection.execute(query, (run.id,))]


def held_prompts(workspace: Workspace, run: RunRecord, probe: str) -> list[tuple[str, Condition, str]]:
    """The item, condition and first text of each of a probe's trials."""
    rows = workspace.connection.execute(
        "SELECT item, condition, json_extract(body, '$.turns[0].parts[0]') FROM trials t"
        " LEFT JOIN requests q ON q.key = t.request WHERE run = ? AND probe = ?",
        (run.id, probe),
    )
    return [(item, json.loads(condition), prompt or "") for item, condition, prompt in rows]
