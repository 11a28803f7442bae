"""A run's items as the search sees them, and the search itself."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from scotoma.core.hashing import derive_seed
from scotoma.core.items import Item
from scotoma.core.text import plural
from scotoma.features.slices import columns
from scotoma.features.slices.discovery import Slice, discover, why_none
from scotoma.features.slices.embedding import Encoder
from scotoma.features.slices.names import PHRASES, name_of, word_vectors, words_of
from scotoma.features.slices.proposals import Rows, Space
from scotoma.features.slices.result import NamedSlice, Report
from scotoma.results.tables import item_clusters
from scotoma.stats.clusters import Floats
from scotoma.store.embeddings import Vector

_EXAMPLES = 6
_FEW_UNITS = 200


class Survey:
    """With no encoder, items are placed by their words alone."""

    def __init__(self, items: Sequence[Item], encoder: Encoder | None, seed: int) -> None:
        self._items, self._encoder, self._seed = items, encoder, seed

    @cached_property
    def space(self) -> Space:
        """Items with no image are placed by their words, along axes of their own."""
        bare = np.flatnonzero(~self._pictures.any(axis=1))
        vectors = self._pictures
        if len(bare):
            by_words = word_vectors([self._words[row] for row in bare])
            vectors = np.pad(vectors, ((0, 0), (0, by_words.shape[1])))
            vectors[bare, -by_words.shape[1] :] = by_words
        return Space(vectors, derive_seed(self._seed, "space"))

    def search(self, errors: Floats, alpha: float, report: Report) -> tuple[list[NamedSlice], list[str]]:
        """The slices, and what their reader should know."""
        units = np.array(item_clusters(self._items))
        if reason := why_none(errors, units):
            return [], [reason]
        groups = [*columns.field_groups(self._fields()), *columns.word_groups(self._words)]
        space = self.space
        report("Searching for slices", 0, 0)
        found = discover(space, errors, units, groups, alpha, self._seed)
        cosines = None if all(each.name for each in found) else self._cosines()
        rows, slices = np.arange(len(errors)), []
        for number, each in enumerate(found, 1):
            facts: dict[str, Any] = vars(each) | {
                "name": each.name or name_of(np.isin(rows, each.members), cosines, groups),
                "members": [self._items[row].id for row in each.members],
                "examples": self._examples(each, errors, units),
            }
            slices.append(NamedSlice(number=number, size=each.size, **facts))
        return slices, self._notes(errors, units, any(each.confirmed for each in found))

    @cached_property
    def _words(self) -> list[set[str]]:
        return list(map(words_of, self._items))

    @cached_property
    def _pictures(self) -> Vector:
        """For each item, the mean direction of its images, or zeros."""
        found = self._encoder.pictures(self._items) if self._encoder else {}
        width = max((len(own[0]) for own in found.values() if own), default=0)
        vectors = np.zeros((len(self._items), width), np.float32)
        for row, item in enumerate(self._items):
            if own := found.get(item.id):
                total = np.sum(own, axis=0)
                vectors[row] = total / (np.linalg.norm(total) or 1)
        return vectors

    def _fields(self) -> dict[str, list[Any]]:
        names = dict.fromkeys(name for item in self._items for name in item.metadata)
        return {
            "category": [item.category for item in self._items],
            "notation_kind": [item.notation_kind for item in self._items],
            # A list or an object is an answer too, though it names no group.
            "answer": [item.answer if isinstance(item.answer, str | None) else {} for item in self._items],
            **{name: [item.metadata.get(name) for item in self._items] for name in names},
        }

    def _cosines(self) -> Floats | None:
        if not (self._encoder and self._pictures.size):
            return None
        phrases = self._encoder.texts(list(PHRASES.values()), "Embedding the words that name slices")
        return np.where(self._pictures.any(axis=1, keepdims=True), self._pictures @ phrases.T, np.nan)

    def _examples(self, found: Slice, errors: Floats, units: Rows) -> list[str]:
        """Of its worse items, those nearest its centre, and no two of one unit."""
        rows = found.members[~np.isnan(errors[found.members])]
        if not len(rows):
            return []
        worse = rows[errors[rows] >= errors[rows].mean() - 1e-9]
        offsets = self.space.points[worse] - self.space.points[rows].mean(axis=0)
        by_unit: dict[int, str] = {}
        for row in worse[np.argsort((offsets**2).sum(axis=1), kind="stable")]:
            by_unit.setdefault(units[row], self._items[row].id)
        return list(by_unit.values())[:_EXAMPLES]

    def _notes(self, errors: Floats, units: Rows, any_confirmed: bool) -> list[str]:
        notes, known = [], ~np.isnan(errors)
        if self._encoder and (bare := int((~self._pictures.any(axis=1)).sum())):
            notes.append(f"For want of a readable image, words alone place {plural(bare, 'item')}.")
        if not known.all():
            notes.append(f"There is nothing to measure here for {plural(int((~known).sum()), 'item')}.")
        if (count := len(np.unique(units[known]))) < _FEW_UNITS and not any_confirmed:
            notes.append(
                f"With {count} independent items, only a large and very weak group could be confirmed."
            )
        return notes
