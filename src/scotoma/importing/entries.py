"""One reply as a file gives it, and the format that it is read from."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from scotoma.core.errors import InputError
from scotoma.core.items import Item
from scotoma.core.trials import BASELINE, Condition
from scotoma.datasets.names import normalise
from scotoma.datasets.problems import BadRow, listing, quote
from scotoma.datasets.table import Record, Table
from scotoma.datasets.values import is_list, to_text

# A probe and its condition. Any probe but the baseline has the item's baseline as its parent.
Place = tuple[str, Condition]
AT_BASELINE: Place = (BASELINE, {})


@dataclass(frozen=True)
class Entry:
    item_id: str
    text: str
    places: tuple[Place, ...] = (AT_BASELINE,)  # one reply may serve several trials
    is_raw: bool = True  # or else `text` is only the answer that someone else read from the reply
    model: str = ""
    prompt: str = ""
    shows_pictures: bool = True
    item: Item | None = None  # the item, as far as the record itself tells
    where: str = ""  # its file and line


@dataclass(frozen=True)
class Given:
    """What the user says about the files."""

    columns: Mapping[str, str] = field(default_factory=dict)  # field -> their column
    corruption: str | None = None
    severity: int | str | None = None


@dataclass(frozen=True)
class Sheet:
    """A table of replies, whose fields are found under any of their usual names."""

    table: Table
    given: Given
    names: Mapping[str, Sequence[str]]  # by field, best first
    _found: dict[str, str | None] = field(default_factory=dict)

    def column(self, name: str) -> str | None:
        if name not in self._found:
            theirs = self.given.columns.get(name)
            columns = {normalise(column): column for column in self.table.columns}
            wanted = [normalise(theirs)] if theirs else self.names.get(name, (name,))
            self._found[name] = next((columns[each] for each in wanted if each in columns), None)
            if theirs and not self._found[name]:
                known = listing(self.table.columns)
                raise InputError(
                    f"{self.table.source} has no column {quote(theirs)}. Its columns are {known}"
                )
        return self._found[name]

    def has(self, record: Record, name: str) -> bool:
        return self.column(name) in record.cells

    def text(self, record: Record, name: str) -> str:
        value: Any = record.cells.get(self.column(name) or "")
        # Batched decoding gives a list of one.
        return to_text(value[0] if is_list(value) and len(value) == 1 else value, f"the {name}")

    def needed(self, record: Record, name: str) -> str:
        if not (text := self.text(record, name)):
            raise BadRow(f"the {name} is empty")
        return text


@dataclass(frozen=True)
class Format:
    name: str
    names: Mapping[str, Sequence[str]]  # each field's usual columns, where those are not just its own name
    fits: Callable[[Sheet], bool]
    read: Callable[[Sheet, Record, int], Entry]  # takes the record's number, from 0. Raises BadRow
