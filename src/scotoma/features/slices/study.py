"""The slices and maps of a stored run, each worked out once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import Any

import numpy as np

from scotoma.core.errors import InputError
from scotoma.core.hashing import content_key, derive_seed
from scotoma.core.items import Item
from scotoma.core.model import Embedder
from scotoma.features.slices.embedding import Encoder
from scotoma.features.slices.item_errors import Measured, Measurer, Scopes
from scotoma.features.slices.maps import PROJECTIONS, lay_out
from scotoma.features.slices.names import words_in, words_of
from scotoma.features.slices.result import Report, Slicing
from scotoma.features.slices.survey import Survey
from scotoma.stats.clusters import Floats
from scotoma.store import outcomes
from scotoma.store.derived import Derived
from scotoma.store.replies import storable
from scotoma.store.runs import RunRecord, load_items
from scotoma.store.workspace import Workspace

_VERSION = 4  # raise it when the search, the names or the maps change, so that kept results are passed over
_LONGEST_SEARCH = 500


@dataclass(frozen=True)
class Query:
    probe: str | None
    condition: Mapping[str, Any]
    measure: str | None
    task: str | None
    alpha: float
    seed: int

    @property
    def subject(self) -> list[object]:
        """What the items' errors depend on."""
        return [
            self.probe,
            {key: str(value) for key, value in self.condition.items()},
            self.measure,
            self.task,
        ]


class Study:
    def __init__(
        self,
        workspace: Workspace,
        run: RunRecord,
        embedder: Embedder | None,
        notes: Sequence[str],
        report: Report,
    ) -> None:
        self._workspace, self._run, self._notes, self._report = workspace, run, notes, report
        self._encoder = Encoder(workspace, embedder, report) if embedder else None
        self._surveys: dict[int, Survey] = {}

    def slices(self, query: Query, projection: str | None, cached_only: bool) -> Slicing | None:
        if projection and projection not in PROJECTIONS:
            raise InputError(f'the projection must be {" or ".join(PROJECTIONS)}, not "{projection}"')
        key = [self._run.name, query.subject, query.alpha, query.seed, self._encoder and self._encoder.key]
        try:
            record = self._kept.find(key) if cached_only else self._kept.get(key, lambda: self._search(query))
            if record is None:
                return None
            result = Slicing.from_dict(record)
            if result.mean_error is None and not projection:
                raise InputError(result.notes[0])
            positions = (
                self._map(result, result.alpha * (result.mean_error is not None), projection, cached_only)
                if projection
                else None
            )
        finally:
            if self._encoder:
                self._encoder.release()
        if projection and positions is None:
            return None
        return replace(result, positions=positions, notes=[*self._notes, *result.notes])

    def like(self, text: str) -> list[tuple[str, float]]:
        """An item scores its best image's cosine with the text, or else its share of the words."""
        text = storable(" ".join(text.split())[:_LONGEST_SEARCH]) or ""
        pictures = self._encoder.pictures(self._items) if self._encoder else {}
        vector = self._encoder.texts([text], "Embedding the text")[0] if self._encoder else np.zeros(0)
        wanted, scores = words_in(text), []
        for item in self._items:
            if own := pictures.get(item.id):
                scores.append((item.id, max(float(each @ vector) for each in own)))
            elif shared := wanted & (words_of(item) | words_in(item.category or "")):
                scores.append((item.id, len(shared) / len(wanted)))
        return sorted(scores, key=lambda each: -each[1])

    @cached_property
    def _kept(self) -> Derived:
        return Derived(self._workspace, _VERSION, outcomes.stamp(self._workspace, self._run))

    @cached_property
    def _items(self) -> list[Item]:
        asked = outcomes.asked_items(self._workspace, self._run)
        return [item for item in load_items(self._workspace, self._run) if item.id in asked]

    def _survey(self, ids: Sequence[str], seed: int) -> Survey:
        """Of the given items only, as a run in progress may have gained others since."""
        if seed not in self._surveys:
            wanted = set(ids)
            self._surveys[seed] = Survey(
                [item for item in self._items if item.id in wanted], self._encoder, seed
            )
        return self._surveys[seed]

    def _measure(self, query: Query) -> dict[str, Any]:
        self._report("Reading the run", 0, 0)
        workspace, run = self._workspace, self._run
        conditions = self._kept.get("conditions", lambda: outcomes.conditions_by_probe(workspace, run))
        measurer = Measurer(workspace, run, Scopes(run.name, conditions), self._items, query.task)
        return vars(measurer.measure(query.probe, query.condition, query.measure))

    def _search(self, query: Query) -> dict[str, Any]:
        measured = Measured(**self._kept.get(query.subject, lambda: self._measure(query)))
        ids = [item.id for item in self._items]
        errors = [measured.errors.get(each) for each in ids]
        survey, values = self._survey(ids, query.seed), np.array(errors, float)
        found, notes = survey.search(values, query.alpha, self._report) if measured.errors else ([], [])
        if self._run.state.unfinished:
            notes.append("The run is incomplete, so its slices may yet change.")
        first = {item: each.number - 1 for each in reversed(found) for item in each.members}
        return Slicing(
            run=self._run.name,
            probe=measured.probe,
            condition=measured.condition,
            measure=measured.measure,
            task=query.task,
            alpha=query.alpha,
            seed=query.seed,
            embedder=self._encoder.spec if self._encoder else "words",
            mean_error=fmean(measured.errors.values()) if measured.errors else None,
            slices=found,
            notes=measured.notes + notes,
            items=ids,
            errors=errors,
            slice_of=[first.get(each) for each in ids],
        ).to_dict()

    def _map(self, result: Slicing, alpha: float, projection: str, cached_only: bool) -> Any:
        """The map at alpha 0 serves every condition, and is where the others start from."""
        kept = Derived(self._workspace, _VERSION, self._run.token, self._encoder and self._encoder.key)
        key = [content_key(result.items, result.errors if alpha else None), alpha, projection, result.seed]

        def draw() -> list[list[float]]:
            start: Floats | None = np.array(self._map(result, 0.0, projection, False)) if alpha else None
            points, errors = (
                self._survey(result.items, result.seed).space.points,
                np.array(result.errors, float),
            )
            places = lay_out(
                points, errors, alpha, projection, start, derive_seed(result.seed, "map"), self._report
            )
            return list(places.round(4).tolist())

        return kept.find(key) if cached_only else kept.get(key, draw)
