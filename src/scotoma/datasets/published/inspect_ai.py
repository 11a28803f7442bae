"""Inspect's samples: `input` is a text or chat messages, with `choices`, `target` and `metadata`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import count, groupby
from typing import Any

from scotoma.datasets.dataset import BadRow, listing, quote
from scotoma.datasets.formats import Wanted
from scotoma.datasets.names import header_names, is_series, normalise
from scotoma.datasets.realign import straightened
from scotoma.datasets.table import Record, Table
from scotoma.datasets.values import is_blank, is_list, parse_literal, to_text, unpack

_USED = ("input", "target", "metadata", "sandbox", "files", "setup", "checkpoint")
_RESERVED = header_names() - {"category", "pair"}


def translate(table: Table, wanted: Wanted) -> Table | None:
    is_mapped = {"input", "target"} & wanted.names  # by --column
    if not table.has("input") or table.has("question") or is_mapped:
        return None
    table = table.spelt(*_USED, "choices", "answer")
    columns = set(table.columns)
    if not {"target", "choices"} & columns and not any(is_list(r.cells.get("input")) for r in table.records):
        return None
    return replace(table.with_records(map(as_item, straightened(table))), layout="Inspect")


def as_item(record: Record) -> Record:
    """A sample in native columns."""
    cells = {column: cell for column, cell in record.cells.items() if column not in _USED}
    cells |= {"question": None, "answer": record.cells.get("target", cells.get("answer"))}
    try:
        cells = dict(_metadata(record.cells.get("metadata"))) | cells | _prompt(record.cells.get("input"))
    except BadRow as error:
        return replace(record, cells=cells, fault=record.fault or str(error))
    return replace(record, cells=cells)


def _metadata(value: Any) -> Iterator[tuple[str, Any]]:
    value = unpack(value, "the metadata")
    for name, each in value.items() if isinstance(value, Mapping) else [("metadata", value)]:
        key = normalise(name)
        yield f"metadata_{name}" if key in _RESERVED or is_series(key) else str(name), each


def _prompt(value: Any) -> dict[str, Any]:
    messages = parse_literal(value) if isinstance(value, str) else value
    if not is_list(messages) or not all(isinstance(each, Mapping) for each in messages):
        return {"question": value}
    roles = [str(message.get("role")) for message in messages]
    if "user" not in roles or not set(roles) <= {"system", "user"}:
        raise BadRow(f"an item is one question, but the input's turns are {listing(roles, 6)}")
    system, user = (
        [part for message in messages if message["role"] == role for part in _parts(message.get("content"))]
        for role in ("system", "user")
    )
    if any(kind == "image" for kind, _ in system):
        raise BadRow("the system message holds an image")
    # Images that stand together go first, as in any item. Those among the text keep their places.
    is_mixed = len(list(groupby(kind for kind, _ in user))) > 2
    numbers = count(1)
    texts = [each if kind == "text" else f"<image {next(numbers)}>" * is_mixed for kind, each in user]
    found = {
        "question": "\n".join(filter(None, texts)),
        "image": [each for kind, each in user if kind == "image"],
        "system": "\n".join(text for _, text in system),
    }
    return {field: each for field, each in found.items() if each}


def _parts(content: Any) -> Iterator[tuple[str, Any]]:
    for part in content if is_list(content) else [content]:
        kind = part.get("type") if isinstance(part, Mapping) else "text"
        if kind == "text":
            yield kind, to_text(part.get("text") if isinstance(part, Mapping) else part, "a message's text")
        elif kind != "image":
            raise BadRow(f"the input holds {quote(str(kind))} content; only text and images are read")
        elif is_blank(part.get("image")):
            raise BadRow("an image in the input is empty")
        else:
            yield kind, part["image"]
