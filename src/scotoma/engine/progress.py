"""How far a run has come."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass
class Progress:
    run: str
    items: int
    done: int = 0  # items
    asked: int = 0  # requests that went to the model this time
    errors: int = 0
    loading: bool = False
    _since: tuple[float, int] | None = field(default=None, repr=False)
    _ends_at: float | None = field(default=None, repr=False)

    @property
    def seconds_left(self) -> float | None:
        return None if self._ends_at is None else max(0.0, self._ends_at - time.monotonic())

    def start_clock(self) -> None:
        """Loading the model and reusing stored replies say nothing about the pace from here on."""
        self._since = (time.monotonic(), self.done)

    def advance(self, items: int) -> None:
        # The estimate moves only with whole blocks, whose first round is by far the slowest.
        self.done += items
        if self._since is not None:
            now, (started, done_before) = time.monotonic(), self._since
            self._ends_at = now + (now - started) / (self.done - done_before) * (self.items - self.done)


Watcher = Callable[[Progress], None]
