"""The items under one condition: how each fared, which of them pass the filters, and their cards."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scotoma.core.errors import InputError
from scotoma.results.metrics import Positions
from scotoma.stats.clusters import Floats
from scotoma.store.browsing import trials_that_say
from scotoma.store.workspace import Workspace
from scotoma.web.fields import numbers
from scotoma.web.focus import Focus, Query
from scotoma.web.outcomes import Outcome, choose, outcomes_of
from scotoma.web.snapshot import Snapshot
from scotoma.web.views.cards import spell, trial_cards
from scotoma.web.views.figures import Json

MOST_CARDS = 200
_BY_FIELD = ("is.", "has.", "min.", "max.")
_TUPLE_COLUMNS = ("lost", "invented")


class _Sifted(NamedTuple):
    error: Outcome
    found: list[Outcome]
    chosen: Outcome | None
    passes: NDArray[np.bool_]  # of the focus's trials, by every filter but the outcome


def explore(workspace: Workspace, snapshot: Snapshot, focus: Focus, query: Query) -> Json:
    error, found, chosen, passes = _sift(workspace, snapshot, focus, query)
    places, size = focus.trials.places[focus.members], len(snapshot.items)
    errors = _means(places, error.values, size)

    def having(outcome: Outcome | None) -> Positions:
        return np.flatnonzero(np.bincount(places[passes & (outcome.values > 0) if outcome else passes]))

    shown = having(chosen)
    strength = _means(places[passes], chosen.values[passes], size) if chosen else errors
    worst_first = np.lexsort((-np.nan_to_num(errors[shown]), -np.nan_to_num(strength[shown], nan=-1)))
    shown = _sorted(snapshot, focus, shown[worst_first], query.get("sort"))
    is_gone = chosen is not None and all(each.key != chosen.key for each in found)
    return {
        "focus": focus.to_dict(snapshot),
        "ids": [item.id for item in snapshot.items],
        "measure": error.label,
        "errors": [None if np.isnan(each) else round(each, 3) for each in errors.tolist()],
        "outcomes": [
            {"key": each and each.key, "label": each.label if each else "All", "items": having(each).tolist()}
            for each in (None, *found, *[chosen] * is_gone)
        ],
        "show": chosen and chosen.key,
        "shown": shown.tolist(),
        "note": chosen and is_gone and f'No trial is under "{chosen.label}" any more.',
        "columns": snapshot.columns,
        "fields": {
            name: {"codes": codes.tolist(), "values": values}
            for name, (codes, values) in snapshot.fields.items()
        },
        "captions": focus.trials.has_captions,
    }


def cards(workspace: Workspace, snapshot: Snapshot, focus: Focus, query: Query, ids: Sequence[str]) -> Json:
    if len(ids) > MOST_CARDS:
        raise InputError(f"ask for at most {MOST_CARDS} cards at a time")
    tallies = telling_trials(workspace, snapshot, focus, query, ids)
    found = trial_cards(workspace, snapshot, [(item, each["trial"]) for item, each in tallies.items()])
    fields = [field for field in query.get("columns", "").split("\n") if field]
    values = {
        card["item"]: {each: snapshot.item(card["item"]).text_of(each) for each in fields} for card in found
    }
    return {"cards": [card | tallies[card["item"]] | {"values": values[card["item"]]} for card in found]}


def telling_trials(
    workspace: Workspace, snapshot: Snapshot, focus: Focus, query: Query, ids: Sequence[str]
) -> dict[str, Json]:
    """For each item, the trial that best shows what was filtered for."""
    error, _, chosen, passes = _sift(workspace, snapshot, focus, query)
    places, values = focus.trials.places[focus.members], (chosen or error).values
    tallies = {}
    for item in (snapshot.item(each) for each in ids if each in snapshot.places):
        place = snapshot.places[item.id]
        own = np.arange(*np.searchsorted(places, [place, place + 1]))  # a table is in the items' order
        if len(own):
            best = own[np.argmax(2 * passes[own] + np.nan_to_num(values[own]))]
            trial = focus.trials.table.trial.iat[focus.members[best]]
            tallies[item.id] = {"trial": trial, "hits": int((values[own] > 0).sum()), "trials": len(own)}
    return tallies


def _sift(workspace: Workspace, snapshot: Snapshot, focus: Focus, query: Query) -> _Sifted:
    error, found = outcomes_of(snapshot, focus, query.get("task"), query.get("show"))
    filters = {
        key: value
        for key, value in query.items()
        if key.startswith(_BY_FIELD) or key in ("q", "error", *_TUPLE_COLUMNS)
    }
    passes = snapshot.remember(
        ("passes", focus.key, *sorted(filters.items())), lambda: _passes(workspace, snapshot, focus, filters)
    )
    return _Sifted(error, found, choose(found, query.get("show")), passes)


def _passes(workspace: Workspace, snapshot: Snapshot, focus: Focus, filters: Query) -> NDArray[np.bool_]:
    trials, members = focus.trials, focus.members
    places, passes = trials.places[members], np.ones(len(members), bool)
    for key, value in filters.items():
        if key == "q":
            in_items = np.array([value.casefold() in text for text in snapshot.item_texts], bool)
            in_replies = trials.ids.isin(trials_that_say(workspace, snapshot.run, trials.name, value))
            passes &= in_items[places] | in_replies[members]
        elif key in _TUPLE_COLUMNS:
            wanted = tuple(value.split(" · "))
            column = trials.table[key].to_numpy()[members] if key in trials.table else members
            passes &= np.array([isinstance(each, tuple) and wanted in each for each in column], bool)
        elif key == "error":
            passes &= trials.table.error.fillna("").str.startswith(value).to_numpy(bool)[members]
        else:
            kind, _, field = key.partition(".")
            passes &= _matches(snapshot, kind, field, value)[places]
    return passes


def _matches(snapshot: Snapshot, kind: str, field: str, value: str) -> NDArray[np.bool_]:
    texts = snapshot.texts_of(field)
    if kind == "has":
        return np.asarray(texts.fillna("").str.casefold().str.contains(value.casefold(), regex=False), bool)
    if kind == "is":
        codes, groups = snapshot.fields.get(field, (None, []))
        return np.asarray(codes == groups.index(value) if value in groups else texts == value, bool)
    values, (bound,) = numbers(texts), pd.to_numeric([value], errors="coerce")
    if values is None or np.isnan(bound):
        raise InputError(f'the field "{field}" and its bound "{value}" must both be numbers')
    return np.asarray(values >= bound if kind == "min" else values <= bound)


def _sorted(snapshot: Snapshot, focus: Focus, shown: Positions, sort: str | None) -> Positions:
    """By a field, the ground truth or the answer, and after a minus from the top. Blanks come last."""
    if not sort:
        return shown
    name, items = sort.removeprefix("-"), snapshot.items
    if name in ("answer", "choice"):
        trials = focus.trials.table.iloc[focus.members].drop_duplicates("item_position")
        texts = pd.Series(
            [spell(items[at], each) for at, each in zip(trials.item_position, trials[name], strict=True)],
            trials.item_position,
            object,
        )
    else:
        texts = snapshot.texts_of(name)
    values = numbers(texts)
    keys = (texts.str.casefold() if values is None else pd.Series(values, texts.index)).loc[shown]
    return np.asarray(keys.sort_values(ascending=name == sort, kind="stable").index, np.intp)


def _means(places: Positions, values: Floats, size: int) -> Floats:
    known = ~np.isnan(values)
    sums, counts = (np.bincount(places[known], weights, size) for weights in (values[known], None))
    return np.asarray(sums / np.where(counts > 0, counts, np.nan))
