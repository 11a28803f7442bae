"""How many requests may be out at once: fewer after a 429, and more again with each reply."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from scotoma.models.hosted.faults import Fault, Kind
from scotoma.models.hosted.schedule import Stopped

_SHRINK = 0.7
_GROWTH = 0.1  # for each reply, so a tenth for each round trip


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
