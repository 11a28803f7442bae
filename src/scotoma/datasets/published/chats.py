"""Conversations, as LLaVA and ShareGPT store them, and as chat APIs take them under `messages`.

Each reply of the assistant is the ground truth of an item, and the turns before its question are its history.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from scotoma.core.items import PICTURE_MARKER
from scotoma.core.text import plural
from scotoma.datasets import names
from scotoma.datasets.conversations import ImagePart, Message, looks_like_messages, read_messages, text_of
from scotoma.datasets.dataset import BadRow
from scotoma.datasets.formats import Wanted
from scotoma.datasets.images import picture_list
from scotoma.datasets.inline import with_inline_options
from scotoma.datasets.table import Record, Table
from scotoma.datasets.values import is_blank, without_decimals

_COLUMNS = ("messages", "conversations", "conversation", "contents", "dialog", "dialogue", "texts", "prompt")
_IMAGE_COLUMNS = ("image", "images", *names.ALIASES["image"], *names.GUESSES["image"])
_ID_COLUMNS = ("id", "custom_id", *names.ALIASES["id"])
_ANSWER_COLUMNS = ("answer", *names.ALIASES["answer"], *names.GUESSES["answer"][:-1], "completion")
_LEADING_MARKS = re.compile(r"(?:<image \d+>\s*+)++")
_ROWS_SAMPLED = 20


def translate(table: Table, wanted: Wanted) -> Table | None:
    if table.has("question") or wanted.question_given:
        return None
    if table.has("body") and any(isinstance(each.cells.get("body"), Mapping) for each in table.records[:1]):
        table = table.with_records(map(_unwrapped, table.records))
    if not any(map(table.has, _COLUMNS)):
        return None
    table = table.spelt(*_COLUMNS, *_IMAGE_COLUMNS, *_ID_COLUMNS, *_ANSWER_COLUMNS, "system")
    sample = table.records[:_ROWS_SAMPLED]
    columns = (name for name in _COLUMNS if any(looks_like_messages(each.cells.get(name)) for each in sample))
    if not (column := next(columns, None)):
        return None
    groups = [_records(record, column) for record in table.records]
    notes = table.notes
    if split := sum(len(group) > 1 for group in groups):
        notes += (
            f"each reply in {plural(split, 'conversation')} of several turns is an item, asked after the "
            "turns before it; --where turn=1 keeps only the first",
        )
        groups = [list(_numbered(group, number)) for number, group in enumerate(groups, 1)]
    return replace(table.with_records(each for group in groups for each in group), notes=notes, layout="chat")


def _unwrapped(record: Record) -> Record:
    """A request in one of OpenAI's batch files."""
    body = record.cells.get("body")
    if not isinstance(body, Mapping) or "messages" not in body:
        return record
    cells = {name: cell for name, cell in record.cells.items() if name not in ("body", "method", "url")}
    return replace(record, cells=cells | {"messages": body["messages"]})


def _numbered(group: list[Record], number: int) -> Iterator[Record]:
    for turn, record in enumerate(group, 1):
        written = without_decimals(record.text("id")) or str(number)
        yield record.having(id=f"{written}-{turn}" if len(group) > 1 else written, turn=turn)


def _records(record: Record, column: str) -> list[Record]:
    cells = {name: cell for name, cell in record.cells.items() if name != column}
    if "id" not in cells and (named := next((name for name in _ID_COLUMNS if name in cells), None)):
        cells["id"] = cells.pop(named)
    held = [cells.pop(name) for name in _IMAGE_COLUMNS if name in cells]
    key = next((name for name in _ANSWER_COLUMNS if not is_blank(cells.get(name))), None)
    try:
        if record.misfit:
            raise BadRow(record.misfit)
        listed = [each for cell in held for each in picture_list(cell) if not is_blank(each)]
        exchanges = list(exchanges_of(read_messages(record.cells.get(column), "the conversation"), listed))
        if key:  # then a last turn of the assistant is some model's reply
            exchanges = [exchanges[-1] | {"answer": _given_answer(cells.pop(key))}]
    except BadRow as error:
        return [replace(record, cells=cells | {"question": None}, fault=str(error))]
    records = [replace(record, cells=cells | exchange) for exchange in exchanges]
    return records if {"options", "choices"} & set(cells) else [*map(with_inline_options, records)]


