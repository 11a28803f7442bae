"""From a source to a Dataset."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from scotoma.core.errors import InputError
from scotoma.core.items import Item
from scotoma.datasets.checks import ALL_ABSENT, Collector
from scotoma.datasets.dataset import Dataset, Problem
from scotoma.datasets.formats import Wanted
from scotoma.datasets.item_builder import Asked, read_table
from scotoma.datasets.layouts import LAYOUTS
from scotoma.datasets.names import GUESSES, header_names
from scotoma.datasets.plugins import open_source
from scotoma.datasets.published import as_native, seam
from scotoma.datasets.urls import Downloads
from scotoma.datasets.values import to_text

_BAD_ROWS_SHOWN = 10
_WORKSPACE = ".scotoma"

Folder = str | os.PathLike[str]


def load(
    source: Any,
    images: Folder | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    question: str | None = None,
    split: str | None = None,
    skip_bad: bool = False,
    answer_columns: str | Sequence[str] | None = None,
    needs_question: bool = True,
    allow_urls: bool = False,
    workspace: Folder | None = None,
) -> Dataset:
    """Read items from a file, a folder, the Hugging Face hub or a Python object.

    Args:
        source: The path of a JSONL, JSON, CSV, TSV, xlsx or Parquet file; a PDF; a folder that holds such
            a file, images or a saved data set; a hub name, `owner/name` or `owner/name:config`; a
            DataFrame; a `datasets.Dataset` or `DatasetDict`; or a list of dicts or of items. A Dataset
            is returned as it is.
        images: The folder where image paths start, in place of the file's own. If no column names
            the images, an item's is `<id>.<extension>` in this folder.
        columns: Your columns for the native fields, such as `{"question": "prompt"}`.
        question: The question for the rows or images that have none.
        split: The split of a data set, or the sheet of a workbook.
        skip_bad: Go on without the bad rows. They are listed in the result's `problems`.
        answer_columns: The columns that make each item's key, a JSON object with their names.
        needs_question: False lets an image alone be an item, where a system message will say what to do.
        allow_urls: Fetch the images that are given as http or https URLs.
        workspace: Where fetched images are kept, so that each is fetched once. The default is `.scotoma`.

    Returns:
        A sequence of items. Its `problems` also tell what was repaired and what looks doubtful.

    Raises:
        InputError: The source cannot be read, has no items, or has bad rows. Each bad row is named
            with its line and cause.
    """
    dataset = read(
        source,
        images=images,
        columns=columns,
        question=question,
        split=split,
        answer_columns=answer_columns,
        needs_question=needs_question,
        allow_urls=allow_urls,
        workspace=workspace,
    )
    # A Dataset's bad rows were already let pass when it was loaded.
    was_loaded = isinstance(source, Dataset) and not any(item.absent_images for item in dataset)
    return checked(dataset, skip_bad or was_loaded)


def checked(dataset: Dataset, skip_bad: bool) -> Dataset:
    """What `read` gave, fit to be asked."""
    for layout in LAYOUTS:
        lacks_pictures = dataset and not dataset.absent and not any(item.pictures for item in dataset)
        if layout.name == dataset.layout and layout.needs_pictures and lacks_pictures:
            raise InputError(f"{dataset.source}: {layout.no_pictures}")
    dataset = without_absent(dataset)
    bad = [problem for problem in dataset.problems if problem.skipped]
    if bad and not (dataset and skip_bad):
        lines = [f"{dataset.source} has {len(bad)} bad row{'s' * (len(bad) > 1)}:"]
        lines += [f"  {problem}" for problem in bad[:_BAD_ROWS_SHOWN]]
        if len(bad) > _BAD_ROWS_SHOWN:
            lines.append(f"  and {len(bad) - _BAD_ROWS_SHOWN} more, which `scotoma inspect` lists")
        advice = "Mend them, or pass --skip-bad (skip_bad=True) to go on without them."
        lines.append(advice if dataset else "No item is left, so --skip-bad cannot help.")
        raise InputError("\n".join(lines))
    if not dataset:
        raise InputError(f"{dataset.source} has no items")
    return dataset


def without_absent(dataset: Dataset) -> Dataset:
    """An item whose images are absent cannot be asked, so it becomes a bad row."""
    if not any(item.absent_images for item in dataset):
        return dataset
    problems = [
        problem
        for problem in dataset.problems
        if dataset.absent.get(problem.item or "") != problem and not problem.cause.startswith(ALL_ABSENT)
    ]
    for item in dataset:
        if item.absent_images:
            unread = Problem(dataset.source, None, item.id, "its images are absent", True)
            problems.append(replace(dataset.absent.get(item.id, unread), skipped=True))
    problems.sort(key=lambda problem: problem.line or 0)
    kept = [item for item in dataset if not item.absent_images]
    return replace(dataset, items=kept, problems=tuple(problems), absent={})


def read(
    source: Any,
    *,
    images: Folder | None = None,
    columns: Mapping[str, str] | None = None,
    question: str | None = None,
    split: str | None = None,
    pictures: bool = True,
    answer_columns: str | Sequence[str] | None = None,
    needs_question: bool = True,
    allow_urls: bool = False,
    workspace: Folder | None = None,
    defers: bool = False,
) -> Dataset:
    """As `load`, but a bad row is only listed among the problems. A fault of the whole source raises.

    An item whose images are absent is kept, with their names. It can be graded but not asked. Without
    `pictures`, no image is looked for, and all count as absent. With `defers`, they may be stand-ins,
    which the result's `opener` replaces.
    """
    if isinstance(source, Dataset):
        return source
    question = to_text(question, "the question")
    if isinstance(source, list | tuple) and source and all(isinstance(each, Item) for each in source):
        found = Collector("the list", "record")
        for number, item in enumerate(source, 1):
            found.add(number, item if item.question or not question else replace(item, question=question))
        return Dataset(found.items, source=found.source, problems=found.problems())
    folder = None if images is None else _existing_folder(images)
    chosen = {str(name): str(theirs) for name, theirs in (columns or {}).items()}
    downloads = Downloads(Path(workspace or _WORKSPACE).expanduser().absolute()) if allow_urls else None
    asked = Asked(
        folder, chosen, _column_list(answer_columns), question, needs_question, pictures, downloads, defers
    )
    names = header_names([*chosen.values(), *asked.answer_columns, *chain(*GUESSES.values())])
    wanted = Wanted(names, split, bool(question), seam.COLUMNS, needs_question)
    table = as_native(open_source(source, wanted), wanted)
    if split is not None and not table.has_splits:
        note = (
            f"--split is ignored, as there are no splits here; --where split={split} picks rows by a column"
        )
        table = replace(table, notes=(*table.notes, note))
    dataset = read_table(table, asked)
    return replace(dataset, source=os.fspath(source)) if isinstance(source, str | os.PathLike) else dataset


def _existing_folder(images: Folder) -> Path:
    try:
        if (folder := Path(images).expanduser()).is_dir():
            next(folder.iterdir(), None)
            return folder
    except (OSError, RuntimeError) as error:  # RuntimeError: ~ names no user
        raise InputError(f"--images: cannot read {images}: {error}") from error
    raise InputError(f"--images: no such folder: {images}")


def _column_list(given: str | Sequence[str] | None) -> tuple[str, ...]:
    parts = given.split(",") if isinstance(given, str) else map(str, given or ())
    listed = tuple(filter(None, map(str.strip, parts)))
    if isinstance(given, str) and not listed:
        raise InputError("--answer-columns names no column; write it as vendor,date,total")
    return listed
