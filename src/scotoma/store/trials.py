"""Write a run's trials and verdicts, and read them back for the engine."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

from scotoma.core.items import LETTERS, Item
from scotoma.core.messages import Reply, Status
from scotoma.core.trials import Authority, Condition, GroundTruth, Trial, Verdict
from scotoma.store.replies import storable
from scotoma.store.runs import RunRecord
from scotoma.store.workspace import Workspace

# Each trial with the verdict that counts.
GRADED = """
    trials t JOIN verdicts v ON (v.run, v.item, v.trial) = (t.run, t.item, t.id)
    AND t.aside IS NULL AND v.authority = (
        SELECT max(authority) FROM verdicts o WHERE (o.run, o.item, o.trial) = (t.run, t.item, t.id)
    )
"""


def save_trial(workspace: Workspace, run: RunRecord, trial: Trial, reply_id: int | None) -> None:
    # A trial that is saved again with the reply that was first asked for it still counts as fresh.
    workspace.connection.execute(
        "INSERT INTO trials VALUES (?,?,?,?,?,?,?,?,?,?,?,?,NULL) ON CONFLICT DO UPDATE SET"
        " cached = excluded.cached AND (cached OR reply IS NOT excluded.reply),"
        " request = excluded.request, reply = excluded.reply, error = excluded.error,"
        " truth = excluded.truth, aside = NULL",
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
            trial.truth and json.dumps(trial.truth.to_dict()),
        ),
    )
    save_verdict(workspace, run, trial.item.id, trial.id, trial.verdict)


def save_verdict(workspace: Workspace, run: RunRecord, item_id: str, trial_id: str, verdict: Verdict) -> None:
    reading = (verdict.grader, verdict.status.value, storable(verdict.choice), verdict.score, verdict.correct)
    workspace.connection.execute(
        "INSERT OR REPLACE INTO verdicts VALUES (?,?,?,?,?,?,?,?,?,?)",
        (run.id, item_id, trial_id, int(verdict.authority), *reading, _json(verdict.details)),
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


def change_grader(workspace: Workspace, run: RunRecord, spec: str, items: Iterable[Item]) -> None:
    """The one part of a definition that may change, as no reply depends on it. Regrade in one transaction."""
    run.definition = {**run.definition, "grader": spec}
    workspace.connection.execute(
        "UPDATE runs SET definition = ? WHERE id = ?", (json.dumps(run.definition), run.id)
    )
    workspace.connection.executemany(
        "UPDATE items SET body = json_set(body, '$.grader', ?) WHERE (run, id) = (?,?)",
        ((storable(item.grader), run.id, item.id) for item in items),
    )


def drop_trials_but(workspace: Workspace, run: RunRecord, item_id: str, kept: Collection[str]) -> int:
    """Remove an item's other trials. Their replies stay in the cache, and people's verdicts stay too."""
    others = "run = ? AND item = ? AND {} NOT IN (SELECT value FROM json_each(?))"
    query = (
        "SELECT id FROM trials WHERE (run, item) = (?,?) AND aside IS NOT NULL"  # an undo brings them back
    )
    aside = [trial for (trial,) in workspace.connection.execute(query, (run.id, item_id))]
    key = (run.id, item_id, json.dumps([*kept, *aside]))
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
    truth: GroundTruth | None


def graded_replies(workspace: Workspace, run: RunRecord, *, only_misses: bool = False) -> Iterator[Graded]:
    """`only_misses` leaves out what the rules read as right, or as a clear choice."""
    verdict = "{0}.grader, {0}.status, {0}.choice, {0}.score, {0}.correct, {0}.authority, {0}.facts"
    own = "({0}.run, {0}.item, {0}.trial, {0}.authority) = (t.run, t.item, t.id, {1:d})"
    query = (
        f"SELECT t.item, t.id, option_order, truth, r.text, r.status, {verdict.format('v')}, "
        f"{verdict.format('j')}"
        f" FROM trials t JOIN verdicts v ON {own.format('v', Authority.RULE)}"
        f" LEFT JOIN verdicts j ON {own.format('j', Authority.JUDGE)}"
        " JOIN replies r ON r.id = t.reply WHERE t.run = ? AND aside IS NULL"
    )
    if only_misses:
        query += " AND (v.status = 'unparsed' OR (v.correct = 0 AND v.grader != 'choice'))"
    for item, trial, letters, truth, text, status, *verdicts in workspace.connection.execute(
        query, (run.id,)
    ):
        by_judge = read_verdict(*verdicts[7:]) if verdicts[7] else None
        order = tuple(map(LETTERS.index, letters))
        reply = Reply(text, Status(status))
        yield Graded(item, trial, order, reply, read_verdict(*verdicts[:7]), by_judge, read_truth(truth))


class StoredTrial(NamedTuple):
    """With all its verdicts, and whether or not it is set aside."""

    id: str
    parent: str | None
    probe: str
    condition: Condition
    order: tuple[int, ...]
    truth: GroundTruth | None
    reply: Reply | None
    request: str | None  # its body
    is_aside: bool
    verdicts: dict[Authority, Verdict]


def item_trials(workspace: Workspace, run: RunRecord, item_id: str) -> dict[str, StoredTrial]:
    execute, key, found = workspace.connection.execute, (run.id, item_id), {}
    for trial, parent, probe, condition, letters, truth, text, status, body, aside in execute(
        "SELECT t.id, parent, probe, condition, option_order, truth, text, status, body, aside FROM trials t"
        " LEFT JOIN replies r ON r.id = t.reply LEFT JOIN requests q ON q.key = t.request WHERE (run, "
        "item) = (?,?)",
        key,
    ):
        about = (trial, parent, probe, json.loads(condition), tuple(map(LETTERS.index, letters)))
        found[trial] = StoredTrial(
            *about, read_truth(truth), status and Reply(text, Status(status)), body, bool(aside), {}
        )
    query = "SELECT trial, grader, status, choice, score, correct, authority, facts FROM verdicts"
    for trial, *columns in execute(f"{query} WHERE (run, item) = (?,?)", key):
        if trial in found:
            verdict = read_verdict(*columns)
            found[trial].verdicts[verdict.authority] = verdict
    return found


def restate_trial(workspace: Workspace, run: RunRecord, item_id: str, trial: StoredTrial) -> None:
    """Store its ground truth, its verdicts, and whether it is set aside."""
    execute, key = workspace.connection.execute, (run.id, item_id, trial.id)
    truth = trial.truth and json.dumps(trial.truth.to_dict())
    execute(
        "UPDATE trials SET truth = ?, aside = ? WHERE (run, item, id) = (?,?,?)",
        (truth, trial.is_aside or None, *key),
    )
    execute("DELETE FROM verdicts WHERE (run, item, trial) = (?,?,?)", key)
    for verdict in trial.verdicts.values():
        save_verdict(workspace, run, item_id, trial.id, verdict)


def read_verdict(
    grader: str,
    status: str,
    choice: str | None,
    score: float | None,
    right: int | None,
    by: int,
    facts: str | None = None,
) -> Verdict:
    correct, details = None if right is None else bool(right), json.loads(facts) if facts else None
    return Verdict(grader, Status(status), choice, score, correct, Authority(by), details)


def read_truth(text: object) -> GroundTruth | None:
    return GroundTruth.from_dict(json.loads(text)) if isinstance(text, str) else None


def _json(value: object) -> str | None:
    return json.dumps(value) if value else None


def settled_verdicts(workspace: Workspace, run: RunRecord, item_id: str) -> dict[str, Verdict]:
    """By trial id, the verdicts of an item's trials that need no asking again."""
    rows = workspace.connection.execute(
        f"SELECT t.id, grader, status, choice, score, correct, authority, facts FROM {GRADED}"
        " WHERE t.run = ? AND t.item = ? AND status != 'error'",
        (run.id, item_id),
    )
    return {trial: read_verdict(*verdict) for trial, *verdict in rows}


