"""A model behind the reply cache. It loads on the first miss, and asks again for what our limit cut off."""

import math
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from scotoma.core.messages import Reply, Request
from scotoma.core.model import Batching, Composite, Model
from scotoma.inference.progress import Progress, Watcher
from scotoma.inference.token_limit import SAMPLE, TokenLimit, is_cut_off, repeats_itself, with_limit
from scotoma.store.ledger import StoredLedger, has_open_jobs
from scotoma.store.replies import ReplyCache, StoredReply
from scotoma.store.runs import RunRecord
from scotoma.store.workspace import Workspace

# A larger round sends a few requests ahead. A batch job may take a day, so there it must save more.
_SMALL_ROUND, SMALL_BATCH = 16, 1000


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


class Scope(NamedTuple):
    """Whose replies a model may share, where they belong to no run."""

    token: str  # a model that cannot be seen to be the same shares replies only under this
    reply_floor: int = 0


class CachedModel:
    def __init__(
        self,
        workspace: Workspace,
        run: RunRecord | Scope,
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
        self._reaches_model = False

    @cached_property
    def _key(self) -> str:
        identity = self.model.identity()
        scope = None if identity.verifiable else self._run.token
        return identity.key(self.model.runtime().numerics, scope)

    @cached_property
    def cache(self) -> ReplyCache:
        return ReplyCache(self._workspace, self._key, self._run.reply_floor)

    def has_open_jobs(self) -> bool:
        return (
            self.in_batches and isinstance(self._run, RunRecord) and has_open_jobs(self._workspace, self._run)
        )

    @cached_property
    def _inner(self) -> "CachedModel":
        assert isinstance(self.model, Composite)
        scope = Scope(*self.model.scope) if self.model.scope else self._run
        return CachedModel(
            self._workspace, scope, self.model.inner, self._reporter, on_load=self._on_inner_load
        )

    def uncached(self) -> "CachedModel":
        """One whose inner model is really asked."""
        other = CachedModel(self._workspace, self._run, self.model, self._reporter)
        other._reaches_model = True
        return other

    def _ask_inner(self, requests: Sequence[Request]) -> list[Reply]:
        return ask_all(self._workspace, self._inner, requests, Reporter("", lambda progress: None))

    def _on_inner_load(self) -> None:
        self.facts = self._inner.facts
        self._on_load()

    def load(self) -> None:
        if self.facts is None:
            with self._reporter.doing(f"Loading the {self._role}"):
                self.facts = self.model.load()
            self._on_load()

    @contextmanager
    def asking(self, requests: Sequence[Request]) -> Iterator[Iterator[tuple[int, Reply]]]:
        """Each request's index and reply, as it comes. Leaving early stops what is in flight."""
        is_cached_within = isinstance(self.model, Composite) and not self._reaches_model
        if not is_cached_within:
            self.load()
        self.cache.keep_requests(requests)
        if is_cached_within and isinstance(self.model, Composite):
            replies = self.model.ask_through(requests, self._ask_inner)
        elif self.in_batches and isinstance(self.model, Batching) and isinstance(self._run, RunRecord):
            ledger = StoredLedger(self._workspace, self._run, self._key)
            replies = self.model.ask_in_batches(requests, ledger, self._reporter.tell)
        else:
            replies = self.model.ask(requests)
        try:
            yield replies
        finally:
            getattr(replies, "close", lambda: None)()
            self._reporter.progress.activity = None


class Answer(NamedTuple):
    place: int  # among the requests
    request: Request  # with the limit that it had
    reply: Reply
    stored: StoredReply | None  # None if it is yet to be cached
    fresh: bool


@dataclass
class Wanted:
    index: int
    request: Request
    group: str  # requests that are likely to need the same room
    cut: list[tuple[int, StoredReply]] = field(default_factory=list)  # by limit, the replies that it cut off
    next_limit: int | None = None
    is_paid_for: bool = False  # the last of them was asked for just now


class Retrier:
    def __init__(
        self,
        workspace: Workspace,
        cached_model: CachedModel,
        limit: TokenLimit,
        allowance: float = math.inf,
        on_cut_off: Callable[[Reply, int], None] = lambda reply, count: None,
        on_new_start: Callable[[], None] = lambda: None,
    ) -> None:
        """`on_cut_off` counts, within a transaction, a reply that was paid for and is asked again."""
        self.limit = limit
        self.allowance = allowance  # the requests that may still go to the model
        self.cut_short = False  # the allowance ran out with requests left
        self._workspace = workspace
        self._cached = cached_model
        self._on_cut_off = on_cut_off
        self._on_new_start = on_new_start
        self._tried: set[tuple[str, int]] = set()  # the groups, each with a limit at which a reply has ended
        self._has_raised: bool | None = None

    def look_up(
        self, requests: Sequence[Request], groups: Sequence[str]
    ) -> tuple[list[Answer], list[Wanted]]:
        """What the cache can answer, and the rest."""
        found, missing = [], []
        for index, (request, group) in enumerate(zip(requests, groups, strict=True)):
            wanted = Wanted(index, request, group)
            for step in self._steps_to_seek(request):
                sent = with_limit(request, step)
                if (stored := self._cached.cache.find(sent)) and not self._needs_more(wanted, step, stored):
                    found.append(Answer(index, sent, stored.reply, stored, fresh=False))
                    break
            else:
                missing.append(wanted)
        return found, missing

    def ask(self, missing: Sequence[Wanted]) -> Generator[Answer, None, None]:
        """In any order. One that the allowance leaves cut off gets no answer, so that it is never scored."""
        waiting = list(missing)
        while waiting:
            self._review()
            hopeless = {each.index: each for each in waiting if self._is_hopeless(each)}
            yield from map(self._give_up, hopeless.values())
            waiting = [each for each in waiting if each.index not in hopeless]
            if not waiting:
                return
            if self.allowance < 1:
                self.cut_short = True
                return
            wave = self._next_wave(waiting)
            self.allowance -= len(wave)
            requests = [with_limit(each.request, self._limit_of(each)) for each in wave]
            done = set()
            with self._cached.asking(requests) as replies:
                for number, reply in replies:
                    wanted, request = wave[number], requests[number]
                    if self._needs_more(wanted, request.decoding.max_tokens, StoredReply(None, reply)):
                        self._set_aside(wanted, request, reply)
                    else:
                        done.add(wanted.index)
                        yield Answer(wanted.index, request, reply, None, fresh=True)
            waiting = sorted((each for each in waiting if each.index not in done), key=lambda e: not e.cut)

    def _steps_to_seek(self, request: Request) -> Sequence[int]:
        """Most models are never cut off, and their requests are sought once."""
        steps = self.limit.steps
        if len(steps) > 1 and self._has_raised is None:
            self._has_raised = self._cached.cache.has_cut_off()
        is_usual = request.decoding.max_tokens == steps[0] == self.limit.start
        return steps[:1] if is_usual and not self._has_raised else steps

    def _needs_more(self, wanted: Wanted, limit: int, stored: StoredReply) -> bool:
        earlier = [(step, each.reply) for step, each in wanted.cut]
        if more := self.limit.after(limit, stored.reply, earlier[-1][1] if earlier else None):
            wanted.cut.append((limit, stored))
            wanted.next_limit = more
            return True
        self.limit.learn(limit, stored.reply, earlier)
        if not is_cut_off(stored.reply, limit):
            self._tried.add((wanted.group, limit))
        return False

    def _set_aside(self, wanted: Wanted, request: Request, reply: Reply) -> None:
        with self._workspace.transaction():
            wanted.cut[-1] = (request.decoding.max_tokens, self._cached.cache.add(request, reply))
            self._on_cut_off(reply, 1)
        wanted.is_paid_for = self._has_raised = True

    def _limit_of(self, wanted: Wanted) -> int:
        return max(wanted.next_limit or 0, self.limit.start)

    def _is_hopeless(self, wanted: Wanted) -> bool:
        return bool(wanted.cut) and not self.limit.is_worth_trying(
            self._limit_of(wanted), wanted.cut[-1][1].reply
        )

    def _give_up(self, wanted: Wanted) -> Answer:
        *earlier, (limit, stored) = wanted.cut
        self.limit.note_refusal(self._limit_of(wanted), stored.reply)
        self.limit.learn(limit, stored.reply, [(step, each.reply) for step, each in earlier])
        self._tried.add((wanted.group, self.limit.start))
        if wanted.is_paid_for:
            with self._workspace.transaction():
                self._on_cut_off(stored.reply, -1)
        return Answer(
            wanted.index, with_limit(wanted.request, limit), stored.reply, stored, wanted.is_paid_for
        )

    def _next_wave(self, waiting: Sequence[Wanted]) -> list[Wanted]:
        """While a limit is untried, a few requests go ahead, and the others wait for what those show."""
        is_large = len(waiting) > (SMALL_BATCH if self._cached.in_batches else _SMALL_ROUND)
        goes_ahead = len(self.limit.steps) > 1 and (is_large or self.allowance < 2 * len(waiting))
        taken: Counter[object] = Counter()
        wave = []
        # Those furthest on go first, or every request would climb each step before any had reached the top.
        highest = max(map(self._limit_of, waiting))
        is_climbing = any(each.cut and (each.group, highest) not in self._tried for each in waiting)
        for wanted in waiting:
            limit = self._limit_of(wanted)
            is_untried = (wanted.group, limit) not in self._tried
            if is_climbing and not (wanted.cut and limit == highest):
                continue
            if is_untried and (wanted.cut or goes_ahead) and taken[wanted.group] >= SAMPLE:
                continue
            if wanted.cut:
                cut = wanted.cut[-1][1].reply
                kind = (limit, repeats_itself(cut.text))
                if not self.limit.is_worth_trying(limit, cut, taken[kind]):
                    continue
                taken[kind] += 1
            taken[wanted.group] += 1
            wave.append(wanted)
        return wave[: int(min(self.allowance, len(wave)))]

    def _review(self) -> None:
        """Open batch jobs are found again by their requests, so until they are collected none may change."""
        start = self.limit.start
        if not self._cached.has_open_jobs():
            self.limit.review()
        if self.limit.start != start:
            self._on_new_start()


def _by_image(requests: Sequence[Request]) -> Callable[[Request], int]:
    """Requests that share an image stay together, since a back end keeps only so many."""
    places = {pictures: place for place, pictures in enumerate(dict.fromkeys(r.pictures for r in requests))}
    return lambda request: places[request.pictures]


def ask_all(
    workspace: Workspace, model: CachedModel, requests: Sequence[Request], reporter: Reporter
) -> list[Reply]:
    """Each request's reply, from the cache or the model, at the token limit that it has."""
    replies = {request: stored.reply for request in set(requests) if (stored := model.cache.find(request))}
    missing = [request for request in dict.fromkeys(requests) if request not in replies]
    progress = reporter.progress
    progress.planned += len(missing)
    missing.sort(key=_by_image(missing))
    size = 16 * model.model.runtime().block_size if missing else 1
    for start in range(0, len(missing), size):
        block = missing[start : start + size]
        with model.asking(block) as answers:
            for index, reply in answers:
                with workspace.transaction():
                    replies[block[index]] = model.cache.add(block[index], reply).reply
                progress.done += 1
                progress.asked += 1
                reporter.show()
    return [replies[request] for request in requests]
