"""Gives each entry its item, and accounts for those that have none, come twice or never come."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from scotoma.core.errors import InputError
from scotoma.core.items import Item, as_text
from scotoma.core.text import plural
from scotoma.core.trials import Condition
from scotoma.datasets.dataset import listing, quote
from scotoma.engine.plan import trial_id
from scotoma.features.imports import circular
from scotoma.features.imports.entries import AT_BASELINE, Entry
from scotoma.features.imports.join import Finder, Join, has_other_truth, shown_options, shown_order
from scotoma.features.imports.rules import with_rule
from scotoma.grading import ungradable
from scotoma.probes.draw import DRAW

log = logging.getLogger("scotoma")
_MOST_NAMED = 5
_MOST_CORRECTED = 0.2  # more than this share of the records differ from the data only if the items do
_EXAMPLES = 3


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
    left_out: list[str] = field(default_factory=list)  # a line for each reply that is in no trial
    notes: list[str] = field(default_factory=list)


def of_one_model(
    entries: Sequence[Entry], model: str | None, *, has_data: bool
) -> tuple[list[Entry], str | None]:
    """The entries of one model, and its name. `model` chooses among several, and otherwise renames.

    A file in which each model answers items of its own is a table of replies to grade, and is taken whole.
    """
    models = list(dict.fromkeys(entry.model for entry in entries if entry.model))
    if len(models) < 2:
        return list(entries), model or next(iter(models), None)
    if model in models:
        return [entry for entry in entries if entry.model == model], model
    is_one_table = len({entry.source for entry in entries}) == 1 and all(entry.row for entry in entries)
    if model or has_data or not is_one_table or len({entry.item_id for entry in entries}) < len(entries):
        raise InputError(
            f"a run has one model, and these replies are by {listing(models)}: pass --model NAME"
        )
    log.warning(
        "these replies are by %s, and the overall figures pool them. "
        "`scotoma report --by model` gives each one's, and --model NAME imports one alone",
        listing(models),
    )
    pooled = [replace(entry, row={**(entry.row or {}), "model": entry.model}) for entry in entries]
    return pooled, f"{len(models)} models"


def own_items(entries: Iterable[Entry]) -> list[Item]:
    """The items that the entries themselves describe, each from the entry that tells the most."""
    told = sorted((entry for entry in entries if entry.item), key=lambda entry: len(entry.prompt))
    items = {entry.item_id: with_rule(entry.item, entry.rule) for entry in told if entry.item}
    return [
        items[each] for each in sorted(items, key=lambda text: (text.rstrip("0123456789"), len(text), text))
    ]


def match(
    entries: Sequence[Entry], items: Sequence[Item], *, has_ids: bool = True, ids_only: bool = False
) -> Matches:
    """Without `has_ids`, the items' ids are just their row numbers. `ids_only` leaves the join unchecked."""
    found, copies = Matches(), circular.copies_among(items)
    joins = Finder(items, has_ids=has_ids, ids_only=ids_only).join(entries)
    _refuse_other_items(entries, joins)
    pairs = [(entry, item) for entry, (item, _) in zip(entries, joins, strict=True) if item]
    _refuse_truth_as_replies(pairs)
    found.notes += [] if ids_only else _corrected_keys(pairs)
    strays: list[str] = []
    repeats: dict[bool, list[str]] = {False: [], True: []}  # by whether they differ
    for entry, (item, conflict) in zip(entries, joins, strict=True):
        if conflict:
            found.bad_rows.append(f"{_named(entry)}: {conflict}")
        elif not item:
            strays.append(entry.item_id)
            lacking = "is like it" if entry.clues.is_numbered else f"has the id {quote(entry.item_id)}"
            found.left_out.append(f"{entry.where}: no item {lacking}")
        elif cause := ungradable(item) or _other_key(entry, item):
            found.bad_rows.append(f"{_named(entry)}: {cause}")
        elif earlier := _place(*_as_shown(entry, item, copies), found.trials):
            differs = earlier.text != entry.text
            if differs and earlier.source != entry.source:
                raise InputError(
                    f"{earlier.where} and {entry.where} hold different replies to the item {quote(item.id)}. "
                    "Import them as two runs or, if one's images were corrupted, in two commands, with "
                    "--corruption and --severity"
                )
            # A folder may hold the same replies twice, as SEAM's does, with and without extracted answers.
            if earlier.source == entry.source:
                repeats[differs].append(item.id)
            if differs:
                found.left_out.append(f"{earlier.where}: {entry.where} has another reply to the same item")
    if strays and not found.trials and not found.bad_rows:
        raise InputError(
            f"no reply has the id of an item. The replies have {named_ids(strays)}; "
            f"the items have {named_ids(item.id for item in items)}"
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
            found.notes.append(f"{plural(len(ids), one, many)} left out: {named_ids(ids)}")
    if empty := list(dict.fromkeys(empty)):
        what = (
            "a blank grade" if any(each.probe == DRAW for each in found.trials.values()) else "an empty reply"
        )
        found.notes.append(f"{what} counts as unparsed, for {plural(len(empty), 'item')}: {named_ids(empty)}")
    return found


def _refuse_other_items(entries: Sequence[Entry], joins: Sequence[Join]) -> None:
    """A few conflicts are bad rows. Many mean other data, and then those that agree do so by chance."""
    met = [(entry, join) for entry, join in zip(entries, joins, strict=True) if join.item or join.conflict]
    conflicts = [f"{_named(entry)}: {join.conflict}" for entry, join in met if join.conflict]
    if len(conflicts) > _MOST_CORRECTED * len(met):
        share = f"{len(conflicts):,} of {plural(len(met), 'reply', 'replies')}"
        lines = [f"{share} cannot be joined to the items:"]
        raise InputError(
            "\n  ".join([*lines, *conflicts[:_EXAMPLES]]) + "\nGive --data the items that were asked. "
            "If the ids are right, and the prompts only reword the questions, pass --ids-only."
        )
    echoes = sum(
        bool(join.item and entry.is_raw and entry.text == join.item.question != "") for entry, join in met
    )
    if 2 * echoes > len(met):
        raise InputError(
            f"the replies in {met[0][0].source} are the items' own questions. FILE should be the "
            "model's replies; if it holds them too, name their column with --column reply=THEIRS"
        )


def _refuse_truth_as_replies(pairs: Sequence[tuple[Entry, Item]]) -> None:
    """A file of questions has an `answer` too, which would be right every time."""
    doubtful = [(entry, item) for entry, item in pairs if entry.clues.may_be_truth and entry.clues.asked]
    if doubtful and all(entry.text == as_text(item.answer) for entry, item in doubtful):
        raise InputError(
            f'every "answer" in {doubtful[0][0].source} is its item\'s ground truth, so it looks like the '
            "data itself. If they are a model's replies, pass --column reply=answer"
        )


def _as_shown(entry: Entry, item: Item, copies: Mapping[str, circular.Copy]) -> tuple[Entry, Item]:
    """A reply's letters follow the order that its own record shows."""
    shown = shown_options(entry.clues)
    if copy := copies.get(item.id):
        order = shown_order(copy.original.options, shown) or copy.order
        if rotated := circular.as_rotated(entry, order, int(item.text_of("rotation") or 0)):
            return rotated, copy.original
    order = shown_order(item.options, shown) or entry.order
    if not order and not item.grader and not entry.verdict:  # a favourite place is sought in every order
        order = tuple(range(len(item.options)))
    return replace(entry, order=order), item


def _place(entry: Entry, item: Item, trials: dict[str, Match]) -> Entry | None:
    """Files the entry under its trials, and returns the one that was there. A raw reply is never given up."""
    earlier = None
    for probe, condition in entry.places:
        first = (DRAW, {"prompt": condition["prompt"]}) if probe == DRAW else AT_BASELINE
        root = trial_id(item.id, *first)
        own_id, parent = (
            (root, None) if (probe, condition) == first else (trial_id(root, probe, condition), root)
        )
        earlier = trials[own_id].entry if own_id in trials else None
        if not earlier or _worth(entry) >= _worth(earlier):
            trials[own_id] = Match(item, probe, condition, parent, entry)
    return earlier if earlier and _worth(earlier) == _worth(entry) else None


def _worth(entry: Entry) -> int:
    return 0 if entry.failure else 1 + entry.is_raw


def _corrected_keys(pairs: Sequence[tuple[Entry, Item]]) -> list[str]:
    """Copies of a benchmark differ in a few answers, as their makers mend them. The data's count."""
    told = [(entry, item) for entry, item in pairs if not (entry.item and entry.item.key == item.key)]
    checked = [(entry, item, has_other_truth(entry.clues, item)) for entry, item in told]
    if not (differing := {item.id: (entry, item) for entry, item, differs in checked if differs}):
        return []
    count = len({item.id for _, item, differs in checked if differs is not None})
    share = f"{len(differing):,} of {plural(count, 'item')}"
    fact = f"the results have another ground truth than the data for {share}"
    if len(differing) > max(2, _MOST_CORRECTED * count) or len(differing) == count > 1:
        entry, item = next(iter(differing.values()))
        raise InputError(
            f"{fact}, so they are not the same items. {_named(entry)} has {quote(str(entry.clues.truth))}, "
            f"and the item {quote(str(item.answer))}. If that column is no ground truth, pass --ids-only."
        )
    return [f"{fact}, and the data's counts: {named_ids(differing)}"]


def _named(entry: Entry) -> str:
    return entry.where if entry.clues.is_numbered else f"{entry.where} (id {quote(entry.item_id)})"


def _other_key(entry: Entry, item: Item) -> str | None:
    if entry.item and not entry.row and not entry.order and entry.item.answer != item.answer:
        return (
            f"its key is {entry.item.answer}, but the item's is {item.answer}, so they are not the same item"
        )
    return None


def named_ids(ids: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(ids))
    return f"{'ids' if len(distinct) > 1 else 'id'} {listing(distinct, _MOST_NAMED)}"
