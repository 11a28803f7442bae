"""One reply as a file gives it, and the format that it is read from."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Any, TypeVar

from scotoma.core.errors import InputError
from scotoma.core.items import Item
from scotoma.core.messages import Status
from scotoma.core.trials import BASELINE, Condition, Verdict
from scotoma.datasets.dataset import BadRow, listing, quote
from scotoma.datasets.names import normalise
from scotoma.datasets.table import Record, Table
from scotoma.datasets.values import is_list, scalar_text, to_text

# A probe and its condition. Its parent is the item's baseline or, for a later drawing, the first.
Place = tuple[str, Condition]
AT_BASELINE: Place = (BASELINE, {})

T = TypeVar("T")


@dataclass(frozen=True)
class Clues:
    """What a record says of its item besides the id. The join is checked against all of it."""

    asked: str = ""  # the question, or a prompt that should hold it
    options: tuple[str, ...] = ()  # as they were shown
    image: str = ""  # its name
    truth: Any = None  # the ground truth, as written
    details: Mapping[str, str] = field(default_factory=dict)  # the other short cells, by normalised column
    data_id: str = ""  # the id that the data has for it, where the record's own is just a number
    is_numbered: bool = False  # the record has no id, so `Entry.item_id` is made from its place
    position: int | None = None  # the item's place in its data, from 0
    may_be_truth: bool = False  # the reply's column has a name that the ground truth goes by too
    is_counted: bool = False  # `position` is only the record's own place in its file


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
    row: Mapping[str, Any] | None = None  # the item as a record of data, for `describing` to read
    clues: Clues = field(default_factory=Clues)
    benchmark: str = ""  # what its id is unique within, if its file says
    rule: str | None = None  # the grader that its benchmark's own scoring amounts to
    planned: int = 0  # the items that its harness set out to ask, if its file says
    order: tuple[int, ...] = ()  # of the options as shown, if not the item's own
    failure: str | None = None  # why there is no reply
    status: Status = Status.ANSWERED  # or else the provider's word that it was cut off or refused
    verdict: Verdict | None = None  # a person's, of an image that is not at hand
    parent_correct: bool | None = None  # how its parent was graded when its cue was chosen
    notes: tuple[str, ...] = ()  # for the report
    where: str = ""  # its file and line
    folder: Path | None = None  # where its row's image paths start

    @property
    def source(self) -> str:
        return self.where.rpartition(",")[0]


@dataclass(frozen=True)
class Given:
    """What the user says about the files."""

    columns: Mapping[str, str] = field(default_factory=dict)  # field -> their column
    corruption: str | None = None
    severity: int | str | None = None
    where: Mapping[str, Sequence[str]] = field(default_factory=dict)  # their column -> the values to take
    has_data: bool = False


@dataclass(frozen=True)
class Sheet:
    """A table of replies, whose fields are found under any of their usual names."""

    table: Table
    given: Given
    names: Mapping[str, Sequence[str]]  # by field, best first
    _found: dict[str, str | None] = field(default_factory=dict)
    _worked_out: dict[object, Any] = field(default_factory=dict)

    @property
    def stem(self) -> str:
        return PurePath(self.table.source).stem

    @property
    def records(self) -> list[Record]:
        return [record for record in self.table.records if not record.fault]

    def once(self, work: Callable[[Sheet], T]) -> T:
        """What takes the whole sheet to work out, and each record needs."""
        if work not in self._worked_out:
            self._worked_out[work] = work(self)
        found: T = self._worked_out[work]
        return found

    def refuse_corruption(self, what: str) -> None:
        if self.given.corruption or self.given.severity is not None:
            raise BadRow(f"{what} have no corruptions; leave out --corruption and --severity")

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

    def glance(self, record: Record, name: str) -> str:
        """As `text`, for another record than the one being read: never an error."""
        return scalar_text(record.cells.get(self.column(name) or "")) or ""

    def needed(self, record: Record, name: str) -> str:
        if not (text := self.text(record, name)):
            raise BadRow(f"the {name} is empty")
        return text


@dataclass(frozen=True)
class Format:
    name: str
    names: Mapping[str, Sequence[str]]  # each field's usual columns, where those are not just its own name
    fits: Callable[[Sheet], bool]
    read: Callable[[Sheet, Record, int], Iterator[Entry]]  # takes the record's number, from 0. Raises BadRow
    needless: Callable[[Sheet], str | None] = lambda sheet: None  # why to pass over it, if found in a folder
    others: Sequence[str] = ()  # the further columns that it reads, as it spells them
    nested: Sequence[str] = ()  # those of them that hold a list or an object

    @property
    def columns(self) -> tuple[str, ...]:
        return (*(name for names in self.names.values() for name in names), *self.others, *self.nested)
