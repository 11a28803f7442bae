"""JSON and JSON Lines, told apart by their content."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from scotoma.core.encoding import BAD_BYTES, has_bad_bytes
from scotoma.core.errors import InputError
from scotoma.core.text import plural
from scotoma.datasets.dataset import quote
from scotoma.datasets.formats.cut_off import CUT_OFF, ends_too_soon, whole_part
from scotoma.datasets.formats.read_hints import Wanted
from scotoma.datasets.names import normalise
from scotoma.datasets.table import Record, Table
from scotoma.datasets.values import TOO_DEEP, WrittenFloat, is_too_deep

_COMMENT_LINE = re.compile(r"^[ \t]*+(?:#|//).*", re.MULTILINE)
_RECORD_KEYS: tuple[str, ...] = (
    "question",
    "image",
    "references",
    "input",
    "prompt_implicit",
    "prompt_explicit",
)
_RECORD_KEYS += ("question_id", "query", "messages", "conversations", "conversation", "contents", "texts")
_GAP = re.compile(r"[\s,:\ufeff]*+")


class _RepeatedKey(dict[str, Any]):
    """An object that gives one key twice."""

    key: str


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        found = _RepeatedKey(found)
        found.key = Counter(key for key, _ in pairs).most_common(1)[0][0]
    return found


_DECODER = json.JSONDecoder(parse_float=WrittenFloat, object_pairs_hook=_object, strict=False)


class _Span(NamedTuple):
    value: Any
    start: int
    end: int


def read_json(text: str, wanted: Wanted) -> Table:
    text = _COMMENT_LINE.sub("", text)
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if len(lines) > 1 and not any(record.fault for record in _read_lines(lines[:1]).records):
        return _read_lines(lines)
    try:
        return _read_documents(text, wanted)
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        # It is still JSON Lines, with a broken first line, if the others are objects at the margin.
        objects = sum(line[0] == "{" and line.rstrip().endswith("}") for _, line in lines[1:])
        if objects and 2 * objects >= len(lines) - 1 and not lines[0][1].startswith("["):
            return _read_lines(lines)
        if ends_too_soon(error) and (whole := whole_part(text, _is_record)):
            return _read_cut_off(text, *whole, wanted)
        place = f"line {error.lineno}: " if isinstance(error, json.JSONDecodeError) else ""
        raise InputError(place + _cause(error)) from None


def _read_cut_off(text: str, whole: str, lost: int, wanted: Wanted) -> Table:
    """The whole records, and a bad row for the cut, as a cut in JSON Lines gives."""
    table = _read_documents(whole, wanted)
    where = "inside a record, which is dropped" if lost < len(text) else "before its closing bracket"
    fault = f"{CUT_OFF} {where}; recovered: the {plural(len(table.records), 'whole record')} before the cut"
    line = text.count("\n", 0, lost) + 1 if table.unit == "line" else len(table.records) + 1
    return replace(table, records=[*table.records, Record(line, {}, fault=fault)])


def _read_lines(lines: list[tuple[int, str]]) -> Table:
    records = []
    for number, line in lines:
        try:
            records += [_record(number, span, line) for span in list(_spans(line, 0))]
        except (ValueError, RecursionError) as error:
            records.append(Record(number, {}, fault=BAD_BYTES if has_bad_bytes(line) else _cause(error)))
    return Table.of(records, "line")


def _read_documents(text: str, wanted: Wanted) -> Table:
    """An array, an object that wraps one, an object of records by id, or objects one after another."""
    spans = list(_spans(text, 0))
    notes: tuple[str, ...] = ()
    lists: list[str] = []
    beside: dict[str, Any] = {}
    if len(spans) == 1 and isinstance(spans[0].value, list):
        spans = list(_spans(text, spans[0].start + 1, "]"))
    elif len(spans) == 1 and isinstance(spans[0].value, dict) and not _is_record(spans[0].value):
        parts = list(_spans(text, spans[0].start + 1, "}"))
        members = {key.value: span for key, span in zip(parts[0::2], parts[1::2], strict=True)}
        if _is_catalogue(spans[0].value):
            beside = {key: span.value for key, span in members.items() if key != "images"}
            spans = list(_spans(text, members["images"].start + 1, "]"))
        elif lists := [key for key, span in members.items() if _is_list_of_records(span.value)]:
            with_questions = [key for key in lists if _is_record(members[key].value[0])]
            key, notes = wanted.choose(with_questions or lists, "list")
            beside = {name: span.value for name, span in members.items() if name != key}
            spans = list(_spans(text, members[key].start + 1, "]"))
        elif members and all(isinstance(span.value, dict) for span in members.values()):
            spans = [span._replace(value={"id": key, **span.value}) for key, span in members.items()]
    # Where the records share a line, a line number would not tell them apart.
    on_one_line = len(spans) > 1 and text.find("\n", spans[0].start, spans[-1].start) < 0
    records, line, counted = [], 1, 0
    for number, span in enumerate(spans, 1):
        line += text.count("\n", counted, span.start)
        counted = span.start
        records.append(_record(number if on_one_line else line, span, text))
    table = Table.of(records, "record" if on_one_line else "line")
    return replace(table, notes=notes, has_splits=bool(lists), beside=beside)


def _is_record(value: dict[str, Any]) -> bool:
    named = any(normalise(key) in _RECORD_KEYS for key in value)
    return named and not _is_catalogue(value)


def _is_catalogue(value: dict[str, Any]) -> bool:
    """Whether `images` lists records about images, as in COCO, and not the images of one item."""
    images = value.get("images")
    if not isinstance(images, list) or "question" in value or "references" in value:
        return False
    return "annotations" in value or (_is_list_of_records(images) and not {"bytes", "path"} & set(images[0]))


def _is_list_of_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _spans(text: str, position: int, closer: str = "") -> Iterator[_Span]:
    """The values from `position` on, up to the closing bracket or the end of the text."""
    while True:
        gap = _GAP.match(text, position)
        start = gap.end() if gap else position
        if text[start : start + 1] == closer:
            return
        value, position = _DECODER.raw_decode(text, start)
        yield _Span(value, start, position)


def _record(line: int, span: _Span, text: str) -> Record:
    record = Record.of(line, span.value)
    if not text.isascii() and has_bad_bytes(text[span.start : span.end]):
        return replace(record, fault=BAD_BYTES)
    if is_too_deep(span.value):
        return replace(record, fault=TOO_DEEP)
    if isinstance(span.value, _RepeatedKey):
        return replace(record, fault=f"the field {quote(span.value.key)} is given twice")
    return record


def _cause(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return TOO_DEEP
    if isinstance(error, json.JSONDecodeError):
        before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :].lstrip(", \n")
        if after.startswith(("]", "}")) and (before.endswith(",") or error.doc[error.pos] == ","):
            return f"not valid JSON: a comma before the closing {after[0]} at column {error.colno}"
        if error.msg.startswith("Invalid \\"):
            return f"not valid JSON: a lone backslash at column {error.colno}; write \\\\, or / in a path"
        return f"not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
    return "not valid JSON: a number is too long"
