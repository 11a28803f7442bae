"""Gives each entry its item, and accounts for those that have none, come twice or never come."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import NamedTuple

from scotoma.core.errors import InputError
from scotoma.core.items import Item
from scotoma.core.text import plural
from scotoma.core.trials import BASELINE, Condition
from scotoma.datasets.pictures import SUFFIXES
from scotoma.datasets.problems import listing, quote
from scotoma.datasets.values import without_decimals
from scotoma.engine.plan import trial_id
from scotoma.grading import ungradable
from scotoma.importing.entries import Entry

_MOST_NAMED = 5
_PADDED_NUMBER = re.compile(r"(?:COCO_[a-z]+\d{4}_)?0*(\d+)")


class Match(NamedTuple):
    """A trial that is yet to be graded."""

    item: Item
    probe: str
    condition: Condition
    parent: str | None
    entry: Entry


@dataclass
class Matches:
    trials: dict[str, Match] = field(default_factory=dict)  # by trial id
    bad_rows: list[str] = field(default_factory=list)
    unmatched: list[str] = field(default_factory=list)  # a line for each entry that has no item
    notes: list[str] = field(default_factory=list)


def of_one_model(entries: Sequence[Entry], model: str | None) -> tuple[list[Entry], str | None]:
    """The entries of one model, and its name. `model` chooses among several, and otherwise renames."""
    models = list(dict.fromkeys(entry.model for entry in entries if entry.model))
    if len(models) < 2:
        return list(entries), model or next(iter(models), None)
    if model not in models:
        raise InputError(
            f"a run has one model, and these replies are by {listing(models)}: pass --model NAME"
        )
    return [entry for entry in entries if entry.model == model], model


def own_items(entries: Iterable[Entry]) -> list[Item]:
    """The items that the entries themselves describe, each from the entry that tells the most."""
    told = sorted((entry for entry in entries if entry.item), key=lambda entry: len(entry.prompt))
    items = {entry.item_id: entry.item for entry in told if entry.item}
    return [
        items[each] for each in sorted(items, key=lambda text: (text.rstrip("0123456789"), len(text), text))
    ]


def match(entries: Iterable[Entry], items: Sequence[Item]) -> Matches:
    found, finder = Matches(), _Finder(items)
    strays: list[str] = []
    repeats: dict[bool, list[str]] = {False: [], True: []}  # by whether they differ
    for entry in entries:
        if not (item := finder.find(entry.item_id)):
            strays.append(entry.item_id)
            found.unmatched.append(f"{entry.where}: no item has the id {quote(entry.item_id)}")
        elif cause := ungradable(item) or _other_key(entry, item):
            found.bad_rows.append(f"{entry.where} (id {quote(entry.item_id)}): {cause}")
        elif earlier := _place(entry, item, found.trials):
            differs = earlier.text != entry.text
            # A folder may hold the same replies twice, as SEAM's does, with and without extracted answers.
            if differs or earlier.where.rpartition(",")[0] == entry.where.rpartition(",")[0]:
                repeats[differs].append(item.id)
    if strays and not found.trials and not found.bad_rows:
        raise InputError(
            f"no reply has the id of an item. The replies have {_ids(strays)}; "
            f"the items have {_ids(item.id for item in items)}"
        )
    empty = [each.item.id for each in found.trials.values() if not each.entry.text]
    for ids, one, many in (
        (strays, "reply has the id of no item, and is", "replies have the id of no item, and are"),
        (
            repeats[False],
            "reply is given twice, and its copy is",
            "replies are given twice, and the copies are",
        ),
        (repeats[True], "reply is followed by another, and is", "replies are followed by others, and are"),
    ):
        if ids:
            found.notes.append(f"{plural(len(ids), one, many)} left out: {_ids(ids)}")
    if empty := list(dict.fromkeys(empty)):
        found.notes.append(
            f"an empty reply counts as unparsed, for {plural(len(empty), 'item')}: {_ids(empty)}"
        )
    return found


def gaps(items: Sequence[Item], held: Sequence[tuple[str, str, str]]) -> Iterator[str]:
    """What a run lacks, given the item, probe and condition of each trial that it holds."""
    replied = Counter(item_id for item_id, _, _ in held)
    rooted = {item_id for item_id, probe, _ in held if probe == BASELINE}
    conditions = len({(probe, condition) for _, probe, condition in held})
    if missing := [item.id for item in items if item.id not in replied]:
        yield f"there is no reply for {len(missing):,} of the {plural(len(items), 'item')}: {_ids(missing)}"
    if orphans := [item_id for item_id in replied if item_id not in rooted]:
        yield (
            f"there is no baseline reply (on the clean picture alone) for {plural(len(orphans), 'item')}: "
            f"{_ids(orphans)}. They are in no finding until it is imported under the same name"
        )
    if rooted and (partial := [each for each in replied if each in rooted and replied[each] < conditions]):
        yield f"some conditions have no reply for {plural(len(partial), 'item')}: {_ids(partial)}"


def _place(entry: Entry, item: Item, trials: dict[str, Match]) -> Entry | None:
    """Files the entry under its trials, and returns the one that was there. A raw reply is never given up."""
    root, earlier = trial_id(item.id, BASELINE, {}), None
    for probe, condition in entry.places:
        own_id, parent = (root, None) if probe == BASELINE else (trial_id(root, probe, condition), root)
        earlier = trials[own_id].entry if own_id in trials else None
        if not earlier or entry.is_raw or not earlier.is_raw:
            trials[own_id] = Match(item, probe, condition, parent, entry)
    return earlier if earlier and earlier.is_raw == entry.is_raw else None


def _other_key(entry: Entry, item: Item) -> str | None:
    if entry.item and entry.item.answer != item.answer:
        return (
            f"its key is {entry.item.answer}, but the item's is {item.answer}, so they are not the same item"
        )
    return None


class _Finder:
    """Finds an item by its id, or else by the one id that is the same but for padding and a file's suffix."""

    def __init__(self, items: Sequence[Item]) -> None:
        self._exact = {item.id: item for item in items}
        self._loose: dict[str, list[Item]] = {}
        for item in items:
            self._loose.setdefault(_bare(item.id), []).append(item)

    def find(self, item_id: str) -> Item | None:
        if item_id in self._exact:
            return self._exact[item_id]
        alike = self._loose.get(_bare(item_id), [])
        return alike[0] if len(alike) == 1 else None


def _bare(item_id: str) -> str:
    if item_id.lower().endswith(SUFFIXES):
        item_id = PurePosixPath(item_id.replace("\\", "/")).stem
    number = _PADDED_NUMBER.fullmatch(without_decimals(item_id))
    return number[1] if number else item_id


def _ids(ids: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(ids))
    return f"{'ids' if len(distinct) > 1 else 'id'} {listing(distinct, _MOST_NAMED)}"
