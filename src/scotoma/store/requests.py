"""A run's stored requests: what each trial asked, what it stands on, and whether it still holds."""

import json
from typing import NamedTuple

from scotoma.core.items import LETTERS
from scotoma.core.messages import Decoding, Reply, Request
from scotoma.core.trials import BASELINE, Authority
from scotoma.store.replies import REPLY_COLUMNS, read_reply, read_request
from scotoma.store.runs import RunRecord
from scotoma.store.trials import GRADED
from scotoma.store.workspace import Workspace

_REPLIED = "trials t JOIN replies r ON r.id = t.reply JOIN requests q ON q.key = t.request"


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
    return {(item, trial): turn_texts(body) for item, trial, body in rows}


def asked_text(workspace: Workspace, run: RunRecord, item_id: str, trial_id: str) -> str | None:
    """The last turn of a trial's request, if the run has that trial."""
    query = "SELECT body FROM trials t JOIN requests q ON q.key = t.request WHERE (run, item, t.id) = (?,?,?)"
    row = workspace.connection.execute(query, (run.id, item_id, trial_id)).fetchone()
    return turn_texts(row[0])[-1] if row else None


def links(workspace: Workspace, run: RunRecord, item_id: str) -> dict[str, Link]:
    """An item's trials, by id."""
    query = "SELECT id, parent, probe FROM trials WHERE (run, item) = (?,?) AND aside IS NULL"
    rows = workspace.connection.execute(query, (run.id, item_id))
    return {trial: Link(parent, probe) for trial, parent, probe in rows}


def count_trials(workspace: Workspace, run: RunRecord) -> int:
    return int(
        workspace.connection.execute(
            "SELECT count(*) FROM trials WHERE run = ? AND aside IS NULL", (run.id,)
        ).fetchone()[0]
    )


def turn_texts(body: str) -> list[str]:
    turns = json.loads(body)["turns"]
    return ["".join(part for part in turn["parts"] if isinstance(part, str)) for turn in turns]


class Exchange(NamedTuple):
    request: Request
    reply: Reply
    order: tuple[int, ...]


def list_replied(workspace: Workspace, run: RunRecord) -> list[tuple[str, str, str]]:
    """The item, id and probe of one trial for each stored reply."""
    query = (
        "SELECT item, min(id), probe FROM trials WHERE run = ? AND reply IS NOT NULL AND "
        "aside IS NULL GROUP BY reply"
    )
    return workspace.connection.execute(query, (run.id,)).fetchall()


def load_exchange(workspace: Workspace, run: RunRecord, item_id: str, trial_id: str) -> Exchange:
    body, letters, *reply = workspace.connection.execute(
        f"SELECT coalesce(body, ?), option_order, {REPLY_COLUMNS} FROM trials t JOIN replies r ON r.id "
        "= t.reply"
        " LEFT JOIN requests q ON q.key = t.request WHERE (run, item, t.id) = (?,?,?)",
        (Request((), Decoding(0)).body, run.id, item_id, trial_id),  # an imported reply may have no request
    ).fetchone()
    order = tuple(map(LETTERS.index, letters))
    return Exchange(read_request(workspace, body), read_reply(workspace, *reply), order)


def baseline_statuses(workspace: Workspace, run: RunRecord) -> list[tuple[str, str | None, str]]:
    """The status, the answer read and the text of each baseline reply."""
    return workspace.connection.execute(
        f"SELECT v.status, choice, substr(text, 1, 200) FROM {GRADED} JOIN replies r ON r.id = t.reply"
        " WHERE t.run = ? AND probe = ? AND v.status != 'error'",
        (run.id, BASELINE),
    ).fetchall()


def reopen_trials(workspace: Workspace, run: RunRecord, limit: int, *, cut_off: bool) -> int:
    """Remove the trials that `limit` cut off, or else those with another limit, and all that stand on them.

    Their replies stay in the cache, and people's verdicts stay too.
    """
    own_limit = "json_extract(body, '$.decoding.max_tokens')"
    which = f"r.status = 'truncated' AND {own_limit} = :limit" if cut_off else f"{own_limit} != :limit"
    keys = workspace.connection.execute(
        f"WITH RECURSIVE gone(item, id) AS (SELECT t.item, t.id FROM {_REPLIED} WHERE run = :run AND {which}"
        " UNION SELECT t.item, t.id FROM gone JOIN trials t"
        " ON (t.run, t.item, t.parent) = (:run, gone.item, gone.id)) SELECT :run, item, id FROM gone",
        {"run": run.id, "limit": limit},
    ).fetchall()
    workspace.connection.executemany("DELETE FROM trials WHERE (run, item, id) = (?,?,?)", keys)
    workspace.connection.executemany(
        f"DELETE FROM verdicts WHERE (run, item, trial) = (?,?,?) AND authority < {Authority.PERSON:d}", keys
    )
    return len(keys)
