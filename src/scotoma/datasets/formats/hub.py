"""Data sets on the Hugging Face hub."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath

from scotoma.core.errors import InputError
from scotoma.datasets.formats.arrow import read_hugging_face
from scotoma.datasets.formats.files import DATA_SUFFIXES
from scotoma.datasets.formats.folders import read_folder
from scotoma.datasets.formats.wanted import Wanted
from scotoma.datasets.names import normalise
from scotoma.datasets.table import Table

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
            # Where the questions are in a file beside the pictures, `datasets` sees the pictures alone.
            folder = huggingface_hub.snapshot_download(repository, repo_type="dataset")
            table = read_folder(Path(folder), wanted)
    except InputError:
        raise
    except Exception as error:  # the hub client, the network and each file format have their own
        reason = " ".join(str(error).split()) or type(error).__name__
        raise InputError(f"no such file: {source}. Nor can it be loaded from the hub: {reason}") from error
    name = repository.partition("/")[2]
    return replace(table, source=source, name=f"{name}-{config}" if config else name, has_splits=True)
