"""A run's trials in bulk: counts and tables for reports."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, Any

from scotoma.core.messages import Status
from scotoma.store.replies import read_request
from scotoma.store.runs import RunRecord
from scotoma.store.trials import GRADED
from scotoma.store.workspace import Workspace

if TYPE_CHECKING:
    import pandas as pd

_REPLIED = "trials t JOIN replies r ON r.id = t.reply"


def count_statuses(workspace: Workspace, run: RunRecord) -> dict[str, int]:
    query = f"SELECT status, count(*) FROM {GRADED} WHERE t.run = ? GROUP BY status"
    return {status.value: 0 for status in Status} | dict(workspace.connection.execute(query, (run.id,)))


def count_replies(workspace: Workspace, run: RunRecord) -> dict[str, int | None]:
    """How many replies this run asked for, with their tokens, and how many it reused."""
    totals = {
        "fresh": "count(*) FILTER (WHERE NOT cached)",
        "cached": "count(*) FILTER (WHERE cached)",
        "input_tokens": "sum(input_tokens) FILTER (WHERE NOT cached)",
        "output_tokens": "sum(output_tokens) FILTER (WHERE NOT cached)",
        "cached_tokens": "sum(json_extract(details, '$.cached_tokens')) FILTER (WHERE NOT cached)",
        "cache_write_tokens": "sum(json_extract(details, '$.cache_write_tokens')) FILTER (WHERE NOT cached)",
        "reasoning_tokens": "sum(json_extract(details, '$.reasoning_tokens')) FILTER (WHERE NOT cached)",
    }
    query = f"SELECT {', '.join(totals.values())} FROM {_REPLIED} WHERE t.run = ?"
    counts = dict(zip(totals, workspace.connection.execute(query, (run.id,)).fetchone(), strict=True))
    for name in ("input_tokens", "output_tokens"):  # replies that were asked again were paid for too
        if more := run.state.cut_off.get(name):
            counts[name] = (counts[name] or 0) + more
    return counts


def root_usage(workspace: Workspace, run: RunRecord) -> list[tuple[float | None, int | None, int | None]]:
    """The seconds, input tokens and output tokens of each item's first reply."""
    query = f"SELECT seconds, input_tokens, output_tokens FROM {_REPLIED} WHERE t.run = ? AND parent IS NULL"
    return workspace.connection.execute(query, (run.id,)).fetchall()


def root_score(workspace: Workspace, run: RunRecord) -> dict[str, Any] | None:
    """Accuracy on the items as they stand, or else their mean score."""
    right, graded, score, scored = workspace.connection.execute(
        f"SELECT total(correct), count(correct), avg(score), count(score) FROM {GRADED}"
        " WHERE t.run = ? AND parent IS NULL",
        (run.id,),
    ).fetchone()
    if graded:
        return {"metric": "accuracy", "value": right / graded, "n": graded}
    return {"metric": "mean_score", "value": score, "n": scored} if scored else None


def failed_requests(workspace: Workspace, run: RunRecord) -> list[tuple[str, str, int]]:
    """Each probe and message, with its count. The commonest first."""
    query = (
        "SELECT probe, error, count(*) FROM trials WHERE run = ? AND error IS NOT NULL AND aside IS NULL"
        " GROUP BY 1, 2 ORDER BY 3 DESC"
    )
    return workspace.connection.execute(query, (run.id,)).fetchall()


def root_answers(workspace: Workspace, run: RunRecord) -> list[tuple[str, str, int | None]]:
    """Of each item that was answered as it stands: its content's key, the choice, and whether that is
    right.
    """
    query = (
        f"SELECT key, choice, correct FROM {GRADED} JOIN items i ON (i.run, i.id) = (t.run, t.item)"
        " WHERE t.run = ? AND parent IS NULL AND choice IS NOT NULL"
    )
    return workspace.connection.execute(query, (run.id,)).fetchall()


def reply_dates(workspace: Workspace, run: RunRecord) -> tuple[str, str] | None:
    """When its first and last replies were obtained, or imported."""
    query = (
        f"SELECT min(coalesce(obtained, ?1)), max(coalesce(obtained, ?1)) FROM {_REPLIED} WHERE t.run = ?2"
    )
    first, last = workspace.connection.execute(query, (run.created, run.id)).fetchone()
    return (first, last) if first else None


def reply_remarks(workspace: Workspace, run: RunRecord) -> tuple[Counter[str], Counter[str]]:
    """How many replies carry each note, and how many came from each model as its server names it."""
    notes: Counter[str] = Counter()
    served: Counter[str] = Counter()
    query = (
        f"SELECT notes, json_extract(details, '$.model'), count(*) FROM {_REPLIED}"
        " WHERE t.run = ? AND (notes IS NOT NULL OR details IS NOT NULL) GROUP BY 1, 2"
    )
    for sentences, model, count in workspace.connection.execute(query, (run.id,)):
        notes.update(dict.fromkeys(json.loads(sentences or "[]"), count))
        served.update({model: count} if model else {})
    return notes, served


def caption_replies(workspace: Workspace, run: RunRecord) -> Iterator[tuple[str, str, str]]:
    """The item, trial and raw text of each reply from which a caption was read."""
    return workspace.connection.execute(
        f"SELECT t.item, t.id, text FROM {GRADED} JOIN replies r ON r.id = t.reply"
        " WHERE t.run = ? AND grader = 'caption' AND choice IS NOT NULL",
        (run.id,),
    )


def verdict_table(workspace: Workspace, run: RunRecord) -> pd.DataFrame:
    """A row per trial, without prompts and replies. `condition`, `facts`, `truth` and `shares` are JSON."""
    import pandas as pd

    cursor = workspace.connection.execute(
        "SELECT t.id AS trial, parent, t.item, probe, condition, option_order, error,"
        " status, grader, choice, score, correct, authority, facts, truth,"
        f" (SELECT probabilities FROM replies WHERE id = t.reply) AS shares FROM {GRADED} WHERE t.run = ?",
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
        "SELECT t.id, body, text, probabilities, input_tokens, output_tokens, details FROM trials t"
        " LEFT JOIN requests q ON q.key = t.request LEFT JOIN replies r ON r.id = t.reply WHERE t.run = ?"
    )
    if items is None:
        rows = workspace.connection.execute(query, (run.id,))
    else:
        query += " AND t.item IN (SELECT value FROM json_each(?))"
        rows = workspace.connection.execute(query, (run.id, json.dumps(list(items))))
    records = [
        (trial, body and read_request(workspace, body), text, *usage, _nested(shares), _nested(details))
        for trial, body, text, shares, *usage, details in rows
    ]
    columns = ["trial", "request", "reply", "input_tokens", "output_tokens", "probabilities", "details"]
    return pd.DataFrame(records, columns=columns, dtype=object).set_index("trial")


def _nested(text: str | None) -> object:
    return json.loads(text) if text else None
