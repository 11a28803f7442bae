"""One data file, in whichever format it turns out to be."""

from __future__ import annotations

import os
import re
from dataclasses import replace
from pathlib import Path

from scotoma.core.encoding import decode
from scotoma.core.errors import InputError
from scotoma.core.inputs import note_input
from scotoma.core.limits import MAX_BASE64_BYTES
from scotoma.core.spool import LARGE_FILE, LARGE_VALUE, spool
from scotoma.datasets.formats import headerless
from scotoma.datasets.formats.arrow import read_parquet
from scotoma.datasets.formats.decompression_limit import FIELD_LIMITS
from scotoma.datasets.formats.delimited import read_delimited
from scotoma.datasets.formats.json_text import read_json
from scotoma.datasets.formats.read_hints import Wanted
from scotoma.datasets.formats.workbook import read_workbook
from scotoma.datasets.table import Table

_JSON = (".jsonl", ".json", ".ndjson")
DATA_SUFFIXES = (*_JSON, ".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".parquet", ".pq")

_LOOKS_LIKE_JSON = re.compile(r'\s*+(?:\[\s*+)?\{\s*+"')
_FENCE = re.compile(r"```\w* *(?=\n)")
# A whole field that is a JPEG, PNG or WebP file.
_BASE64_IMAGE = re.compile(
    rb"""(?<![^"'\t,;|])(?:/9j/|iVBOR|UklGR)[A-Za-z0-9+/]{%d,}+={0,2}(?![^"'\t,;|\r\n])""" % LARGE_VALUE
)
_CHUNK = 2**20
_GENERIC_STEMS = ("items", "questions", "captions", "metadata", "data", "train", "validation", "test")
_FORMATS = "JSONL, JSON, CSV, TSV, xlsx or Parquet"


def existing_path(name: str | os.PathLike[str]) -> Path | None:
    """The file or folder of this name. A text that could name none, such as a long URL, is no error."""
    try:
        path = Path(name).expanduser()
        return path if os.fspath(name) and path.exists() else None
    except (OSError, RuntimeError):  # RuntimeError: ~ names no user
        return None


def data_files(folder: Path) -> list[Path]:
    """Without hidden files, and the lock files of open workbooks."""
    return [
        path
        for path in sorted(folder.glob("*"))
        if path.suffix.lower() in DATA_SUFFIXES and path.is_file() and not path.name.startswith((".", "~$"))
    ]


def read_file(path: Path, wanted: Wanted, root: Path | None = None) -> Table:
    """`root` is the folder that is being read, where the file is one of many in it."""
    note_input(path)
    try:
        table = _read(path, wanted)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except MemoryError:
        raise InputError(f"{path} does not fit in memory. The limits are {FIELD_LIMITS}") from None
    name = _name_of(path)
    table = replace(table, source=str(path), name=name, folder=path.parent, named_by_folder=name != path.stem)
    return headerless.placed(table, path, root) if table.layout == headerless.LAYOUT else table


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
    _refuse_endless_field(path)
    text, notes = decode(_with_images_spooled(path))
    if fence := _FENCE.match(text):  # as a chat assistant hands a file over
        text = text[fence.end() :].rstrip().removesuffix("```")
    if suffix in _JSON or _LOOKS_LIKE_JSON.match(text):
        table = read_json(text, wanted)
    else:
        table = read_delimited(text, wanted.names, "," if suffix == ".csv" else "\t")
    return replace(table, notes=notes + table.notes)


def _with_images_spooled(path: Path) -> bytes:
    if path.stat().st_size < LARGE_FILE:
        return path.read_bytes()
    with path.open("rb", buffering=_CHUNK) as file:
        return b"".join(_BASE64_IMAGE.sub(lambda image: spool(image[0]), line) for line in file)


def _refuse_endless_field(path: Path) -> None:
    """A field that is far over its limit is not worth the memory to make it a bad row."""
    most = 2 * MAX_BASE64_BYTES  # as UTF-16 takes
    if path.stat().st_size <= most:
        return
    unbroken = 0
    with path.open("rb") as file:
        while chunk := file.read(_CHUNK):
            unbroken = 0 if any(mark in chunk for mark in b'\n\r",;\t|') else unbroken + len(chunk)
            if unbroken > most:
                raise InputError(f"a field is over the limit of {FIELD_LIMITS}")
