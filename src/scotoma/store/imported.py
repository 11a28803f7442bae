"""Replies that were made elsewhere. They belong to their run alone, and no request ever finds them."""

from scotoma.core.messages import Reply, Request
from scotoma.store.replies import storable
from scotoma.store.runs import RunRecord
from scotoma.store.workspace import Workspace


def add_imported_reply(
    workspace: Workspace, run: RunRecord, request: Request | None, reply: Reply
) -> int | None:
    if request:
        workspace.connection.execute(
            "INSERT OR IGNORE INTO requests (key, body) VALUES (?,?)", (request.key, request.body)
        )
    return workspace.connection.execute(
        "INSERT INTO replies (model_key, request, text, status) VALUES (?,?,?,?)",
        (f"imported {run.token}", request.key if request else "", storable(reply.text), reply.status.value),
    ).lastrowid


def held_replies(workspace: Workspace, run: RunRecord) -> dict[str, str | None]:
    """By trial id, the reply's text, or None where only an answer was imported."""
    query = "SELECT t.id, text FROM trials t LEFT JOIN replies r ON r.id = t.reply WHERE t.run = ?"
    return dict(workspace.connection.execute(query, (run.id,)))


def held_conditions(workspace: Workspace, run: RunRecord) -> list[tuple[str, str, str]]:
    """Each trial's item, probe and condition."""
    query = "SELECT item, probe, condition FROM trials WHERE run = ?"
    return workspace.connection.execute(query, (run.id,)).fetchall()
