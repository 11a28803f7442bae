"""The reply cache, keyed by the content of the model and of the request."""

import json
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple

from scotoma.core.messages import Decoding, Reply, Request, Status, Turn
from scotoma.core.pictures import Picture
from scotoma.store.runs import now
from scotoma.store.trust import vetted
from scotoma.store.workspace import Workspace
from scotoma.transforms.corruptions.recipe import Corrupted
from scotoma.transforms.recipes import read_recipe

REPLY_COLUMNS = "text, status, input_tokens, output_tokens, picture, probabilities, details, notes, seconds"


class StoredReply(NamedTuple):
    id: int | None  # None for an error, which is never cached
    reply: Reply


class ReplyCache:
    """One model's replies, from those stored after `floor`."""

    def __init__(self, workspace: Workspace, model_key: str, floor: int) -> None:
        self._workspace = workspace
        self._connection = workspace.connection
        self._model_key = model_key
        self._floor = floor

    def find(self, request: Request) -> StoredReply | None:
        row = self._connection.execute(
            f"SELECT id, {REPLY_COLUMNS} FROM replies"
            " WHERE request = ? AND model_key = ? AND id > ? ORDER BY id DESC LIMIT 1",
            (request.key, self._model_key, self._floor),
        ).fetchone()
        return StoredReply(row[0], read_reply(self._workspace, *row[1:])) if row else None

    def has_cut_off(self) -> bool:
        """Whether a token limit may have ended any of them."""
        query = (
            "SELECT 1 FROM replies WHERE id > ? AND model_key = ?"
            " AND (status = 'truncated' OR json_extract(details, '$.finish_reason') IS NOT NULL)"
        )
        return bool(self._connection.execute(query, (self._floor, self._model_key)).fetchone())

    def keep_requests(self, requests: Iterable[Request]) -> None:
        """Before they are asked, and all at once: each reply's own commit then has less to write."""
        rows = [(request.key, request.body) for request in requests]
        with self._workspace.transaction():
            self._connection.executemany("INSERT OR IGNORE INTO requests VALUES (?,?)", rows)

    def add(self, request: Request, reply: Reply) -> StoredReply:
        if reply.status is Status.ERROR:
            return StoredReply(None, reply)
        nested = (
            json.dumps(each) if each else None for each in (reply.probabilities, reply.details, reply.notes)
        )
        usage = (reply.input_tokens, reply.output_tokens)
        if reply.picture:
            self._workspace.keep_picture(reply.picture)
        rest = (*usage, *nested, reply.picture and reply.picture.digest, now(), reply.seconds)
        cursor = self._connection.execute(
            "INSERT INTO replies VALUES (NULL,?,?,?,?,?,?,?,?,?,?,?,?)",
            (self._model_key, request.key, storable(reply.text), reply.status.value, *rest),
        )
        return StoredReply(cursor.lastrowid, reply)


def read_reply(workspace: Workspace, *columns: Any) -> Reply:
    text, status, input_tokens, output_tokens, digest, *nested, seconds = columns
    shares, details, notes = (each and json.loads(each) for each in nested)
    usage, drawn = (input_tokens, output_tokens), digest and workspace.picture(digest)
    return Reply(text, Status(status), None, *usage, shares, details, (*(notes or ()),), drawn, seconds)


def storable(text: str | None) -> str | None:
    """SQLite takes only valid UTF-8, and a reply cut inside a character is not that."""
    return text and text.encode(errors="backslashreplace").decode()


def read_request(workspace: Workspace, body: str) -> Request:
    record = json.loads(body)
    turns = tuple(
        Turn(turn["role"], tuple(p if isinstance(p, str) else _picture(workspace, p) for p in turn["parts"]))
        for turn in record["turns"]
    )
    decoding, labels = Decoding(**record["decoding"]), tuple(record["labels"])
    return Request(turns, decoding, record["sample"], labels, record.get("draws", False))


def _picture(workspace: Workspace, record: Mapping[str, Any]) -> Picture:
    if "recipe" not in record:
        return workspace.picture(record["picture"])
    recipe = read_recipe(record["recipe"], partial(_picture, workspace))
    return (vetted(workspace, recipe) if isinstance(recipe, Corrupted) else recipe).picture()
