"""The driver's hold on one worker, and on those that replace it."""

import math
import shutil
import time
import uuid
from collections import deque
from collections.abc import Sequence
from typing import Any

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from scotoma.core.text import shorten
from scotoma.models.ray.placement import Place
from scotoma.models.ray.worker import Greeting, Worker

SECONDS_TO_START = 120  # Ray would wait for ever for a device that another job holds


class WorkerHandle:
    def __init__(self, number: int, place: Place) -> None:
        self.number = number
        self.place = place
        self.greeting: Greeting | None = None
        self.calls: deque[Any] = deque()  # what the worker still owes, in its order: results and streams
        self.share: Sequence[int] = ()  # the requests in its stream
        self.unanswered: dict[int, None] = {}
        self.is_starting = False  # until it has loaded the model
        self._deadline = math.inf
        self._scratch_name = f"scotoma-{uuid.uuid4().hex}"
        self._on_node = NodeAffinitySchedulingStrategy(place.node, soft=False)
        self._actor: Any = None

    def __str__(self) -> str:
        return f"worker {self.number + 1}" + (f" on {self.greeting.host}" if self.greeting else "")

    @property
    def is_overdue(self) -> bool:
        return time.monotonic() > self._deadline

    def start(self, parcel: Any) -> None:
        cpus, gpus = self.place.cpus, self.place.gpus
        actor = ray.remote(Worker).options(num_cpus=cpus, num_gpus=gpus, scheduling_strategy=self._on_node)
        self._actor = actor.remote(self._scratch_name, max(1, int(cpus)))
        self.is_starting, self._deadline = True, time.monotonic() + SECONDS_TO_START
        # Not an argument of the constructor, which Ray would store with the parcel's secrets.
        self.calls = deque([self._actor.greet.remote(), self._actor.open.remote(parcel)])

    def load(self) -> None:
        self.calls.append(self._actor.load.remote())

    def ping(self) -> None:
        self.calls.append(self._actor.greet.remote())

    def ask(self, share: Sequence[int], pickled: bytes) -> None:
        self.share, self.unanswered = share, dict.fromkeys(share)
        self.calls.append(self._actor.ask.remote(pickled))

    def receive(self) -> Any:
        """What has come, or None at the end of a stream. Raises Ray's error if the worker has died."""
        if not isinstance(self.calls[0], ray.ObjectRefGenerator):
            self._deadline = math.inf
            return ray.get(self.calls.popleft())
        if (result := next(self.calls[0], None)) is not None:
            return ray.get(result)
        self.calls.popleft()
        return None

    def abandon_share(self) -> None:
        """No reply of it is wanted any more. The worker is idle again once it has got through it."""
        if self.share and self.calls:
            self.calls.clear()
            self.ping()
        self.share, self.unanswered = (), {}

    def close(self) -> Any:
        return self._actor.close.remote()

    def stop(self) -> None:
        if self._actor is not None:
            ray.kill(self._actor)
        self._actor, self._deadline = None, math.inf
        self.calls.clear()
        self.share, self.unanswered = (), {}

    def remove_scratch(self) -> Any:
        """By a task of its own, for a worker that was killed before it could."""
        assert self.greeting
        remove = ray.remote(shutil.rmtree).options(
            num_cpus=0, max_retries=0, scheduling_strategy=self._on_node
        )
        return remove.remote(self.greeting.scratch, ignore_errors=True)


def cause_of(error: Exception) -> str:
    """Ray's account of a death runs to a page."""
    text = str(error)
    if "No module named 'scotoma" in text:
        return "scotoma is not installed on its node"
    if isinstance(error, ray.exceptions.OutOfMemoryError):
        return "its node ran low on memory"
    if "node has died" in text or isinstance(error, ray.exceptions.ActorUnschedulableError):
        return "its node is gone"
    if isinstance(error, ray.exceptions.RayActorError) and "Traceback" not in text:
        return "it crashed, ran out of memory or was killed"
    return shorten(text.strip().rpartition("\n")[2] or type(error).__name__, 200)
