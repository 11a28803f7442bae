"""Write a run's trials, and read them back one item at a time or as a table."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, NamedTuple

from scotoma.core.items import LETTERS
from scotoma.core.messages import Reply, Status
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
_REPLIED = "trials t JOIN replies r ON r.id = t.reply"


def save_trial(workspace: Workspace, run: RunRecord, trial: Trial, reply_id: int | None) -> None:
    # A trial that is saved again with the reply that was first asked for it still counts as fresh.
    workspace.connection.execute(
        "INSERT INTO trials VALUES (?,?,?,?,?,?,?,?,?,?,?) ON CONFLICT DO UPDATE SET"
        " cached = excluded.cached AND (cached OR reply IS NOT excluded.reply),"
        " request = excluded.request, reply = excluded.reply, error = excluded.error",
        (
            run.id,
            trial.item.id,
            trial.id,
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
    save_verdict(workspace, run, trial.item.id, trial.id, trial.verdict)


def save_verdict(workspace: Workspace, run: RunRecord, item_id: str, trial_id: str, verdict: Verdict) -> None:
    reading = (verdict.grader, verdict.status.value, storable(verdict.choice), verdict.score, verdict.correct)
    workspace.connection.execute(
        "INSERT OR REPLACE INTO verdicts VALUES (?,?,?,?,?,?,?,?,?)",
        (run.id, item_id, trial_id, int(verdict.authority), *reading),
    )


def save_judgement(
    workspace: Workspace,
    run: RunRecord,
    item_id: str,
    trial_id: str,
    verdict: Verdict | None,
    error: str | None,
) -> None:
    """Set or remove a judge's verdict, with the cause if the judge failed."""
    key = (run.id, item_id, trial_id)
    workspace.connection.execute(
        "UPDATE trials SET error = ? WHERE (run, item, id) = (?,?,?)", (storable(error), *key)
    )
    if verdict:
        save_verdict(workspace, run, item_id, trial_id, verdict)
    else:
        workspace.connection.execute(
            "DELETE FROM verdicts WHERE (run, item, trial, authority) = (?,?,?,?)",
            (*key, int(Authority.JUDGE)),
        )


def forget_failed_judgements(workspace: Workspace, run: RunRecord) -> None:
    query = "SELECT item, trial FROM verdicts WHERE run = ? AND authority = ? AND status = 'error'"
    with workspace.transaction():
        for key in workspace.connection.execute(query, (run.id, int(Authority.JUDGE))).fetchall():
            save_judgement(workspace, run, key[0], key[1], None, None)


def drop_trials_but(workspace: Workspace, run: RunRecord, item_id: str, kept: Collection[str]) -> int:
    """Remove an item's other trials. Their replies stay in the cache, and people's verdicts stay too."""
    others = "run = ? AND item = ? AND {} NOT IN (SELECT value FROM json_each(?))"
    key = (run.id, item_id, json.dumps(list(kept)))
    workspace.connection.execute(
        f"DELETE FROM verdicts WHERE {others.format('trial')} AND authority < ?",
        (*key, int(Authority.PERSON)),
    )
    return workspace.connection.execute(f"DELETE FROM trials WHERE {others.format('id')}", key).rowcount


class Graded(NamedTuple):
    """A stored reply, with what a grader needs to read it again."""

    item: str
    trial: str
    order: tuple[int, ...]
    reply: Reply
    by_rule: Verdict
    by_judge: Verdict | None


def graded_replies(workspace: Workspace, run: RunRecord, *, only_misses: bool = False) -> Iterator[Graded]:
    """`only_misses` leaves out what the rules read as right, or as a clear choice."""
    verdict = "{0}.grader, {0}.status, {0}.choice, {0}.score, {0}.correct, {0}.authority"
    own = "({0}.run, {0}.item, {0}.trial, {0}.authority) = (t.run, t.item, t.id, {1:d})"
    query = (
        f"SELECT t.item, t.id, option_order, r.text, r.status, {verdict.format('v')}, {verdict.format('j')}"
        f" FROM trials t JOIN verdicts v ON {own.format('v', Authority.RULE)}"
        f" LEFT JOIN verdicts j ON {own.format('j', Authority.JUDGE)}"
        " JOIN replies r ON r.id = t.reply WHERE t.run = ?"
    )
    if only_misses:
        query += " AND (v.status = 'unparsed' OR (v.correct = 0 AND v.grader != 'choice'))"
    for item, trial, letters, text, status, *verdicts in workspace.connection.execute(query, (run.id,)):
        by_judge = _verdict(*verdicts[6:]) if verdicts[6] else None
        order = tuple(map(LETTERS.index, letters))
        yield Graded(item, trial, order, Reply(text, Status(status)), _verdict(*verdicts[:6]), by_judge)


def _verdict(
    grader: str, status: str, choice: str | None, score: float | None, right: int | None, by: int
) -> Verdict:
    return Verdict(
        grader, Status(status), choice, score, None if right is None else bool(right), Authority(by)
    )


def settled_verdicts(workspace: Workspace, run: RunRecord, item_id: str) -> dict[str, Verdict]:
    """By trial id, the verdicts of an item's trials that need no asking again."""
    rows = workspace.connection.execute(
        f"SELECT t.id, grader, status, choice, score, correct, authority FROM {_GRADED}"
        " WHERE t.run = ? AND t.item = ? AND status != 'error'",
        (run.id, item_id),
    )
    return {trial: _verdict(*verdict) for trial, *verdict in rows}


def count_statuses(workspace: Workspace, run: RunRecord) -> dict[str, int]:
    query = f"SELECT status, count(*) FROM {_GRADED} WHERE t.run = ? GROUP BY status"
    return {status.value: 0 for status in Status} | dict(workspace.connection.execute(query, (run.id,)))


def count_replies(workspace: Workspace, run: RunRecord) -> dict[str, int | None]:
    """How many replies this run asked for, with their tokens, and how many it reused."""
    totals = {
        "fresh": "count(*) FILTER (WHERE NOT cached)",
        "cached": "count(*) FILTER (WHERE cached)",
        "input_tokens": "sum(input_tokens) FILTER (WHERE NOT cached)",
        "output_tokens": "sum(output_tokens) FILTER (WHERE NOT cached)",
        "cached_tokens": "sum(json_extract(details, '$.cached_tokens')) FILTER (WHERE NOT cached)",
        "reasoning_tokens": "sum(json_extract(details, '$.reasoning_tokens')) FILTER (WHERE NOT cached)",
    }
    query = f"SELECT {', '.join(totals.values())} FROM {_REPLIED} WHERE t.run = ?"
    return dict(zip(totals, workspace.connection.execute(query, (run.id,)).fetchone(), strict=True))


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
        f"SELECT t.item, t.id, text FROM {_GRADED} JOIN replies r ON r.id = t.reply"
        " WHERE t.run = ? AND grader = 'caption' AND choice IS NOT NULL",
        (run.id,),
    )


def verdict_table(workspace: Workspace, run: RunRecord) -> pd.DataFrame:
    """A row per trial, without prompts and replies. `condition` is JSON text."""
    import pandas as pd

    cursor = workspace.connection.execute(
        "SELECT t.id AS trial, parent, t.item, probe, condition, option_order, error,"
        f" status, grader, choice, score, correct, authority FROM {_GRADED} WHERE t.run = ?",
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
