"""Raw records, as every format hands them over."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from scotoma.datasets.dataset import quote
from scotoma.datasets.names import column_key
from scotoma.datasets.values import clean, is_blank, scalar_text


@dataclass(frozen=True)
class Record:
    line: int
    cells: Mapping[str, Any]
    extra: tuple[Any, ...] = ()  # the fields beyond the header's last column
    fault: str | None = None  # why the record cannot be read
    notes: tuple[str, ...] = ()  # what was repaired in it

    @classmethod
    def of(cls, line: int, value: object) -> Record:
        if not isinstance(value, Mapping):
            return cls(line, {}, fault="the record is not an object with named fields")
        return cls(line, {clean(str(name)): cell for name, cell in value.items()})

    def text(self, column: str) -> str:
        """A cell for a quick look: empty where it is no single value."""
        return scalar_text(self.cells.get(column)) or ""

    def having(self, /, **cells: Any) -> Record:
        return replace(self, cells={**self.cells, **cells})

    def renamed(self, names: Mapping[str, str]) -> Record:
        cells: dict[str, Any] = {}
        fault = self.fault
        for column, cell in self.cells.items():
            if is_blank(cells.get(name := names[column])):
                cells[name] = cell
            elif not is_blank(cell):
                fault = fault or f"the field {quote(name)} is given twice"
        return replace(self, cells=cells, fault=fault)

    @property
    def misfit(self) -> str | None:
        """Why it cannot be read, for a reader that mends no shifted fields."""
        if self.fault or all(map(is_blank, self.extra)):
            return self.fault
        return "it has more fields than the header; a text with a separator in it needs quotes"


@dataclass(frozen=True)
class Table:
    columns: tuple[str, ...]
    records: list[Record]
    unit: str = "record"
    notes: tuple[str, ...] = ()  # warnings about the source as a whole
    # Set where cells are told apart by their place, so that a stray separator shifts them.
    separator: str | None = None
    has_splits: bool = False  # whether the source is one in which `--split` can choose
    source: str = "items"
    name: str = "items"
    folder: Path = Path()  # where relative image paths start
    image_folders: tuple[str, ...] = ()  # inside that one, or inside `--images`, where they may be instead
    beside: Mapping[str, Any] = field(
        default_factory=dict
    )  # the rest of the JSON object that lists the records
    named_by_folder: bool = False  # its name is then only a label, and says nothing about its layout
    layout: str | None = None  # the published layout that the records were translated from

    @classmethod
    def of(cls, records: Iterable[Record], unit: str = "record") -> Table:
        """The table of records that each name their own fields."""
        kept = [record for record in records if record.cells or record.fault]
        columns = dict.fromkeys(name for record in kept for name in record.cells)
        return cls(tuple(columns), kept, unit)

    def has(self, *names: str) -> bool:
        """Whether it has all these columns, in any letter case and spacing."""
        return set(map(column_key, names)) <= set(map(column_key, self.columns))

    def spelt(self, *names: str) -> Table:
        """The table with those of these columns that it has under just these names."""
        spellings = {column_key(name): name for name in names}
        renamed = {column: spellings.get(column_key(column), column) for column in self.columns}
        if all(old == new for old, new in renamed.items()):
            return self
        records = [record.renamed(renamed) for record in self.records]
        return replace(self, columns=tuple(dict.fromkeys(renamed.values())), records=records)

    def with_records(self, records: Iterable[Record]) -> Table:
        """The same source, with records that name their own fields."""
        fresh = Table.of(records)
        return replace(self, columns=fresh.columns, records=fresh.records, separator=None, beside={})
