"""A run's own record, and its items."""

from __future__ import annotations

import difflib
import itertools
import json
import uuid
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from typing import Any

from scotoma.core.errors import InputError, PictureError
from scotoma.core.items import STORED_FIELDS, Item
from scotoma.core.signed_urls import without_signatures
from scotoma.core.trials import BASELINE
from scotoma.store.corrections import corrected, overlays_of
from scotoma.store.workspace import Workspace

_COLUMNS = "id, name, token, model, definition, state, reply_floor, created, updated"
RUNNING, INTERRUPTED, OUT_OF_TIME = "running", "interrupted", "out of time"
LATEST = "latest"  # names the newest run, unless one has this name
_SET_ASIDE = "\n"  # ends the name of a run that --fresh is replacing; no user's name can hold it


@dataclass
class RunState:
    """Stored as JSON under its fields' names, so none may be renamed."""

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
    picture_judge: dict[str, Any] | None = None  # the judge of drawings, and how it did on the real images
    sampled: list[str] = field(default_factory=list)  # the drawings that people graded as a random sample
    own_grader: dict[str, str] = field(default_factory=dict)  # by item, the graders that --grader left alone
    repair: dict[str, Any] | None = None  # the verdict, in the run of a repair's tuned model
    prices: list[Any] | None = None  # the fields of `Prices`
    adaptive: list[str] = field(default_factory=list)  # probes that were asked more or less by their results
    race: dict[str, list[str]] | None = None  # an adaptive run's top arms, and those in doubt
    spent_budget: int | None = None  # the --max-requests that ended the last command, if one did
    versions: dict[str, str] = field(default_factory=dict)  # of the code that changed its images
    corrupted_at: list[str] = field(default_factory=list)  # sizes, each "WIDTHxHEIGHT" or "own size"
    items_in_data: int | None = None  # before --where and --limit
    source_code: str | None = None  # the fingerprint of a Python model's code
    graders: dict[str, str] = field(default_factory=dict)  # by name, that of each of the user's graders
    token_limit: int | None = None  # what requests start with, if the limit is scotoma's and not the user's
    cut_off: dict[str, int] = field(
        default_factory=dict
    )  # the replies that were asked again, and their tokens
    server_unchecked: str | None = None  # why the last command could not tell if its server is the same
    conventions: dict[str, str] = field(default_factory=dict)  # what tasks have settled for the whole run
    model_options: dict[str, Any] | None = (
        None  # as given, less secrets, so that the model can be opened again
    )
    min_effects: list[float] | None = None  # the sizes that matter: of a probe's effect, and of a category's
    # Why its last command ended early. It is RUNNING from the start, which a killed process leaves behind.
    stopped: str | None = None
    command: str | None = None  # the last one, which carries it on
    progress: dict[str, float] | None = (
        None  # of the last command: trials done and planned, and when it should end
    )
    note: str | None = None  # the user's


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

    @property
    def draws(self) -> bool:
        """Drawing mixes with no other probe. An imported run tells only by its probes."""
        probes = (spec.partition(":")[0] for spec in self.state.probes)
        return bool(self.definition.get("draws")) or "draw" in probes

    @property
    def needs_anytime_tests(self) -> bool:
        """Whether its results may have decided when it ended, so that fixed-sample tests would not hold."""
        is_cut_short = self.state.stopped in (RUNNING, INTERRUPTED) and bool(self.state.unfinished)
        return bool(self.state.adaptive) or is_cut_short

    def is_complete(self, counts: Mapping[str, int]) -> bool:
        return not self.state.unfinished and not counts["error"]


def list_runs(workspace: Workspace) -> list[RunRecord]:
    rows = workspace.connection.execute(f"SELECT {_COLUMNS} FROM runs ORDER BY id")
    return [run for run in map(_record, rows) if not run.name.endswith(_SET_ASIDE)]


def find_run(workspace: Workspace, name: str) -> RunRecord | None:
    if not name.isprintable():  # no run has such a name, and SQLite may not even take it
        return None
    row = workspace.connection.execute(f"SELECT {_COLUMNS} FROM runs WHERE name = ?", (name,)).fetchone()
    return _record(row) if row else None


def get_run(workspace: Workspace, name: str) -> RunRecord:
    if record := find_run(workspace, name):
        return record
    known = list_runs(workspace)
    if name == LATEST and known:
        return known[-1]
    names = [run.name for run in known]
    near = [each for each in names if each.startswith(name)] or difflib.get_close_matches(name, names)
    hint = f"did you mean {' or '.join(near[:5])}?" if near else "`scotoma runs` lists them"
    raise InputError(f'there is no run "{name}" in {workspace.folder}; {hint}')


def create_run(workspace: Workspace, name: str, model: str, definition: Mapping[str, Any]) -> RunRecord:
    workspace.connection.execute(
        "INSERT INTO runs (name, token, model, definition, state, created, updated)"
        " VALUES (?, ?, ?, ?, '{}', ?, ?)",
        (name, uuid.uuid4().hex, model, json.dumps(definition), now(), now()),
    )
    return get_run(workspace, name)


def save_note(workspace: Workspace, run: RunRecord, note: str | None) -> None:
    """It may be written while the run goes on, so `save_run` leaves it alone."""
    query = "UPDATE runs SET state = json_set(state, '$.note', ?) WHERE id = ?"
    workspace.connection.execute(query, (note, run.id))


def save_run(workspace: Workspace, run: RunRecord) -> None:
    run.updated = now()
    workspace.connection.execute(
        "UPDATE runs SET state = json_set(?, '$.note', json_extract(state, '$.note')), reply_floor = ?,"
        " updated = ? WHERE id = ?",
        (json.dumps(asdict(run.state)), run.reply_floor, run.updated, run.id),
    )


