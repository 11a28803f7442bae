"""Readers that other packages add. One is a function from a location to rows with the native fields."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from scotoma.core.errors import InputError, ScotomaError
from scotoma.core.inputs import note_input
from scotoma.core.registry import Registry
from scotoma.datasets.formats import Wanted, open_table
from scotoma.datasets.formats.files import DATA_SUFFIXES, existing_path
from scotoma.datasets.table import Table

READERS: Registry[Callable[[str], Iterable[Mapping[str, Any]]]] = Registry("scotoma.readers", {})


def open_source(source: Any, wanted: Wanted) -> Table:
    """As `open_table`, but NAME:LOCATION, or a file that ends in .NAME, goes to the reader of that name."""
    if not isinstance(source, str | os.PathLike):
        return open_table(source, wanted)
    text = os.fspath(source)
    prefix, colon, location = text.partition(":")
    if colon and prefix in READERS and not existing_path(text):
        return _read(prefix, location, text, wanted)
    suffix = Path(text).suffix.lower()
    if suffix and suffix not in DATA_SUFFIXES and suffix[1:] in READERS and (path := existing_path(text)):
        return _read(suffix[1:], str(path), text, wanted)
    return open_table(source, wanted)


def _read(name: str, location: str, source: str, wanted: Wanted) -> Table:
    reader = READERS[name]
    if not callable(reader):
        raise InputError(f'the reader "{name}" must be a function of a location, not {type(reader).__name__}')
    try:
        rows: Any = reader(location)
        rows = list(rows) if isinstance(rows, Iterator) else rows
    except ScotomaError as error:
        raise InputError(f"{source}: {error}") from error
    except Exception as error:
        raise InputError(f'{source}: the reader "{name}" failed: {type(error).__name__}: {error}') from error
    if not isinstance(rows, Iterable) or isinstance(rows, str | bytes) or type(rows) is dict:
        raise InputError(f'the reader "{name}" must give a dict for each item, not {type(rows).__name__}')
    path = existing_path(location) or Path()
    if path.is_file():
        note_input(path)
    folder = path if path.is_dir() else path.parent
    return replace(open_table(rows, wanted), source=source, name=path.stem or name, folder=folder)
