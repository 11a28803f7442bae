"""Inspect's logs: one JSON document, or a `.eval` archive with a member for each sample."""

import copy
import json
import re
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from scotoma.core.errors import InputError
from scotoma.core.messages import Status
from scotoma.datasets.dataset import BadRow
from scotoma.datasets.published.inspect_ai import as_item
from scotoma.datasets.table import Record, Table
from scotoma.datasets.values import is_list, scalar_text, to_text
from scotoma.features.imports import rules
from scotoma.features.imports.entries import AT_BASELINE, Clues, Entry, Format, Sheet

_LAYOUT = "Inspect log"
_START = re.compile(rb'[^{]{0,8}\{[^{\[]*"eval"\s*:\s*\{')
_ZSTANDARD = 93
_LARGEST_MEMBER = 2**28
_HEADERS = ("header.json", "_journal/start.json")  # a log that was never finished has only the second
_USED = ("id", "epoch", "input", "choices", "target", "metadata", "messages", "output", "error")
_STOPS = {"max_tokens": Status.TRUNCATED, "model_length": Status.TRUNCATED, "content_filter": Status.REFUSED}
_ATTACHMENT = "attachment://"


def open_results(path: Path) -> Table | None:
    """A record for each sample, if the file is a log."""
    try:
        if path.suffix.lower() == ".eval":
            header, samples = _read_archive(path)
        elif path.suffix.lower() == ".json" and (header := _read_document(path)):
            samples = [_slim(each) for each in header.get("samples") or ()]
        else:
            return None
        about = header["eval"]
        facts = {"model": about.get("model"), "task": about.get("task"), "planned": _planned(header)}
    except (zipfile.BadZipFile, zlib.error, OSError, ValueError, RuntimeError, LookupError, TypeError,
            AttributeError, EOFError) as error:  # fmt: skip
        raise InputError(f"{path} cannot be read as an Inspect log: {error}") from None
    if not samples:
        raise InputError(f"{path} is an Inspect log that holds no samples")
    table = Table.of((Record.of(number, each) for number, each in enumerate(samples, 1)), "sample")
    return replace(table, source=str(path), folder=path.parent, beside=facts, layout=_LAYOUT)


def _read_document(path: Path) -> Any:
    with path.open("rb") as file:
        return json.loads(path.read_bytes()) if _START.match(file.read(4096)) else None


def _read_archive(path: Path) -> tuple[Any, list[Any]]:
    with zipfile.ZipFile(path) as archive:
        members = {each.filename: each for each in archive.infolist()}  # a sample logged again comes later
        if not (header := next((members[name] for name in _HEADERS if name in members), None)):
            raise ValueError(f"it has no {_HEADERS[0]}")
        samples = (each for name, each in members.items() if re.fullmatch(r"samples/.+\.json", name))
        return _member(archive, header), [_slim(_member(archive, each)) for each in samples]


def _member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Any:
    if member.file_size > _LARGEST_MEMBER:
        raise ValueError(f"{member.filename} is over the limit of {_LARGEST_MEMBER >> 20} MB")
    if member.compress_type != _ZSTANDARD:
        with archive.open(member) as file:
            return json.loads(file.read(member.file_size))
    import pyarrow as pa

    # zipfile reads Zstandard only from Python 3.14, so it hands over the bytes as they are stored.
    stored = copy.copy(member)
    stored.compress_type, stored.file_size = zipfile.ZIP_STORED, member.compress_size
    del stored.CRC
    data = pa.CompressedInputStream(pa.BufferReader(archive.read(stored)), "zstd").read(member.file_size)
    if zlib.crc32(data) != member.CRC:
        raise ValueError(f"{member.filename} is damaged")
    return json.loads(data)


def _planned(header: Mapping[str, Any]) -> int:
    """A log that ended well holds all that its --limit let it ask."""
    dataset, limit = header["eval"].get("dataset") or {}, (header["eval"].get("config") or {}).get("limit")
    if ids := dataset.get("sample_ids"):
        return len(ids)
    if header.get("status") == "success":
        return 0
    count = int(dataset.get("samples") or 0)
    return len(range(count)[slice(*limit) if isinstance(limit, list) else slice(limit)])


def _slim(sample: Any) -> Any:
    """Without its events, which repeat all the rest, and with its attachments in their places."""
    if not isinstance(sample, dict):
        return sample
    attachments = sample.get("attachments") or {}

    def whole(value: Any) -> Any:
        if isinstance(value, str) and value.startswith(_ATTACHMENT):
            return attachments.get(value.removeprefix(_ATTACHMENT), value)
        if isinstance(value, dict):
            return {name: whole(each) for name, each in value.items()}
        return [whole(each) for each in value] if isinstance(value, list) else value

    return {name: whole(sample.get(name)) for name in _USED}


def _read(sheet: Sheet, record: Record, number: int) -> Iterator[Entry]:
    sheet.refuse_corruption("Inspect's samples")
    cells, facts = record.cells, sheet.table.beside
    row = as_item(Record(0, {name: cells[name] for name in ("input", "choices", "target", "metadata")}))
    if row.fault:
        raise BadRow(row.fault)
    choice = _part(cells["output"], "choices", 0)
    text = _text(_part(choice, "message", "content") or _part(cells["output"], "completion"))
    error = _part(cells["error"], "message") or cells["error"] or _part(cells["output"], "error")
    epoch = cells["epoch"] if isinstance(cells["epoch"], int) else 1
    turns = cells["messages"] if is_list(cells["messages"]) else ()
    asked = [_text(each.get("content")) for each in turns if _part(each, "role") == "user"]
    task = (scalar_text(facts["task"]) or "").rpartition("/")[2]
    options = (
        tuple(to_text(each, "a choice") for each in cells["choices"]) if is_list(cells["choices"]) else ()
    )
    yield Entry(
        sheet.needed(record, "id"),
        text,
        (AT_BASELINE,) if epoch <= 1 else (("repeat", {"sample": epoch - 1}),),
        model=scalar_text(facts["model"]) or "",
        prompt=next(iter(asked), ""),
        row={"id": cells["id"], **row.cells},
        clues=Clues(asked=row.text("question"), options=options, truth=row.cells.get("answer")),
        benchmark=task or sheet.stem,
        rule=rules.rule_of(task),
        planned=facts["planned"],
        failure=str(error) if error and not text else None if choice or text else "the sample has no output",
        status=_STOPS.get(str(_part(choice, "stop_reason")), Status.ANSWERED),
    )


def _part(value: Any, *steps: str | int) -> Any:
    try:
        for step in steps:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value


def _text(content: Any) -> str:
    """A message's text, without its images and its reasoning."""
    if is_list(content):
        content = "\n".join(str(_part(each, "text")) for each in content if _part(each, "type") == "text")
    return to_text(content, "a message")


FORMAT = Format(_LAYOUT, {}, lambda sheet: sheet.table.layout == _LAYOUT, _read)
