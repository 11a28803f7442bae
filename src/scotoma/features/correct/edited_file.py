"""Corrections from a file: the run's data as someone has edited it, or a review sheet that they have filled
in.
"""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from scotoma import datasets
from scotoma.core.errors import InputError
from scotoma.core.items import Item
from scotoma.core.safe_csv import unmarked
from scotoma.core.text import plural, shorten
from scotoma.datasets.formats import Wanted, open_table
from scotoma.datasets.formats.read_hints import NO_SPLIT_FLAG
from scotoma.datasets.loader import read
from scotoma.datasets.table import Table
from scotoma.datasets.values import without_decimals
from scotoma.features.correct.api import add, truth_of
from scotoma.features.runs.sheets import CORRECTED, EXCLUDE
from scotoma.store.corrections import Overlay, overlays_of
from scotoma.store.runs import RunRecord, stored_items
from scotoma.store.workspace import Workspace

_YES, _NO = ("yes", "y", "x", "true", "1", "exclude", "✓", "✔"), ("", "no", "n", "false", "0")
Bodies = dict[str, Mapping[str, Any]]


def correct_from(workspace: Workspace, run: RunRecord, source: Any, reading: Mapping[str, Any]) -> str:
    """Gives what it did, in words. `reading` holds the keywords of `load`."""
    known = overlays_of(workspace, run.id)
    items = [known.get(item.id, Overlay()).on(item) for item in stored_items(workspace, run)]
    excluded = {key for key, each in known.items() if each.is_excluded}
    if table := _review_sheet(source):
        bodies = _from_sheet(table, items, str(source))
    else:
        bodies = _from_data(_edited_items(source, reading), items)
    bodies = {key: body for key, body in bodies.items() if body != {"exclude": key in excluded}}
    if not bodies:
        return "That file changes nothing, so no correction was made."
    add(workspace, run, bodies)
    left_out = sum(bool(body.get("exclude")) for body in bodies.values())
    return (
        f"Corrected {plural(len(bodies) - left_out, 'item')} and excluded {left_out:,}; "
        "`correct --undo` takes that back."
    )


def _review_sheet(source: Any) -> Table | None:
    path = Path(source).expanduser() if isinstance(source, str | Path) else None
    if not (path and path.suffix.lower() in (".csv", ".tsv", ".txt", ".xlsx") and path.is_file()):
        return None
    columns = ("id", "question", CORRECTED, EXCLUDE)
    table = open_table(path, Wanted(frozenset(columns), to_choose=NO_SPLIT_FLAG)).spelt(*columns)
    if table.has(CORRECTED) and not table.has("id"):
        raise InputError(f"{path} has the column {CORRECTED}, but no column id to say which item each row is")
    return table if table.has(CORRECTED) else None


def _from_sheet(table: Table, items: Sequence[Item], name: str) -> Bodies:
    by_id, bodies = {item.id: item for item in items}, Bodies()
    for record in table.records:
        where = f"{name}, {table.unit} {record.line}"
        key, question, answer = (unmarked(record.text(each)) for each in ("id", "question", CORRECTED))
        word = without_decimals(record.text(EXCLUDE).casefold())
        if record.misfit or word not in (*_YES, *_NO):
            raise InputError(
                f"{where}: {record.misfit or f'{EXCLUDE} takes yes, no or nothing, not {word!r}'}"
            )
        if not answer and word in _NO:
            continue
        item = by_id.get(key) or by_id.get(without_decimals(key))
        if item is None or (question and _opening(question) != _opening(item.question)):
            raise InputError(f'{where}: this run has no item "{shorten(key, 40)}" with that question')
        try:
            truth = truth_of(item, answer) if answer else {}
        except InputError as error:
            raise InputError(f"{where}: {error}") from error
        body = {"exclude": word in _YES, **changes_between(item, Overlay(truth).on(item))}
        if bodies.setdefault(item.id, body) != body:
            raise InputError(f"{where}: an earlier row corrects item {item.id} otherwise")
    return bodies


def _opening(question: str) -> list[str]:
    return unicodedata.normalize("NFKC", question).split()[:20]


def _edited_items(source: Any, reading: Mapping[str, Any]) -> datasets.Dataset:
    """Its images need not be at hand, since nothing is asked. A bad row would pass for a deleted one."""
    dataset = read(source, needs_question=False, **reading)
    if bad := next((each for each in dataset.problems if each.skipped), None):
        raise InputError(f"{dataset.source}: {bad}. Mend that row, or delete it to exclude its item")
    return dataset


def _from_data(edited: datasets.Dataset, items: Sequence[Item]) -> Bodies:
    twins = dict(_twins(items, list(edited)))
    by_id, matched = {item.id: item for item in edited}, {each.id for each in twins.values()}
    if not twins:
        raise InputError(f"{edited.source} has none of this run's items; give the run's own file, as edited")
    for item in items:
        if item.id not in twins and item.id in by_id and item.id not in matched:
            raise InputError(
                f"item {item.id} has another question, options or image in {edited.source}, so its "
                "stored replies "
                "do not answer it; run that file as a new run"
            )
    if all(each.answer is None for each in twins.values()) and any(item.answer is not None for item in items):
        raise InputError(f"no answer was found in {edited.source}; name its column with --column answer=NAME")
    return {
        item.id: {"exclude": False, **changes_between(item, twins[item.id])}
        if item.id in twins
        else {"exclude": True}
        for item in items
    }


def _twins(items: Sequence[Item], edited: Sequence[Item]) -> Iterator[tuple[str, Item]]:
    """By what is asked, since an id may be a row's number. The id tells apart those that ask the same."""
    by_names = any(item.absent_images for item in (*items, *edited))

    def asked(item: Item) -> tuple[object, ...]:
        images = (
            [Path(each).name for each in item.image_names] if by_names else [p.digest for p in item.pictures]
        )
        return replace(item, answer=None, pictures=(), absent_images=()).key, *images

    keys = [list(map(asked, own)) for own in (items, edited)]
    repeated = {key for own in keys for key, count in Counter(own).items() if count > 1}
    theirs = {(key, item.id * (key in repeated)): item for key, item in zip(keys[1], edited, strict=True)}
    for key, item in zip(keys[0], items, strict=True):
        if twin := theirs.get((key, item.id * (key in repeated))):
            yield item.id, twin


def changes_between(stored: Item, edited: Item) -> Mapping[str, object]:
    """What an edited copy of an item says otherwise, among the fields that can be corrected."""
    metadata = {**stored.metadata, **edited.metadata}
    now = {"answer": edited.answer, "box": edited.boxes, "category": edited.category, "pair": edited.pair}
    then = {"answer": stored.answer, "box": stored.boxes, "category": stored.category, "pair": stored.pair}
    is_same = all(str(edited.text_of(name)) == str(stored.text_of(name)) for name in edited.metadata)
    return {name: value for name, value in now.items() if value != then[name]} | (
        {} if is_same else {"metadata": metadata}
    )
