"""The map and its slices, and search by likeness. Both may need a model, so both are background work."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from pathlib import Path

from scotoma.core.errors import InputError, ScotomaError
from scotoma.core.model import Embedder
from scotoma.features.slices.api import search_items, slices
from scotoma.web.focus import Focus
from scotoma.web.images import address
from scotoma.web.jobs import Job, Progress
from scotoma.web.snapshot import Snapshot
from scotoma.web.views.figures import Json

_MOST_KEPT = 48
_ABANDONED = 5  # seconds without a request, after which work that has not begun is dropped
_MOST_ALIKE = 48


class Maps:
    def __init__(self, folder: Path, embedder: str | Embedder | None) -> None:
        self._folder, self._embedder = folder, embedder
        self._jobs: OrderedDict[Hashable, Job[Json]] = OrderedDict()
        self._asked: dict[Hashable, float] = {}
        self._lock = threading.Lock()
        self._turn = threading.Lock()  # one at a time: UMAP's compiled code is not safe in several threads

    def map(self, snapshot: Snapshot, focus: Focus, task: str | None, alpha: float, version: str) -> Json:
        """`version` is the run's when the page first asked, so that a run in progress leaves it still."""
        key = (snapshot.run.name, version, focus.key, task, alpha)

        def work(progress: Progress) -> Json:
            def find(cached_only: bool) -> Json | None:
                found = slices(
                    snapshot.run.name,
                    probe=focus.trials.name,
                    condition=dict(focus.by),
                    task=task,
                    alpha=alpha,
                    embedder=self._embedder,
                    with_map=True,
                    cached_only=cached_only,
                    workspace=self._folder,
                    progress=progress,
                )
                return _with_pictures(snapshot, found.to_dict()) if found else None

            try:
                return find(True) or self._in_turn(key, lambda: find(False) or {})
            except InputError as error:  # such as nothing to measure, which is no fault of the page's
                return {"unavailable": str(error)}

        return self._answer(key, "Preparing the map", work)

    def alike(self, snapshot: Snapshot, text: str) -> Json:
        key = (snapshot.run.name, len(snapshot.items), text)

        def work(progress: Progress) -> Json:
            def search() -> Json:
                found = search_items(
                    snapshot.run.name,
                    text,
                    embedder=self._embedder,
                    limit=max(1, min(_MOST_ALIKE, len(snapshot.items) // 4)),
                    workspace=self._folder,
                    progress=progress,
                )
                return {"items": [item for item, _ in found]}

            return self._in_turn(key, search)

        return self._answer(key, "Searching the images", work)

    def _in_turn(self, key: Hashable, work: Callable[[], Json]) -> Json:
        with self._turn:
            if time.monotonic() - self._asked.get(key, 0) > _ABANDONED:
                raise ScotomaError("this was dropped while it waited for other work; try again")
            return work()

    def _answer(self, key: Hashable, stage: str, work: Callable[[Progress], Json]) -> Json:
        with self._lock:
            self._asked[key] = time.monotonic()
            job = self._jobs.get(key)
            if job is None or (job.has_failed and job.age > 1):  # by then the page has been told
                job = self._jobs[key] = Job(stage, work)
            self._jobs.move_to_end(key)
            if len(self._jobs) > _MOST_KEPT:
                self._asked.pop(self._jobs.popitem(last=False)[0])
        return job.result()


def _with_pictures(snapshot: Snapshot, found: Json) -> Json:
    firsts = {item.id: address(item.pictures[0]) for item in snapshot.items if item.pictures}
    return found | {"pictures": [firsts.get(item) for item in found["items"]]}
