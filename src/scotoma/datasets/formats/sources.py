"""Open a source as a table: a file, a folder, a hub data set or a Python object."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath
from typing import Any

from scotoma.core.errors import InputError
from scotoma.datasets.formats.arrow import read_hugging_face
from scotoma.datasets.formats.files import DATA_SUFFIXES, read_file
from scotoma.datasets.formats.folders import read_folder, read_pages
from scotoma.datasets.formats.grid import Row, table_below
from scotoma.datasets.formats.read_hints import Wanted
from scotoma.datasets.images import is_picture_file
from scotoma.datasets.names import normalise
from scotoma.datasets.pages import split_choice
from scotoma.datasets.table import Record, Table

_NAME = re.compile(r"(\w[\w.-]{0,95})/(\w[\w.-]{0,95})(?::(.+))?", re.ASCII)
_FILE_SUFFIXES = (*DATA_SUFFIXES, ".txt", ".xls", ".zip", ".gz")


def is_hub_name(source: str) -> bool:
    """Whether a text that names no file may be `owner/name`, and not just a mistyped path."""
    match = _NAME.fullmatch(source)
    if not match:
        return False
    return PurePath(match[2]).suffix.lower() not in _FILE_SUFFIXES and not os.path.lexists(match[1])


def read_hub(source: str, wanted: Wanted) -> Table:
    import datasets
    import huggingface_hub

    repository, _, config = source.partition(":")
    fetch = partial(datasets.load_dataset, repository, config or None, split=wanted.split)
    try:
        data = fetch()
        part = next(iter(data.values())) if isinstance(data, Mapping) else data
        if part.info.builder_name == "csv":
            # Left to itself, `datasets` reads the option None as missing and 007 as 7.
            texts = datasets.Features(dict.fromkeys(part.column_names, datasets.Value("string")))
            data = fetch(features=texts, keep_default_na=False)
        table = read_hugging_face(data, wanted)
        if not wanted.question_given and set(map(normalise, table.columns)) <= {"image", "label"}:
            # Where the questions are in a file beside the images, `datasets` sees the images alone.
            folder = huggingface_hub.snapshot_download(repository, repo_type="dataset")
            table = read_folder(Path(folder), wanted)
    except InputError:
        raise
    except Exception as error:  # the hub client, the network and each file format have their own
        reason = " ".join(str(error).split()) or type(error).__name__
        raise InputError(f"no such file: {source}. Nor can it be loaded from the hub: {reason}") from error
    name = repository.partition("/")[2]
    return replace(table, source=source, name=f"{name}-{config}" if config else name, has_splits=True)


def open_table(source: Any, wanted: Wanted) -> Table:
    if isinstance(source, str | os.PathLike):
        return _open_named(source, wanted)
    # By name, so that neither library is loaded just to ask.
    kinds = {(kind.__module__.partition(".")[0], kind.__name__) for kind in type(source).__mro__}
    if ("pandas", "DataFrame") in kinds:
        return replace(_read_frame(source, wanted), source="the DataFrame")
    if any(library == "datasets" for library, _ in kinds):
        return replace(read_hugging_face(source, wanted), source="the data set")
    if isinstance(source, Iterable) and not isinstance(source, Mapping | bytes):
        table = Table.of(Record.of(number, row) for number, row in enumerate(source, 1))
        return replace(table, source="the list")
    raise InputError(
        f"cannot read items from a {type(source).__name__}: give a path, a hub name, a DataFrame, "
        "a datasets.Dataset or a list of dicts"
    )


def _open_named(source: str | os.PathLike[str], wanted: Wanted) -> Table:
    name = os.fspath(source)
    try:
        path = Path(name).expanduser()
        if name and path.is_dir():
            return read_folder(path, wanted)
        file, choice = (str(path), None) if path.exists() else split_choice(str(path))
        if is_picture_file(Path(file)) and Path(file).is_file():
            return read_pages(name, Path(file), choice, wanted)
        if path.is_file():
            return replace(read_file(path, wanted), source=name)
    except (OSError, RuntimeError) as error:  # RuntimeError: ~ names no user
        raise InputError(f"cannot read {name}: {getattr(error, 'strerror', None) or error}") from error
    if isinstance(source, str) and is_hub_name(source):
        return read_hub(source, wanted)
    raise InputError(f"{name} is not a regular file" if name and path.exists() else f"no such file: {name}")


def _read_frame(frame: Any, wanted: Wanted) -> Table:
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    rows = (Row(number, cells) for number, cells in enumerate(frame.itertuples(index=False, name=None), 1))
    header = Row(0, [str(name) for name in frame.columns])
    return table_below(header, [row for row in rows if row.filled], wanted.names, "record")
