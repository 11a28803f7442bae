"""The items that results carry with them. They are read as any data is, so that they are spelt the same."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path, PurePath
from typing import Any

from scotoma import datasets
from scotoma.core.items import Item
from scotoma.core.text import plural
from scotoma.core.trials import BASELINE
from scotoma.datasets.dataset import Problem
from scotoma.datasets.images import SUFFIXES
from scotoma.features.imports.entries import Entry

_MARK = "scotoma_row"


def with_items(entries: Sequence[Entry], **options: Any) -> tuple[list[Entry], list[str]]:
    """The entries with the items of their rows, and a line for each row that gives none."""
    by_file: dict[str, list[Entry]] = {}
    for entry in entries:
        by_file.setdefault(entry.source, []).append(entry)
    files, bad_rows = {}, []
    for source, listed in by_file.items():
        files[source], faults = _with_own_items(listed, options)
        bad_rows += faults
    benchmarks = _benchmarks(files)
    kept = [
        _within(name, entry) if len(benchmarks) > 1 else entry
        for name, listed in benchmarks.items()
        for entry in _told_apart(listed)
    ]
    return kept, list(dict.fromkeys(bad_rows))


def read_items(source: Any, **options: Any) -> datasets.Dataset:
    """An import sends no image, so a row whose only fault lies with its images is kept without them."""
    dataset = datasets.read(source, **options)
    if isinstance(source, datasets.Dataset) or not any(each.skipped for each in dataset.problems):
        return dataset
    bare = datasets.read(source, pictures=False, **options)
    still_bad = {each.line for each in bare.problems if each.skipped}
    if not (mended := [each for each in dataset.problems if each.skipped and each.line not in still_bad]):
        return dataset
    cause = (
        f"the images of {plural(len(mended), 'row')} cannot be shown, which does not affect the grades. "
        f"The first is at {mended[0].unit} {mended[0].line}: {mended[0].cause}"
    )
    pictured, gone = {item.id: item for item in dataset}, set(mended)
    problems = [each for each in dataset.problems if each not in gone]
    return replace(
        dataset,
        items=[pictured.get(item.id, item) for item in bare],
        problems=(*problems, Problem(dataset.source, None, None, cause, False)),
    )


def _with_own_items(entries: Sequence[Entry], options: Mapping[str, Any]) -> tuple[list[Entry], list[str]]:
    """Of one file. Rows that share an id are one item only if they ask the same of the same image."""
    rows: dict[str, Mapping[str, Any]] = {}
    ids: dict[tuple[str, str, str], str] = {}
    counts: Counter[str] = Counter()
    own_ids = []
    for entry in entries:
        is_copy = entry.places[0][0] != BASELINE and entry.item_id in rows
        content = (entry.item_id, entry.clues.asked, entry.clues.image)
        if entry.row and not is_copy and content not in ids:
            counts[entry.item_id] += 1
            count = counts[entry.item_id]
            ids[content] = entry.item_id if count == 1 else f"{entry.item_id}#{count}"
            rows[ids[content]] = entry.row
        own_ids.append(ids.get(content, entry.item_id))
    items, causes = _read(rows, entries[0].folder, options) if rows else ({}, {})
    kept, bad_rows = [], []
    for entry, own_id in zip(entries, own_ids, strict=True):
        if own_id in causes:
            bad_rows.append(f"{entry.where}: {causes[own_id]}")
        else:
            kept.append(replace(entry, item=items[own_id], item_id=own_id) if own_id in items else entry)
    return kept, bad_rows


def _benchmarks(files: Mapping[str, Sequence[Entry]]) -> dict[str, list[Entry]]:
    """The entries by the names of their benchmarks. The files' items tell which are of the same one."""
    groups: dict[str, list[Entry]] = {}
    # What all the files' names start with is the model's, as in MODEL_BENCHMARK.xlsx.
    parts = zip(*(PurePath(source).stem.split("_") for source in files), strict=False)
    start = "".join(f"{each[0]}_" for each in takewhile(lambda each: len(set(each)) == 1, parts))
    for source, entries in files.items():
        if not entries:
            continue
        name = next((name for name, held in groups.items() if _are_of_one(entries, held)), None)
        if name is None:
            name = (entries[0].benchmark or PurePath(source).stem).removeprefix(start)
            name += f"#{len(groups) + 1}" * (name in groups or not name)
        groups.setdefault(name, []).extend(entries)
    return groups


