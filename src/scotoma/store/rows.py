"""All the rows that one run has in a workspace: taken out of one, and put into another.

Tables and columns are found from the database itself, so a new table with a `run` column needs nothing here.
"""

from __future__ import annotations

import json
import sqlite3
import uuid
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from scotoma.core.hashing import content_key
from scotoma.store.runs import RunRecord, get_run, newest_reply
from scotoma.store.trust import FROM_BUNDLE
from scotoma.store.workspace import Workspace
from scotoma.transforms.recipes import source_digest

Row = dict[str, Any]
Rows = dict[str, list[Row]]  # by table

_STAY = ("ledger",)  # batch jobs belong to the account and the workspace that sent them


def tables_of(connection: sqlite3.Connection) -> dict[str, dict[str, str]]:
    """Each table's columns, with their types."""
    query = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY rowid"
    return {
        table: dict(connection.execute("SELECT name, type FROM pragma_table_info(?)", (table,)))
        for (table,) in connection.execute(query).fetchall()
        if table not in _STAY
    }


def take_rows(workspace: Workspace, run: RunRecord, phrases: Collection[str] | None = None) -> Rows:
    """`phrases` are the texts whose vectors the run's checker is asked for. By default, all that it has."""

    def select(table: str, where: str, *values: object) -> list[Row]:
        cursor = workspace.connection.execute(f"SELECT * FROM {table} WHERE {where}", values)
        names = [column[0] for column in cursor.description]
        return [dict(zip(names, row, strict=True)) for row in cursor]

    rows = {"runs": select("runs", "id = ?", run.id)}
    for table, columns in tables_of(workspace.connection).items():
        if "run" in columns:
            rows[table] = select(table, "run = ?", run.name if columns["run"] == "TEXT" else run.id)
    rows["replies"] = select("replies", "id IN (SELECT reply FROM trials WHERE run = ?)", run.id)
    rows["requests"] = select("requests", "key IN (SELECT request FROM trials WHERE run = ?)", run.id)
    own = set(picture_digests(rows))
    rows["embeddings"] = [
        row
        for row in select("embeddings", "model_key = ?", (run.state.checker or {}).get("key"))
        if row["content"] in own or (row["kind"] == "text" and (phrases is None or row["content"] in phrases))
    ]
    return rows


def put_rows(workspace: Workspace, rows: Rows, name: str) -> RunRecord:
    """Store them as the run `name`, within the caller's transaction.

    Nobody vouches for them, so their replies and vectors are filed where no other run will find them.
    """
    connection, token = workspace.connection, FROM_BUNDLE + uuid.uuid4().hex
    (run,) = rows["runs"]
    state, checker_key = json.loads(run["state"]), content_key("imported", token)
    if state.get("checker"):
        state["checker"]["key"] = checker_key
    own = {"id": None, "name": name, "token": token, "state": json.dumps(state), "reply_floor": 0}
    insert(connection, "runs", [run | own])
    record = get_run(workspace, name)
    numbers = {row["id"]: number for number, row in enumerate(rows["replies"], newest_reply(workspace) + 1)}
    replies = [row | {"id": numbers[row["id"]], "model_key": f"imported {token}"} for row in rows["replies"]]
    insert(connection, "replies", replies)
    insert(connection, "requests", rows["requests"], "OR IGNORE")
    insert(connection, "embeddings", [row | {"model_key": checker_key} for row in rows["embeddings"]])
    trials = [row | {"reply": numbers.get(row["reply"])} for row in rows["trials"]]
    for table, columns in tables_of(connection).items():
        if "run" in columns:
            owner = {"run": name if columns["run"] == "TEXT" else record.id}
            held = trials if table == "trials" else rows[table]
            # Such as a selection, whose name the workspace may have in use.
            insert(connection, table, [row | owner for row in held], "OR IGNORE")
    return record


def insert(connection: sqlite3.Connection, table: str, rows: list[Row], on_conflict: str = "") -> None:
    """The table and the columns are the database's own, never names from outside."""
    if rows:
        names, marks = ", ".join(f'"{name}"' for name in rows[0]), ", ".join("?" * len(rows[0]))
        values = (tuple(row.values()) for row in rows)
        connection.executemany(f"INSERT {on_conflict} INTO {table} ({names}) VALUES ({marks})", values)


def picture_digests(rows: Mapping[str, Iterable[Row]]) -> Iterator[str]:
    """Of each image that the rows name, as an item's, a reply's, or a part or the source of a request's."""
    for row in rows["items"]:
        yield from (digest for digest, _ in named_pictures(json.loads(row["body"])))
    yield from (row["picture"] for row in rows["replies"] if row.get("picture") is not None)
    for row in rows["requests"]:
        for part in (part for turn in json.loads(row["body"])["turns"] for part in turn["parts"]):
            if not isinstance(part, str):
                yield source_digest(part)


def named_pictures(item: Row) -> Iterable[list[str]]:
    """The digest and name of each image in an item's stored body."""
    return [*item["pictures"], *item.get("image_variants", {}).values()]
