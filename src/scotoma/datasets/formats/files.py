"""One data file, in whichever format it turns out to be."""

from __future__ import annotations

import os
import re
from dataclasses import replace
from pathlib import Path

from scotoma.core.errors import InputError
from scotoma.datasets.formats.arrow import read_parquet
from scotoma.datasets.formats.delimited import read_delimited
from scotoma.datasets.formats.json_text import read_json
from scotoma.datasets.formats.text import decode
from scotoma.datasets.formats.wanted import Wanted
from scotoma.datasets.formats.workbook import read_workbook
from scotoma.datasets.table import Table

_JSON = (".jsonl", ".json", ".ndjson")
DATA_SUFFIXES = (*_JSON, ".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".parquet", ".pq")

_LOOKS_LIKE_JSON = re.compile(r'\s*+(?:\[\s*+)?\{\s*+"')
_GENERIC_STEMS = ("items", "questions", "captions", "metadata", "data", "train", "validation", "test")
_FORMATS = "JSONL, JSON, CSV, TSV, xlsx or Parquet"


def existing_path(name: str | os.PathLike[str]) -> Path | None:
    """The file or folder of this name. A text that could name none, such as a long URL, is no error."""
    try:
        path = Path(name).expanduser()
        return path if os.fspath(name) and path.exists() else None
    except (OSError, RuntimeError):  # RuntimeError: ~ names no user
        return None


def read_file(path: Path, wanted: Wanted) -> Table:
    try:
        table = _read(path, wanted)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return replace(table, source=str(path), name=_name_of(path), folder=path.parent)


def _name_of(path: Path) -> str:
    """A file's stem, or its folder's name where the stem would fit any data set."""
    return (path.stem.lower() in _GENERIC_STEMS and path.absolute().parent.name) or path.stem


def _read(path: Path, wanted: Wanted) -> Table:
    suffix = path.suffix.lower()
    with path.open("rb") as file:
        signature = file.read(4)
    if signature == b"PAR1" or suffix in (".parquet", ".pq"):
        return read_parquet([path])
    if signature == b"\xd0\xcf\x11\xe0":
        raise InputError("an old or password-protected Excel workbook: save it as plain xlsx, or as CSV")
    if suffix not in (*DATA_SUFFIXES, ".txt"):
        raise InputError(f"unknown format {suffix or 'with no extension'}; it should be {_FORMATS}")
    if signature == b"PK\x03\x04" or suffix in (".xlsx", ".xlsm"):
        return read_workbook(path, wanted)
    text, notes = decode(path.read_bytes())
    if suffix in _JSON or _LOOKS_LIKE_JSON.match(text):
        table = read_json(text, wanted)
    else:
        table = read_delimited(text, wanted.names, "," if suffix == ".csv" else "\t")
    return replace(table, notes=notes + table.notes)
