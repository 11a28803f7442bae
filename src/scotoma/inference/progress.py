"""How far a run has come."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field


@dataclass
class Progress:
    run: str
    planned: int = 0  # trials, as far as they can be foreseen and the budget reaches
    done: int = 0
    stored: int = 0  # trials that earlier commands finished
    asked: int = 0  # requests that went to the model this time
    errors: int = 0
    checked: int = 0  # stored requests that were asked again, to see if the server's model is the same
    activity: str | None = None  # what it is doing other than asking, such as loading the model
    unit: str = "trials"
    findings: Mapping[str, str] = field(default_factory=dict)  # those that are safe to believe already
    seconds_each: float | None = None
    _since: tuple[float, int] | None = field(default=None, repr=False)
    _ends_at: float | None = field(default=None, repr=False)

    @property
    def seconds_left(self) -> float | None:
        return None if self._ends_at is None else max(0.0, self._ends_at - time.monotonic())

    def start_clock(self) -> None:
        """Loading the model and reusing stored replies say nothing about the pace from here on."""
        self._since = (time.monotonic(), self.done)

    def estimate(self) -> None:
        if self._since is not None and self.done > self._since[1]:
            now, (started, done_before) = time.monotonic(), self._since
            self.seconds_each = (now - started) / (self.done - done_before)
            self._ends_at = now + self.seconds_each * (self.planned - self.done)

    def to_dict(self) -> dict[str, float]:
        counts = {"done": self.stored + self.done, "planned": self.stored + self.planned}
        return counts | ({} if self.seconds_left is None else {"ends_at": time.time() + self.seconds_left})


Watcher = Callable[[Progress], None]