def _are_of_one(entries: Sequence[Entry], others: Sequence[Entry]) -> bool:
    held = {each.item_id: each.item for each in others if each.item and each.row}
    shared = [(each.item, held[each.item_id]) for each in entries if each.item and each.item_id in held]
    if any((a.question, a.options) != (b.question, b.options) for a, b in shared):
        return False
    names = {entries[0].benchmark, others[0].benchmark}
    if len(names) == 1 and "" not in names:
        return True
    # Two benchmarks may ask one question of every image. A corrupted copy of an image has a name of its own.
    is_clean = entries[0].places == others[0].places
    if any(a.answer != b.answer or (is_clean and a.image_names != b.image_names) for a, b in shared):
        return False
    is_again = len(shared) == len(held) or not is_clean or any(each.failure for each in (*entries, *others))
    return "" in names or (bool(shared) and is_again)


def _read(
    rows: Mapping[str, Mapping[str, Any]], folder: Path | None, options: Mapping[str, Any]
) -> tuple[dict[str, Item], dict[str, str]]:
    """By id, the items, and why the other rows give none."""
    ids, images = list(rows), options.get("images")
    files = _files_by_stem(images) if images else {}
    records = [
        {**row, **_picture_by_id(row, files.get(item_id)), _MARK: number}
        for number, (item_id, row) in enumerate(rows.items())
    ]
    dataset = read_items(records, **options)
    if not images and folder and any(item.image_names for item in dataset):
        dataset = read_items(records, **{**options, "images": folder})
    items = {}
    for item in dataset:
        metadata = dict(item.metadata)
        item_id = ids[metadata.pop(_MARK)]
        metadata.pop("original_id", None)
        items[item_id] = replace(item, id=item_id, metadata=metadata)
    causes = {ids[each.line - 1]: each.cause for each in dataset.problems if each.skipped and each.line}
    return items, causes


def _files_by_stem(folder: str | os.PathLike[str]) -> dict[str, str]:
    return {
        path.stem: path.name
        for path in Path(folder).expanduser().glob("*")
        if path.suffix.lower() in SUFFIXES
    }


def _picture_by_id(row: Mapping[str, Any], file: str | None) -> dict[str, str]:
    """A row whose image was taken out leaves its column empty. Harnesses unpack it as ID.png or ID.jpg."""
    column = next((each for each in ("image", "image_1") if each in row and row[each] is None), None)
    return {column: file} if column and file else {}


def _told_apart(entries: Sequence[Entry]) -> list[Entry]:
    """A harness's items that differ only in nameless, absent images would pass for one, but for their ids."""
    items = {e.item_id: e.item for e in entries if e.item and e.row and e.benchmark and not e.item.pictures}
    counts = Counter(item.key for item in items.values() if item.question and not item.image_names)
    marked = {
        item_id: replace(item, question=f"{item.question} ({item_id})")
        for item_id, item in items.items()
        if counts[item.key] > 1
    }
    return [replace(each, item=marked[each.item_id]) if each.item_id in marked else each for each in entries]


def _within(benchmark: str, entry: Entry) -> Entry:
    """Each benchmark numbers its own items and pairs."""
    item = entry.item and replace(
        entry.item,
        id=f"{benchmark}/{entry.item.id}",
        pair=entry.item.pair and f"{benchmark}/{entry.item.pair}",
        metadata={**entry.item.metadata, "benchmark": benchmark},
    )
    return replace(entry, item=item, item_id=f"{benchmark}/{entry.item_id}")
