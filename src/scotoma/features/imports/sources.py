"""From files, folders and Python objects to entries."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from scotoma.core.errors import InputError
from scotoma.core.inputs import note_input
from scotoma.core.text import plural
from scotoma.datasets.dataset import BadRow, Problem, listing, quote
from scotoma.datasets.formats import Wanted, open_table
from scotoma.datasets.formats.files import data_files, existing_path
from scotoma.datasets.formats.read_hints import NO_SPLIT_FLAG
from scotoma.datasets.names import header_names, normalise
from scotoma.datasets.table import Record, Table
from scotoma.datasets.values import scalar_text, unpack, without_decimals
from scotoma.features.imports.entries import Entry, Format, Given, Sheet
from scotoma.features.imports.formats import FORMATS, OPENERS, replies

FIELDS = ("id", "reply", "model", "prompt", "corruption", "severity")

_USUAL_NAMES = {name for each in FORMATS for names in each.names.values() for name in names}
_HEADER_NAMES = (*FIELDS, *(name for each in FORMATS for name in each.columns if len(name) > 1))
_NOTES_SHOWN = 3


@dataclass
class Found:
    entries: list[Entry] = field(default_factory=list)
    bad_rows: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)  # each source, with the name of its format


def read_results(results: Any, given: Given) -> Found:
    if unknown := [name for name in given.columns if name not in FIELDS]:
        raise InputError(
            f"--column {unknown[0]}: a reply's fields are {', '.join(FIELDS)}. See also --data-column"
        )
    found = Found()
    wanted = Wanted(header_names([*_HEADER_NAMES, *given.columns.values()]), to_choose=NO_SPLIT_FLAG)
    for source, is_named in _sources(results):
        table = _open(source, wanted)
        sheets = ((each, Sheet(table, given, each.names)) for each in FORMATS)
        fitting = next(((each, sheet) for each, sheet in sheets if each.fits(sheet)), None)
        if fitting and not is_named and (reason := fitting[0].needless(fitting[1])):
            found.notes.append(f"{table.source} is left out, as {reason}")
        elif fitting:
            _read_sheet(fitting[0], _as_written_by(fitting[0], table, given), found)
        elif is_named:
            raise InputError(_why_unfit(table, given))
        else:
            found.notes.append(f"{table.source} is left out, as it holds no replies")
    if not found.files:
        raise InputError("there is no file of replies to import")
    if given.where and not found.entries and not found.bad_rows:
        raise InputError("--where: no reply meets all the conditions")
    return found


def _sources(results: Any) -> Iterator[tuple[Any, bool]]:
    """Each source, and whether it was named, and not just found in a folder."""
    if isinstance(results, Mapping):
        results = [{"id": item_id, "reply": reply} for item_id, reply in results.items()]
    several = isinstance(results, Sequence) and not isinstance(results, str) and all(map(_is_path, results))
    for source in results if several else [results]:
        path = existing_path(source) if _is_path(source) else None
        if _is_path(source) and not path:
            raise InputError(f"no such file: {source}")
        if path and path.is_dir():
            if not (files := _result_files(path)):
                raise InputError(f"{path} holds no file of replies; its subfolders are not searched")
            yield from ((file, False) for file in files)
        else:
            yield source, True


def _result_files(folder: Path) -> list[Path]:
    own_kinds = (path for path in folder.glob("[!.]*") if path.suffix.lower() in (".txt", ".eval"))
    return sorted([*data_files(folder), *filter(_of_own_kind, own_kinds)])


def _of_own_kind(path: Path) -> Table | None:
    try:
        return next(filter(None, (opener(path) for opener in OPENERS)), None) if path.is_file() else None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def _open(source: Any, wanted: Wanted) -> Table:
    path = existing_path(source) if _is_path(source) else None
    if path and (table := _of_own_kind(path)):
        note_input(path)
        return table
    return _by_id(open_table(source, wanted))


def _is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def _by_id(table: Table) -> Table:
    """Unfolds a JSON object from ids to replies, which reads as one record."""
    cells = table.records[0].cells if len(table.records) == 1 else {}
    named = any(normalise(column) in _USUAL_NAMES for column in cells)
    are_replies = any(isinstance(cell, str) for cell in cells.values()) and None not in map(
        scalar_text, cells.values()
    )
    if named or not are_replies or not table.source.lower().endswith(".json"):
        return table
    pairs = enumerate(cells.items(), 1)
    return replace(table, unit="record").with_records(Record(n, {"id": i, "reply": r}) for n, (i, r) in pairs)


def _as_written_by(kind: Format, table: Table, given: Given) -> Sheet:
    """The table as the format's own tool writes it, whatever has saved it since."""
    table = table.spelt(*given.columns.values(), *FIELDS, *kind.columns)
    if table.separator and (nested := set(kind.nested) & set(table.columns)):
        table = replace(table, records=[_unpacked(record, nested) for record in table.records])
    return Sheet(table, given, kind.names)


