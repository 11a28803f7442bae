"""A model behind the cache. It is loaded only when a reply is missing."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from scotoma.core.messages import Reply, Request
from scotoma.core.model import Batching, Model
from scotoma.engine.progress import Progress, Watcher
from scotoma.store.ledger import StoredLedger, has_open_jobs
from scotoma.store.replies import ReplyCache
from scotoma.store.runs import RunRecord
from scotoma.store.workspace import Workspace


class Reporter:
    """A run's progress, and whoever watches it."""

    def __init__(self, run: str, watch: Watcher) -> None:
        self.progress = Progress(run)
        self._watch = watch

    def show(self) -> None:
        self._watch(self.progress)

    def tell(self, activity: str | None) -> None:
        self.progress.activity = activity
        self.show()

    @contextmanager
    def doing(self, activity: str) -> Iterator[None]:
        self.tell(activity)
        yield
        self.tell(None)


class Asker:
    def __init__(
        self,
        workspace: Workspace,
        run: RunRecord,
        model: Model,
        reporter: Reporter,
        *,
        role: str = "model",
        in_batches: bool = False,
        on_load: Callable[[], None] = lambda: None,
    ) -> None:
        self.model = model
        self.facts: Mapping[str, Any] | None = None  # what loading it told
        self._workspace = workspace
        self._run = run
        self._reporter = reporter
        self._role = role
        self.in_batches = in_batches
        self._on_load = on_load

    @cached_property
    def _key(self) -> str:
        identity = self.model.identity()
        scope = None if identity.verifiable else self._run.token
        return identity.key(self.model.runtime().numerics, scope)

    @cached_property
    def cache(self) -> ReplyCache:
        return ReplyCache(self._workspace, self._key, self._run.reply_floor)

    def has_open_jobs(self) -> bool:
        return self.in_batches and has_open_jobs(self._workspace, self._run)

    def load(self) -> None:
        if self.facts is None:
            with self._reporter.doing(f"Loading the {self._role}"):
                self.facts = self.model.load()
            self._on_load()

    @contextmanager
    def asking(self, requests: Sequence[Request]) -> Iterator[Iterator[tuple[int, Reply]]]:
        """Each request's index and reply, as it comes. Leaving early stops what is in flight."""
        self.load()
        self.cache.keep_requests(requests)
        if self.in_batches and isinstance(self.model, Batching):
            ledger = StoredLedger(self._workspace, self._run, self._key)
            replies = self.model.ask_in_batches(requests, ledger, self._reporter.tell)
        else:
            replies = self.model.ask(requests)
        try:
            yield replies
        finally:
            getattr(replies, "close", lambda: None)()
            self._reporter.progress.activity = None
