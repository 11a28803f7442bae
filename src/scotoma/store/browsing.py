"""Small reads of a run, for the dashboard: one item, a page of trials, and whether anything has changed."""

from __future__ import annotations

import json
from collections.abc import Collection
from typing import NamedTuple

from scotoma.core.messages import Request
from scotoma.store.replies import read_request
from scotoma.store.runs import RunRecord
from scotoma.store.trials import GRADED
from scotoma.store.workspace import Workspace


class Stamp(NamedTuple):
    """Differs whenever a run's figures may."""

    trials: int
    rest: str


class TrialRow(NamedTuple):
    item: str
    id: str
    parent: str | None
    probe: str
    condition: str  # JSON
    order: str  # the item's letters, in the order shown
    error: str | None
    request: str | None  # its key
    reply: str | None
    drawn: str | None  # the hash of the image that the model drew
    probabilities: str | None  # JSON
    grader: str
    status: str
    choice: str | None
    score: float | None
    correct: int | None
    authority: int
    truth: str | None  # JSON, where its ground truth is not its item's


def run_stamp(workspace: Workspace, run: RunRecord) -> Stamp:
    # Weighted by the trial's id, so that two grades that change in opposite ways do not cancel.
    weight = "(unicode(trial) + 131 * unicode(substr(trial, 2)) + 17161 * unicode(substr(trial, 3)))"
    grade = (
        "(coalesce(score, 2) + 3.7 * authority + length(status)"
        " + 0.013 * coalesce(unicode(choice) + length(choice), 0))"
    )
    trials, *rest = workspace.connection.execute(
        "SELECT (SELECT count(*) FROM trials WHERE run = :run), count(*),"
        " (SELECT group_concat(number || item || body) FROM corrections WHERE run = :run),"
        f" total({weight} * {grade}) FROM verdicts WHERE run = :run",
        {"run": run.id},
    ).fetchone()
    return Stamp(trials, repr((run.id, run.token, run.updated, run.state, rest)))


def count_errors(workspace: Workspace, run: RunRecord) -> int:
    """As `count_statuses` gives it, but many times sooner, since few trials are errors."""
    query = (
        f"SELECT count(*) FROM {GRADED} WHERE t.run = :run AND status = 'error'"
        " AND t.item IN (SELECT item FROM verdicts WHERE run = :run AND status = 'error')"
    )
    return int(workspace.connection.execute(query, {"run": run.id}).fetchone()[0])


def trial_rows(
    workspace: Workspace, run: RunRecord, items: Collection[str], trials: Collection[str] | None = None
) -> list[TrialRow]:
    """Some items' trials, or only those named, each with the verdict that counts."""
    query = (
        "SELECT t.item, t.id, parent, probe, condition, option_order, error, t.request, text, picture,"
        f" probabilities, grader, v.status, choice, score, correct, authority, truth FROM {GRADED}"
        " LEFT JOIN replies r ON r.id = t.reply"
        " WHERE t.run = ? AND t.item IN (SELECT value FROM json_each(?))"
    )
    values = [run.id, json.dumps(list(items))]
    if trials is not None:
        query += " AND t.id IN (SELECT value FROM json_each(?))"
        values.append(json.dumps(list(trials)))
    return [TrialRow(*row) for row in workspace.connection.execute(query, values)]


def all_verdicts(workspace: Workspace, run: RunRecord, trial: TrialRow) -> list[tuple[int, str, int | None]]:
    """The authority, status and grade of each verdict on a trial, overruled ones too."""
    return workspace.connection.execute(
        "SELECT authority, status, correct FROM verdicts WHERE (run, item, trial) = (?,?,?) ORDER BY 1",
        (run.id, trial.item, trial.id),
    ).fetchall()


def find_request(workspace: Workspace, key: str | None) -> Request | None:
    row = workspace.connection.execute("SELECT body FROM requests WHERE key = ?", (key,)).fetchone()
    return read_request(workspace, row[0]) if row else None


def trials_that_say(workspace: Workspace, run: RunRecord, probe: str, words: str) -> list[str]:
    """The probe's trials whose reply or error holds the words, in any case."""
    pattern = "%" + "".join("\\" + sign if sign in "\\%_" else sign for sign in words) + "%"
    rows = workspace.connection.execute(
        "SELECT t.id FROM trials t LEFT JOIN replies r ON r.id = t.reply"
        " WHERE t.run = ? AND probe = ? AND coalesce(error, text) LIKE ? ESCAPE '\\'",
        (run.id, probe, pattern),
    )
    return [trial for (trial,) in rows]


def cover_pictures(
    workspace: Workspace, run: RunRecord, most: int, items: Collection[str] | None = None
) -> list[str]:
    """The hashes of a few images of a run, or of some of its items: those drawn, or else those shown."""
    among = "(:items IS NULL OR {} IN (SELECT value FROM json_each(:items)))"
    own = (
        "SELECT DISTINCT json_extract(body, '$.pictures[0][0]') AS digest FROM items"
        f" WHERE run = :run AND digest IS NOT NULL AND {among.format('items.id')} LIMIT :most"
    )
    drawn = (
        "SELECT DISTINCT picture FROM trials t JOIN replies r ON r.id = t.reply"
        f" WHERE t.run = :run AND picture IS NOT NULL AND {among.format('t.item')} LIMIT :most"
    )
    values = {"run": run.id, "most": most, "items": None if items is None else json.dumps(list(items))}
    rows = workspace.connection.execute(drawn if run.draws else own, values)
    return [digest for (digest,) in rows]
