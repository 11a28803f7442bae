"""Spread requests over threads, within a rate limit and in an order that suits a server's prefix cache."""

import gc
import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from scotoma.core.hashing import content_key
from scotoma.core.messages import Reply, Request
from scotoma.core.pictures import Picture
from scotoma.models.hosted.errors import Fault, Kind

_GRACE = 5  # seconds that a stopped run waits for the replies that it has paid for
_COLLECT_AFTER = 20_000  # new objects

_SHRINK = 0.7
_GROWTH = 0.1  # for each reply, so a tenth for each round trip


class Stopped(Exception):
    """The caller no longer wants the reply."""


@dataclass
class Group:
    """The requests whose prompts are the same up to their last image."""

    prefix: str | None
    waiting: deque[int]
    warm: bool = False  # one of them has been answered


def group_by_prefix(requests: Sequence[Request]) -> list[Group]:
    groups: dict[str | None, Group] = {}
    for index, request in enumerate(requests):
        parts = [(turn.role, part) for turn in request.turns for part in turn.parts]
        while parts and not isinstance(parts[-1][1], Picture):
            parts.pop()
        named = [(role, part if isinstance(part, str) else [part.digest]) for role, part in parts]
        prefix = content_key(named) if named else None
        groups.setdefault(prefix, Group(prefix, deque())).waiting.append(index)
    return list(groups.values())


class Schedule:
    """An image's first request goes ahead and the others follow its reply, unless a worker would be idle."""

    def __init__(self, requests: Sequence[Request]) -> None:
        self._unopened = deque(group_by_prefix(requests))
        self._open: list[Group] = []
        self._lock = threading.Lock()

    def take(self) -> tuple[int, Group, bool] | None:
        """A request's index, its group, and whether caching its prefix pays."""
        with self._lock:
            group = next((each for each in self._open if each.warm), None)
            if group:
                pays = True
            elif self._unopened:
                group = self._unopened.popleft()
                group.warm = group.prefix is None
                self._open.append(group)
                pays = len(group.waiting) > 1
            elif self._open:
                group, pays = self._open[-1], False  # the one that would have had the longest to wait
            else:
                return None
            index = group.waiting.popleft()
            if not group.waiting:
                self._open = [each for each in self._open if each is not group]
            return index, group, pays


def spread(
    requests: Sequence[Request], answer: Callable[[Request, str | None, threading.Event], Reply], workers: int
) -> Iterator[tuple[int, Reply]]:
    """Yield replies as they come. The threads are daemons, so that a slow server cannot hold up Ctrl-C."""
    schedule, stop = Schedule(requests), threading.Event()
    workers = min(workers, len(requests))
    results: queue.SimpleQueue[tuple[int, Reply] | BaseException | None] = queue.SimpleQueue()
    unstored = threading.Semaphore(2 * workers)  # bounds what a killed run has paid for and lost

    def work() -> None:
        try:
            while unstored.acquire() and not stop.is_set() and (taken := schedule.take()):
                index, group, pays = taken
                reply = answer(requests[index], group.prefix if pays else None, stop)
                group.warm = True
                results.put((index, reply))
        except Stopped:
            pass
        except BaseException as error:
            stop.set()
            results.put(error)
        finally:
            unstored.release()
            results.put(None)

    failure, deadline, working = None, 0.0, workers
    # The requests in flight are many short-lived objects, which the collector would scan again and again.
    thresholds = gc.get_threshold()
    gc.set_threshold(thresholds[0] and max(thresholds[0], _COLLECT_AFTER))
    try:
        for _ in range(workers):
            threading.Thread(target=work, name="scotoma-request", daemon=True).start()
        while working and not (failure and time.monotonic() > deadline and results.empty()):
            try:
                result = results.get(timeout=0.2)  # on Windows, an endless wait is deaf to Ctrl-C
            except queue.Empty:
                continue
            if result is None:
                working -= 1
            elif not isinstance(result, BaseException):
                yield result
                unstored.release()
            elif failure is None:
                failure, deadline = result, time.monotonic() + _GRACE
        if failure:
            raise failure
    finally:
        gc.set_threshold(*thresholds)
        stop.set()
        unstored.release()  # each worker that wakes wakes the next


class Throttle:
    def __init__(self, most: int) -> None:
        self.limit = float(most)
        self._most = most
        self._out = 0
        self._shrinks = 0
        self._crowded = False  # the last thing heard was a 429
        self._resume = 0.0
        self._changed = threading.Condition()

    @contextmanager
    def place(self, stop: threading.Event) -> Iterator[None]:
        with self._changed:
            while not stop.is_set() and (self._out >= int(self.limit) or time.monotonic() < self._resume):
                self._changed.wait(0.1)
            if stop.is_set():
                raise Stopped
            self._out += 1
            shrinks = self._shrinks
        try:
            yield
        except Fault as fault:
            if fault.kind is Kind.CROWDED:
                self._shrink(shrinks, fault.wait)
            raise
        else:
            with self._changed:
                self._crowded = False
                self.limit = min(self._most, self.limit + max(_GROWTH, 1 / self.limit))
        finally:
            with self._changed:
                self._out -= 1
                self._changed.notify(2)

    def _shrink(self, shrinks: int, wait: float | None) -> None:
        with self._changed:
            if shrinks == self._shrinks:  # those that were already out say nothing about the new limit
                self._shrinks += 1
                self.limit = max(1, self.limit / 2, _SHRINK * min(self.limit, self._out))
            if wait and self._crowded:  # a lone 429 delays only its own request
                self._resume = max(self._resume, time.monotonic() + wait)
            self._crowded = True
