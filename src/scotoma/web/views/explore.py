"""The items under one condition: how each fared, which of them pass the filters, and their cards."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scotoma.core.errors import InputError
from scotoma.results.metrics import Positions
from scotoma.stats.clusters import Floats
from scotoma.store.browsing import trials_that_say
from scotoma.store.workspace import Workspace
from scotoma.web.focus import Focus, Query
from scotoma.web.outcomes import Outcome, choose, outcomes_of
from scotoma.web.snapshot import Snapshot
from scotoma.web.views.cards import trial_cards
from scotoma.web.views.figures import Json

MOST_CARDS = 200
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
    return {
        "focus": focus.to_dict(snapshot),
        "ids": [item.id for item in snapshot.items],
        "measure": error.label,
        "errors": [None if np.isnan(each) else round(each, 3) for each in errors.tolist()],
        "outcomes": [
            {"key": each and each.key, "label": each.label if each else "All", "items": having(each).tolist()}
            for each in (None, *found)
        ],
        "show": chosen and chosen.key,
        "shown": shown[worst_first].tolist(),
        "fields": {
            name: {"codes": codes.tolist(), "values": values}
            for name, (codes, values) in snapshot.fields.items()
        },
        "captions": focus.trials.has_captions,
    }


def cards(workspace: Workspace, snapshot: Snapshot, focus: Focus, query: Query, ids: Sequence[str]) -> Json:
    """For each item, the trial that best shows what was filtered for."""
    if len(ids) > MOST_CARDS:
        raise InputError(f"ask for at most {MOST_CARDS} cards at a time")
    error, _, chosen, passes = _sift(workspace, snapshot, focus, query)
    places, values = focus.trials.places[focus.members], (chosen or error).values
    pairs, tallies = [], {}
    for item in map(snapshot.item, ids):
        place = snapshot.places[item.id]
        own = np.arange(*np.searchsorted(places, [place, place + 1]))  # a table is in the items' order
        if len(own):
            best = own[np.argmax(2 * passes[own] + np.nan_to_num(values[own]))]
            pairs.append((item.id, focus.trials.table.trial.iat[focus.members[best]]))
            tallies[item.id] = {"hits": int((values[own] > 0).sum()), "trials": len(own)}
    return {"cards": [card | tallies[card["item"]] for card in trial_cards(workspace, snapshot, pairs)]}


def _sift(workspace: Workspace, snapshot: Snapshot, focus: Focus, query: Query) -> _Sifted:
    error, found = outcomes_of(snapshot, focus, query.get("task"), query.get("show"))
    filters = {
        key: value for key, value in query.items() if key.startswith("is.") or key in ("q", *_TUPLE_COLUMNS)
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
        else:
            field = key.removeprefix("is.")
            passes &= np.array([item.text_of(field) == value for item in snapshot.items], bool)[places]
    return passes


def _means(places: Positions, values: Floats, size: int) -> Floats:
    known = ~np.isnan(values)
    sums, counts = (np.bincount(places[known], weights, size) for weights in (values[known], None))
    return np.asarray(sums / np.where(counts > 0, counts, np.nan))
