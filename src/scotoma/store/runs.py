"""A run's own record, and its items."""

from __future__ import annotations

import difflib
import json
import uuid
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from typing import Any

from scotoma.core.errors import InputError
from scotoma.core.items import PLAIN_FIELDS, Item
from scotoma.core.trials import BASELINE
from scotoma.store.workspace import Workspace

_COLUMNS = "id, name, token, model, definition, state, reply_floor, created, updated"


@dataclass
class RunState:
    source: str = ""
    probes: list[str] = field(default_factory=list)  # as specs, in the order first asked for
    planned_items: int = 0
    # The probes that no command has yet taken to its end without an error.
    unfinished: list[str] = field(default_factory=lambda: [BASELINE])
    skipped_rows: list[str] = field(default_factory=list)
    skipped_probes: list[dict[str, Any]] = field(default_factory=list)  # each: probe, reason, items
    environments: list[dict[str, Any]] = field(default_factory=list)  # each set-up that replies came from
    judge: dict[str, Any] | None = None  # spec and facts
    checker: dict[str, Any] | None = None  # spec, key, and thresholds by a tuple's length
    prices: list[float] | None = None  # for a million input tokens, and a million output tokens
    adaptive: list[str] = field(default_factory=list)  # probes that were asked more or less by their results
    spent_budget: int | None = None  # the --max-requests that ended the last command, if one did
    versions: dict[str, str] = field(default_factory=dict)  # of the code that changed its pictures
    corrupted_at: list[str] = field(default_factory=list)  # sizes, each "WIDTHxHEIGHT" or "own size"


@dataclass
class RunRecord:
    id: int
    name: str
    token: str
    model: str
    definition: Mapping[str, Any]
    state: RunState
    reply_floor: int
    created: str
    updated: str

    @property
    def is_imported(self) -> bool:
        """Its replies were made elsewhere, so it has no model to ask."""
        return "imported" in self.definition["model"]

    def is_complete(self, counts: Mapping[str, int]) -> bool:
        return not self.state.unfinished and not counts["error"]


def list_runs(workspace: Workspace) -> list[RunRecord]:
    return [_record(row) for row in workspace.connection.execute(f"SELECT {_COLUMNS} FROM runs ORDER BY id")]


def find_run(workspace: Workspace, name: str) -> RunRecord | None:
    if not name.isprintable():  # no run has such a name, and SQLite may not even take it
        return None
    row = workspace.connection.execute(f"SELECT {_COLUMNS} FROM runs WHERE name = ?", (name,)).fetchone()
    return _record(row) if row else None


def get_run(workspace: Workspace, name: str) -> RunRecord:
    if record := find_run(workspace, name):
        return record
    names = [run.name for run in list_runs(workspace)]
    near = [each for each in names if each.startswith(name)] or difflib.get_close_matches(name, names)
    hint = f"did you mean {' or '.join(near[:5])}?" if near else "`scotoma runs` lists them"
    raise InputError(f'there is no run "{name}" in {workspace.folder}; {hint}')


def create_run(workspace: Workspace, name: str, model: str, definition: Mapping[str, Any]) -> RunRecord:
    workspace.connection.execute(
        "INSERT INTO runs (name, token, model, definition, state, created, updated)"
        " VALUES (?, ?, ?, ?, '{}', ?, ?)",
        (name, uuid.uuid4().hex, model, json.dumps(definition), _now(), _now()),
    )
    return get_run(workspace, name)


def save_run(workspace: Workspace, run: RunRecord) -> None:
    run.updated = _now()
    workspace.connection.execute(
        "UPDATE runs SET state = ?, reply_floor = ?, updated = ? WHERE id = ?",
        (json.dumps(asdict(run.state)), run.reply_floor, run.updated, run.id),
    )


def delete_run(workspace: Workspace, run: RunRecord) -> None:
    workspace.connection.execute("DELETE FROM runs WHERE id = ?", (run.id,))


def start_afresh(workspace: Workspace, run: RunRecord) -> None:
    """Drop the run's trials, and hide all replies so far from it. Other runs keep theirs."""
    with workspace.transaction():
        for table in ("trials", "verdicts", "items"):
            workspace.connection.execute(f"DELETE FROM {table} WHERE run = ?", (run.id,))
        run.reply_floor = workspace.connection.execute("SELECT coalesce(max(id), 0) FROM replies").fetchone()[
            0
        ]
        run.state = RunState()
        save_run(workspace, run)


def add_items(workspace: Workspace, run: RunRecord, items: Iterable[tuple[int, Item]]) -> None:
    """Store items, each with its position in the data, and their pictures."""
    rows = []
    for position, item in items:
        for picture in (*item.pictures, *item.image_variants.values()):
            workspace.keep_picture(picture)
        body = {name: getattr(item, name) for name in PLAIN_FIELDS if getattr(item, name) not in (None, ())}
        body["pictures"] = [[picture.digest, picture.name] for picture in item.pictures]
        body["metadata"] = dict(item.metadata)
        if item.image_variants:
            body["image_variants"] = {style: [p.digest, p.name] for style, p in item.image_variants.items()}
        rows.append((run.id, item.id, position, item.key, json.dumps(body, default=str)))
    with workspace.transaction():
        workspace.connection.executemany("INSERT OR IGNORE INTO items VALUES (?,?,?,?,?)", rows)


def load_items(workspace: Workspace, run: RunRecord) -> list[Item]:
    items = []
    query = "SELECT body FROM items WHERE run = ? ORDER BY position, id"
    for (text,) in workspace.connection.execute(query, (run.id,)):
        body = json.loads(text)
        body["pictures"] = [workspace.picture(digest, name) for digest, name in body["pictures"]]
        variants = body.get("image_variants", {})
        body["image_variants"] = {style: workspace.picture(*each) for style, each in variants.items()}
        fields: dict[str, Any] = {name: tuple(v) if isinstance(v, list) else v for name, v in body.items()}
        items.append(Item(**fields))
    return items


def count_items(workspace: Workspace, run: RunRecord) -> int:
    """The items that have trials, or those planned if the run is yet to reach them."""
    query = "SELECT count(DISTINCT item) FROM trials WHERE run = ?"
    return max(run.state.planned_items, int(workspace.connection.execute(query, (run.id,)).fetchone()[0]))


def _record(row: tuple[Any, ...]) -> RunRecord:
    number, name, token, model, definition, state, *rest = row
    return RunRecord(number, name, token, model, json.loads(definition), RunState(**json.loads(state)), *rest)


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
