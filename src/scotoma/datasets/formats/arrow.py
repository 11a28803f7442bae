"""Parquet files and `datasets` objects. Both are read as Arrow, where an image is still its own bytes."""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from scotoma.core.errors import InputError
from scotoma.core.inputs import note_input
from scotoma.core.spool import LARGE_FILE, LARGE_VALUE, spool
from scotoma.datasets.formats.decompression_limit import Growth
from scotoma.datasets.formats.read_hints import Wanted
from scotoma.datasets.table import Record, Table

_BATCH_ROWS, _BATCH_BYTES = 256, 8 << 20
_IMAGE = re.compile(rb"\xff\xd8|\x89PNG|RIFF|GIF8|BM|II|MM|%PDF")
_BYTES_A_VALUE = 32  # as a Python object, however few it takes in the file
_TRIAL = """
import sys, pyarrow.parquet
path, column, room = sys.argv[1], sys.argv[2], int(sys.argv[3])
if sys.platform == "linux":
    import resource
    most, hard = 2 * room, resource.getrlimit(resource.RLIMIT_DATA)[1]
    resource.setrlimit(resource.RLIMIT_DATA, (most if hard < 0 else min(most, hard), hard))
size = 0
for batch in pyarrow.parquet.ParquetFile(path).iter_batches(64, columns=[column], use_threads=False):
    if (size := size + batch.nbytes) > room:
        break
print(size)
"""


def read_parquet(paths: Sequence[Path]) -> Table:
    import pyarrow
    import pyarrow.parquet

    rows = []
    try:
        for path in paths:
            note_input(path)
            with pyarrow.parquet.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
                about = json.loads((file.schema_arrow.metadata or {}).get(b"huggingface", "{}"))
                rows += _rows(
                    _batches(path, file), about.get("info", {}).get("features", {}), LARGE_FILE // len(paths)
                )
    except (InputError, MemoryError):
        raise
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise InputError(f"not a readable Parquet file: {error}") from error
    return _table(rows)


def _batches(path: Path, file: Any) -> Iterator[Any]:
    growth = Growth(path)
    groups = [file.metadata.row_group(place) for place in range(file.metadata.num_row_groups)]
    chunks = [group.column(place) for group in groups for place in range(group.num_columns)]
    growth.check_declared(sum(chunk.total_uncompressed_size for chunk in chunks))
    growth.take(_BYTES_A_VALUE * sum(chunk.num_values for chunk in chunks))
    _check_lists(path, file)
    # Every row may repeat one value that is as large as its whole group.
    largest = max([1, *(group.total_byte_size for group in groups)])
    usual = _BATCH_BYTES * file.metadata.num_rows // max(1, sum(group.total_byte_size for group in groups))
    for batch in file.iter_batches(
        max(1, min(_BATCH_ROWS, usual, growth.room // (8 * largest))), use_threads=False
    ):
        growth.take(sum(map(_expanded_size, batch.columns)))
        yield batch


def _check_lists(path: Path, file: Any) -> None:
    """One row's list may repeat a huge value, so lists are first measured with each value held once."""
    import pyarrow.parquet

    growth = Growth(path)
    for place, column in enumerate(map(file.schema.column, range(len(file.schema)))):
        chunks = [file.metadata.row_group(group).column(place) for group in range(file.num_row_groups)]
        if column.physical_type == "FIXED_LEN_BYTE_ARRAY":
            growth.take(column.length * sum(chunk.num_values for chunk in chunks))
        if column.physical_type != "BYTE_ARRAY" or not column.max_repetition_level:
            continue
        if sum(chunk.num_values * chunk.total_uncompressed_size for chunk in chunks) <= growth.room // 8:
            continue
        if any("DELTA_BYTE_ARRAY" in chunk.encodings for chunk in chunks):
            growth.take(_size_on_trial(path, column.path, growth.room))
            continue
        with pyarrow.parquet.ParquetFile(path, read_dictionary=[column.path]) as compact:
            for group, chunk in enumerate(chunks):
                if any("DICTIONARY" in each for each in chunk.encodings):  # the others write each value out
                    table = compact.reader.read_row_group(group, column_indices=[place])
                    growth.take(sum(map(_expanded_size, table.column(0).chunks)))


def _size_on_trial(path: Path, column: str, room: int) -> int:
    """Values that share prefixes cannot be held once, so a process with a limit of memory reads them."""
    command = [sys.executable, "-P", "-c", _TRIAL, str(path), column, str(room)]
    environment = os.environ | {"ARROW_DEFAULT_MEMORY_POOL": "system", "OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(command, capture_output=True, env=environment, check=False)
    return room + 1 if done.returncode else int(done.stdout)


def _expanded_size(column: Any) -> int:
    """A categorical column holds each of its texts once, and Python will hold it once a row."""
    import pyarrow
    import pyarrow.compute

    if pyarrow.types.is_struct(column.type):
        return sum(map(_expanded_size, column.flatten()))
    if pyarrow.types.is_map(column.type):
        return _expanded_size(column.values)
    if pyarrow.types.is_nested(column.type) and hasattr(column, "flatten"):
        return _expanded_size(column.flatten())
    if pyarrow.types.is_dictionary(column.type):
        with suppress(pyarrow.ArrowNotImplementedError):  # for what has no length
            lengths = pyarrow.compute.binary_length(column.dictionary).take(column.indices)
            return int(lengths.sum().as_py() or 0)
    return int(column.nbytes)


def parquet_columns(path: Path) -> list[str]:
    import pyarrow
    import pyarrow.parquet

    try:
        return list(pyarrow.parquet.read_schema(path).names)
    except (pyarrow.ArrowException, OSError, ValueError):
        return []


def read_hugging_face(data: Any, wanted: Wanted) -> Table:
    """A Dataset or DatasetDict, streamed or not."""
    notes: tuple[str, ...] = ()
    parts = [data]
    if has_splits := isinstance(data, Mapping):
        splits = {str(name): split for name, split in data.items()}
        parts = list(splits.values())
        if not wanted.is_whole(part.features or () for part in parts):
            name, notes = wanted.choose(list(splits))
            parts = [splits[name]]
    rows = []
    for part in parts:
        features = part.features.to_dict() if part.features else {}
        rows += _rows(part.with_format("arrow").iter(_BATCH_ROWS), features)
    return replace(_table(rows), notes=notes, has_splits=has_splits)


def _rows(
    batches: Iterable[Any], features: Mapping[str, Any], room: int = LARGE_FILE
) -> list[dict[str, Any]]:
    # A ClassLabel is stored as a number that stands for a name, or as -1 for none.
    labels = {
        column: dict(enumerate(feature["names"]))
        for column, feature in features.items()
        if isinstance(feature, dict) and feature.get("_type") == "ClassLabel"
    }
    rows, size = [], 0
    for batch in batches:
        size += batch.nbytes
        for row in batch.to_pylist():
            cells = {
                column: labels[column].get(cell) if column in labels else cell
                for column, cell in row.items()
                if not column.startswith("__index_level_")  # pandas' own row labels
            }
            rows.append(_spooled(cells) if size > room else cells)
    return rows


def _spooled(cell: Any) -> Any:
    if isinstance(cell, dict):
        return {name: _spooled(each) for name, each in cell.items()}
    if isinstance(cell, list):
        return list(map(_spooled, cell))
    return spool(cell) if isinstance(cell, bytes) and len(cell) > LARGE_VALUE and _IMAGE.match(cell) else cell


def _table(rows: list[dict[str, Any]]) -> Table:
    return Table.of(Record.of(number, row) for number, row in enumerate(rows, 1))
