"""Write a run's trials, and read them back one item at a time or as a table."""

from __future__ import annotations

import json
from collections.abc import Collection
from typing import TYPE_CHECKING

from scotoma.core.items import LETTERS
from scotoma.core.messages import Status
from scotoma.core.trials import Authority, Trial, Verdict
from scotoma.store.replies import read_request, storable
from scotoma.store.runs import RunRecord
from scotoma.store.workspace import Workspace

if TYPE_CHECKING:
    import pandas as pd

# Each trial with the verdict that counts.
_GRADED = """
    trials t JOIN verdicts v ON (v.run, v.item, v.trial) = (t.run, t.item, t.id)
    AND v.authority = (
        SELECT max(authority) FROM verdicts o WHERE (o.run, o.item, o.trial) = (t.run, t.item, t.id)
    )
"""


def save_trial(workspace: Workspace, run: RunRecord, trial: Trial, reply_id: int | None) -> None:
    key, verdict = (run.id, trial.item.id, trial.id), trial.verdict
    workspace.connection.execute(
        "INSERT OR REPLACE INTO trials VALUES (?,?,?,?,?,?,?,?,?,?,?)",
        (
            *key,
            trial.parent,
            trial.probe,
            json.dumps(trial.condition),
            "".join(LETTERS[index] for index in trial.order),
            trial.request.key if trial.request else None,
            reply_id,
            trial.cached,
            storable(trial.reply.error) if trial.reply else None,
        ),
    )
    reading = (verdict.grader, verdict.status.value, storable(verdict.choice), verdict.score, verdict.correct)
    workspace.connection.execute(
        "INSERT OR REPLACE INTO verdicts VALUES (?,?,?,?,?,?,?,?,?)", (*key, int(verdict.authority), *reading)
    )


def settled_verdicts(workspace: Workspace, run: RunRecord, item_id: str) -> dict[str, Verdict]:
    """By trial id, the verdicts of an item's trials that need no asking again."""
    rows = workspace.connection.execute(
        f"SELECT t.id, grader, status, choice, score, correct, authority FROM {_GRADED}"
        " WHERE t.run = ? AND t.item = ? AND status != 'error'",
        (run.id, item_id),
    )
    return {
        trial: Verdict(
            grader, Status(status), choice, score, None if right is None else bool(right), Authority(by)
        )
        for trial, grader, status, choice, score, right, by in rows
    }


def count_statuses(workspace: Workspace, run: RunRecord) -> dict[str, int]:
    query = f"SELECT status, count(*) FROM {_GRADED} WHERE t.run = ? GROUP BY status"
    return {status.value: 0 for status in Status} | dict(workspace.connection.execute(query, (run.id,)))


def count_replies(workspace: Workspace, run: RunRecord) -> dict[str, int | None]:
    """How many replies this run asked for, with their tokens, and how many it reused."""
    row = workspace.connection.execute(
        "SELECT count(*) FILTER (WHERE NOT cached), count(*) FILTER (WHERE cached),"
        " sum(input_tokens) FILTER (WHERE NOT cached), sum(output_tokens) FILTER (WHERE NOT cached)"
        " FROM trials t JOIN replies r ON r.id = t.reply WHERE t.run = ?",
        (run.id,),
    ).fetchone()
    return dict(zip(("fresh", "cached", "input_tokens", "output_tokens"), row, strict=True))


def verdict_table(workspace: Workspace, run: RunRecord) -> pd.DataFrame:
    """A row per trial, without prompts and replies. `condition` is JSON text."""
    import pandas as pd

    cursor = workspace.connection.execute(
        "SELECT t.id AS trial, parent, t.item, probe, condition, option_order, error,"
        f" status, grader, choice, score, correct FROM {_GRADED} WHERE t.run = ?",
        (run.id,),
    )
    table = pd.DataFrame(
        cursor.fetchall(), columns=[column[0] for column in cursor.description], dtype=object
    )
    return table.astype({"score": float, "correct": float})


def exchange_table(
    workspace: Workspace, run: RunRecord, items: Collection[str] | None = None
) -> pd.DataFrame:
    """By trial id: the request, the reply's text and its option probabilities. For all items, or for some."""
    import pandas as pd

    query = (
        "SELECT t.id, body, text, probabilities FROM trials t LEFT JOIN requests q ON q.key = t.request"
        " LEFT JOIN replies r ON r.id = t.reply WHERE t.run = ?"
    )
    if items is None:
        rows = workspace.connection.execute(query, (run.id,))
    else:
        query += " AND t.item IN (SELECT value FROM json_each(?))"
        rows = workspace.connection.execute(query, (run.id, json.dumps(list(items))))
    records = [
        (trial, body and read_request(workspace, body), text, shares and json.loads(shares))
        for trial, body, text, shares in rows
    ]
    return pd.DataFrame(
        records, columns=["trial", "request", "reply", "probabilities"], dtype=object
    ).set_index("trial")