def delete_run(workspace: Workspace, run: RunRecord) -> None:
    workspace.connection.execute("DELETE FROM runs WHERE id = ?", (run.id,))


def start_afresh(workspace: Workspace, run: RunRecord) -> RunRecord:
    """An empty run of the same name, from which all replies so far are hidden. Other runs keep theirs.

    The old run is only set aside, until `drop_set_aside` or `restore_set_aside`.
    """
    with workspace.transaction():
        _rename(workspace, run.name, run.name + _SET_ASIDE)
        new = create_run(workspace, run.name, run.model, run.definition)
        new.reply_floor = newest_reply(workspace)
        save_run(workspace, new)
        save_note(workspace, new, run.state.note)
        _carry_corrections(workspace, run, new)
    return new


def retire(workspace: Workspace, run: RunRecord) -> tuple[RunRecord, str]:
    """An empty run of the same name, and the name NAME~N under which the old one is kept."""
    with workspace.transaction():
        names = (f"{run.name}~{number}" for number in itertools.count(1))
        kept = next(name for name in names if not find_run(workspace, name))
        rename_run(workspace, run.name, kept)
        new = create_run(workspace, run.name, run.model, run.definition)
        _carry_corrections(workspace, run, new)
        return new, kept


def _carry_corrections(workspace: Workspace, old: RunRecord, new: RunRecord) -> None:
    """New replies are no reason to lose what people have said of the items."""
    execute, ids = workspace.connection.execute, {"old": old.id, "new": new.id}
    execute(
        "INSERT INTO corrections SELECT :new, number, item, body, created FROM corrections"
        " WHERE run = :old AND json_extract(body, '$.trial') IS NULL",
        ids,
    )
    execute(
        "INSERT INTO items SELECT :new, id, position, key, body FROM items"
        " WHERE run = :old AND id IN (SELECT item FROM corrections WHERE run = :new)",
        ids,
    )


def reinstate(workspace: Workspace, run: RunRecord, kept: str) -> None:
    """Undo `retire`."""
    with workspace.transaction():
        delete_run(workspace, run)
        rename_run(workspace, kept, run.name)


def newest_reply(workspace: Workspace) -> int:
    return int(workspace.connection.execute("SELECT coalesce(max(id), 0) FROM replies").fetchone()[0])


def drop_set_aside(workspace: Workspace, name: str) -> None:
    workspace.connection.execute("DELETE FROM runs WHERE name = ?", (name + _SET_ASIDE,))


def restore_set_aside(workspace: Workspace, run: RunRecord) -> None:
    """Delete the run, and bring back the one that it was to replace, if any."""
    with workspace.transaction():
        delete_run(workspace, run)
        _rename(workspace, run.name + _SET_ASIDE, run.name)


def rename_run(workspace: Workspace, old: str, new: str) -> None:
    _rename(workspace, old, new)
    workspace.connection.execute("UPDATE selections SET run = ? WHERE run = ?", (new, old))


def _rename(workspace: Workspace, old: str, new: str) -> None:
    workspace.connection.execute("UPDATE runs SET name = ? WHERE name = ?", (new, old))


def add_items(workspace: Workspace, run: RunRecord, items: Iterable[tuple[int, Item]]) -> None:
    """Store items, each with its position in the data, and their images."""
    rows = []
    for position, item in items:
        _keep_pictures(workspace, item)
        body = {name: getattr(item, name) for name in STORED_FIELDS if getattr(item, name) not in (None, ())}
        body["pictures"] = [[picture.digest, picture.name] for picture in item.pictures]
        body["metadata"] = without_signatures(item.metadata)
        if item.image_variants:
            body["image_variants"] = {style: [p.digest, p.name] for style, p in item.image_variants.items()}
        rows.append((run.id, item.id, position, item.key, json.dumps(body, default=str)))
    with workspace.transaction():
        workspace.connection.executemany("INSERT OR IGNORE INTO items VALUES (?,?,?,?,?)", rows)


def mend_pictures(workspace: Workspace, run: RunRecord, items: Iterable[Item]) -> None:
    """Put back the missing or damaged images of those items that the run has stored."""
    stored = {key for (key,) in workspace.connection.execute("SELECT id FROM items WHERE run = ?", (run.id,))}
    for item in items:
        if item.id in stored:
            with suppress(PictureError):  # the item may have come from the workspace itself
                _keep_pictures(workspace, item)


def _keep_pictures(workspace: Workspace, item: Item) -> None:
    for picture in (*item.pictures, *item.image_variants.values()):
        workspace.keep_picture(picture)


def load_items(workspace: Workspace, run: RunRecord) -> list[Item]:
    """As people have corrected them, and without those that they have excluded."""
    return corrected(stored_items(workspace, run), overlays_of(workspace, run.id))


def stored_items(workspace: Workspace, run: RunRecord, ids: Collection[str] | None = None) -> list[Item]:
    items = []
    among = "" if ids is None else "AND id IN (SELECT value FROM json_each(:ids))"
    query = f"SELECT body FROM items WHERE run = :run {among} ORDER BY position, id"
    for (text,) in workspace.connection.execute(query, {"run": run.id, "ids": json.dumps(list(ids or ()))}):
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
    count = max(run.state.planned_items, int(workspace.connection.execute(query, (run.id,)).fetchone()[0]))
    return count - sum(each.is_excluded for each in overlays_of(workspace, run.id).values())


def _record(row: tuple[Any, ...]) -> RunRecord:
    number, name, token, model, definition, state, *rest = row
    return RunRecord(number, name, token, model, json.loads(definition), RunState(**json.loads(state)), *rest)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