def _given_answer(cell: Any) -> Any:
    """TRL's `completion` is itself a list of messages."""
    return text_of(read_messages(cell, "the answer")[-1].parts) if looks_like_messages(cell) else cell


def exchanges_of(messages: list[Message], listed: list[Any]) -> Iterator[dict[str, Any]]:
    """The native cells for each turn of the user. `listed` has the images that stand in other columns."""
    system = {"system": text_of(messages[0].parts)} if messages and messages[0].role == "system" else {}
    messages = messages[len(system) :]
    if not any(message.role == "user" for message in messages):
        raise BadRow("the conversation has no turn of the user")
    images = _Images(listed, messages)
    history: list[dict[str, str]] = []
    for place, message in enumerate(messages):
        text = images.marked(message.parts) if message.role == "user" else text_of(message.parts)
        if message.role == "user":
            cells: dict[str, Any] = system | {"question": text if history else _with_images_first(text)}
            cells |= {"image": list(images.shown)} if images.shown else {}
            cells |= {"history": list(history)} if history else {}
            yield cells | ({"answer": text_of(messages[place + 1].parts)} if messages[place + 1 :] else {})
        history.append({"role": message.role, "content": text})


class _Images:
    """Numbers a conversation's images in the order in which they are shown."""

    def __init__(self, listed: list[Any], messages: list[Message]) -> None:
        self.shown: list[Any] = []
        parts = [part for message in messages if message.role == "user" for part in message.parts]
        marks = [number for part in parts if isinstance(part, str) for number in PICTURE_MARKER.findall(part)]
        own = [part.cell for part in parts if isinstance(part, ImagePart) and part.cell is not None]
        places = len(marks) + sum(isinstance(part, ImagePart) and part.cell is None for part in parts)
        # Some files both attach an image and mark it, or attach it and list it too.
        self._ignores_marks = bool(own) and (not listed or listed == own) and not any(marks)
        self._takes_own = bool(own) and not listed and any(marks)
        self._waiting = own if self._takes_own else [] if listed == own else list(listed)
        self._is_numbered = any(marks)
        self._unplaced = len(self._waiting) if self._is_numbered else max(len(self._waiting) - places, 0)

    def marked(self, parts: list[str | ImagePart]) -> str:
        """The text of the user's next turn. Images that no turn places open the first."""
        opening = "".join(self._next() for _ in range(self._unplaced))
        self._unplaced = 0
        texts = ["" if self._is_numbered else opening]
        for part in parts:
            if isinstance(part, str):
                texts.append(part if self._is_numbered else PICTURE_MARKER.sub(self._for_mark, part).strip())
            elif not self._is_numbered or not (part.cell is None or self._takes_own):
                texts.append(self._next() if part.cell is None else self._show(part.cell))
        return "\n".join(filter(None, texts))

    def _for_mark(self, mark: re.Match[str]) -> str:
        return "" if self._ignores_marks else self._next()

    def _next(self) -> str:
        if not self._waiting:
            raise BadRow("the conversation marks more images than the row lists")
        return self._show(self._waiting.pop(0))

    def _show(self, cell: Any) -> str:
        self.shown.append(cell)
        return f"<image {len(self.shown)}>"


def _with_images_first(question: str) -> str:
    """Images that open a question need no marks, since that is where they go in any item."""
    leading = _LEADING_MARKS.match(question)
    rest = question[leading.end() :] if leading else question
    return rest if rest and not PICTURE_MARKER.search(rest) else question