def _unpacked(record: Record, columns: Collection[str]) -> Record:
    try:
        return record.having(**{name: unpack(record.cells.get(name), f"the {name}") for name in columns})
    except BadRow as error:
        return replace(record, fault=record.fault or str(error))


def _doubts(kind: Format, sheet: Sheet) -> Iterator[str]:
    table = sheet.table
    yield from (f"{table.source}: {note}" for note in table.notes)
    noted = [record for record in table.records if record.notes]
    for record in noted[:_NOTES_SHOWN]:
        yield f"{table.source}, {table.unit} {record.line}: {'; '.join(record.notes)}"
    if len(noted) > _NOTES_SHOWN:
        yield f"{table.source} has such notes for {plural(len(noted) - _NOTES_SHOWN, 'more row')}"
    for name in ("id", "reply") if kind is replies.FORMAT else ():
        rivals = [each for each in kind.names[name] if each in table.columns]
        if len(rivals) > 1 and name not in (*rivals, *sheet.given.columns):
            yield (
                f"{table.source}: the {name} is read from {quote(rivals[0])}, and not from "
                f"{listing(rivals[1:])}; --column {name}=THEIRS chooses"
            )


def _read_sheet(kind: Format, sheet: Sheet, found: Found) -> None:
    table = sheet.table
    found.files[table.source] = kind.name
    found.notes += _doubts(kind, sheet)
    for name in sheet.given.columns:
        sheet.column(name)  # refuses a column that is not there
    wanted = {_column(table, name): values for name, values in sheet.given.where.items()}
    for number, record in enumerate(table.records):
        if not record.misfit and not all(holds(record.cells.get(each), wanted[each]) for each in wanted):
            continue
        try:
            if record.misfit:
                raise BadRow(record.misfit)
            entries = list(kind.read(sheet, record, number))
        except BadRow as error:
            found.bad_rows.append(str(Problem(table.source, record.line, None, str(error), True, table.unit)))
        else:
            where = f"{table.source}, {table.unit} {record.line}"
            found.entries += [replace(entry, where=where, folder=table.folder) for entry in entries]


def _column(table: Table, name: str) -> str:
    return Sheet(table, Given({name: name}), {}).column(name) or ""


def holds(cell: Any, values: Sequence[str]) -> bool:
    """The values may be one that has commas in it."""
    text = scalar_text(cell) or ""
    spellings = {text, without_decimals(text), text.lower() if text.lower() in ("true", "false") else text}
    return not spellings.isdisjoint((*map(str.strip, values), ",".join(values)))


def _why_unfit(table: Table, given: Given) -> str:
    if not table.records:
        return f"{table.source} holds no replies"
    if not table.columns:
        return f"{table.source}, {table.unit} {table.records[0].line}: {table.records[0].fault}"
    sheet = Sheet(table, Given(), FORMATS[-1].names)
    if not sheet.column("reply") and table.has("answer") and not given.has_data:
        return (
            f'{table.source} has no column "reply". Its columns are {listing(table.columns)}. If "answer" is '
            "the model's, pass --data DATA, the items that it answers; or else --column reply=THEIRS"
        )
    lacking = [name for name in ("id", "reply") if not sheet.column(name)]
    flags = " ".join(f"--column {name}=THEIRS" for name in lacking)
    return (
        f"{table.source} has no column {' and no '.join(map(quote, lacking))}. "
        f"Its columns are {listing(table.columns)}. Name yours with {flags}"
    )