def reply_text(workspace: Workspace, run: RunRecord, item_id: str, trial_id: str) -> str:
    query = "SELECT text FROM trials t JOIN replies r ON r.id = t.reply WHERE (run, item, t.id) = (?,?,?)"
    return str(workspace.connection.execute(query, (run.id, item_id, trial_id)).fetchone()[0])


def reply_probabilities(
    workspace: Workspace, run: RunRecord, item_id: str, trial_id: str
) -> dict[str, float] | None:
    query = (
        "SELECT probabilities FROM trials t JOIN replies r ON r.id = t.reply WHERE (run, "
        "item, t.id) = (?,?,?)"
    )
    row = workspace.connection.execute(query, (run.id, item_id, trial_id)).fetchone()
    return dict(json.loads(row[0])) if row and row[0] else None


def first_details(workspace: Workspace, run: RunRecord) -> list[tuple[str, dict[str, Any]]]:
    """Each item whose first reply has details, with those, in an order that the data's own does not shape."""
    query = (
        f"SELECT t.item, facts FROM {GRADED} WHERE t.run = ? AND parent IS NULL AND facts "
        "IS NOT NULL ORDER BY t.id"
    )
    return [(item, json.loads(facts)) for item, facts in workspace.connection.execute(query, (run.id,))]


def drop_failed(workspace: Workspace, run: RunRecord, probes: Collection[str]) -> list[str]:
    """Remove these probes' trials that ended in an error, and give the errors."""
    rows = workspace.connection.execute(
        "DELETE FROM trials WHERE run = ? AND error IS NOT NULL AND probe IN (SELECT value FROM json_each(?))"
        " RETURNING item, id, error",
        (run.id, json.dumps(list(probes))),
    ).fetchall()
    keys = [(run.id, item, trial) for item, trial, _ in rows]
    workspace.connection.executemany("DELETE FROM verdicts WHERE (run, item, trial) = (?,?,?)", keys)
    return [error for _, _, error in rows]


def reply_details(workspace: Workspace, run: RunRecord) -> dict[str, dict[str, Any]]:
    """By trial, what came with its reply, and the `seconds` that it took."""
    query = "SELECT t.id, details, seconds FROM trials t JOIN replies r ON r.id = t.reply WHERE run = ?"
    rows = workspace.connection.execute(query, (run.id,))
    return {trial: json.loads(details or "{}") | {"seconds": seconds} for trial, details, seconds in rows}
