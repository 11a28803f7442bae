"""Start the workers, keep them busy, and make up for those that die."""

import functools
import logging
import pickle
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version
from typing import Any

import ray
from ray.exceptions import RayError

from scotoma.core.errors import InputError, ModelError, PictureError, ScotomaError
from scotoma.core.messages import Reply, Request
from scotoma.core.model import Runtime
from scotoma.core.pictures import Picture
from scotoma.models.ray.dispatch import Dispatch, Homes
from scotoma.models.ray.payload import Payload
from scotoma.models.ray.placement import Place
from scotoma.models.ray.worker import Fault, Greeting, Loaded
from scotoma.models.ray.worker_handle import WorkerHandle, cause_of

log = logging.getLogger("scotoma")

_SECONDS_TO_CLOSE = 20
_MOST_KILLERS_IN_A_ROW = 3  # of different images, with no reply between: the fault is then the model's


class Pool:
    def __init__(self, parcel: Payload, places: Sequence[Place]) -> None:
        self._parcel = ray.put(parcel)
        self._advice = parcel.advice
        self._leaves_files = parcel.home is None
        self._every_seat = [WorkerHandle(number, place) for number, place in enumerate(places)]
        self._seats = list(self._every_seat)
        self._runtime: Runtime | None = None
        self._loaded: list[Loaded] = []
        self._is_working = False
        self._homes: Homes = {}
        self._killers: set[object] = set()

    def start(self) -> None:
        for seat in self._seats:
            seat.start(self._parcel)
        self._settle()

    def runtime(self) -> Runtime:
        assert self._runtime is not None, "start() comes first"
        return replace(self._runtime, block_size=self._runtime.block_size * len(self._seats))

    def load(self) -> Mapping[str, Any]:
        for seat in self._seats:
            seat.load()
        self._settle()
        self._is_working = True
        for warning in dict.fromkeys(each for loaded in self._loaded for each in loaded.warnings):
            log.warning("%s", warning)
        facts = dict(self._loaded[0].facts)
        for name in facts:  # such as the names of unlike GPUs
            if len(values := sorted({str(loaded.facts.get(name)) for loaded in self._loaded})) > 1:
                facts[name] = "; ".join(values)
        return facts | {"workers": len(self._seats), "nodes": len({seat.place.node for seat in self._seats})}

    def ask(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        assert self._is_working, "load() comes first"
        dispatch = Dispatch(requests, self._homes, len(self._seats))
        owed = len(requests)
        try:
            while owed:
                for answer in self._step(requests, dispatch):
                    owed -= 1
                    yield answer
            # The streams' ends, so that each worker is idle when its images come round again.
            while any(seat.share for seat in self._seats):
                list(self._listen(requests, dispatch))
        finally:
            for seat in self._seats:
                seat.abandon_share()

    def close(self) -> None:
        with suppress(RayError, ConnectionError):
            idle = [seat for seat in self._seats if not seat.calls]
            try:
                _finish([seat.close() for seat in idle])
            finally:
                for seat in self._seats:
                    seat.stop()
            if self._leaves_files:
                _finish(
                    [seat.remove_scratch() for seat in self._every_seat if seat.greeting and seat not in idle]
                )

    def _step(self, requests: Sequence[Request], dispatch: Dispatch) -> Iterator[tuple[int, Reply]]:
        idle = {seat.number: seat for seat in self._seats if not seat.calls}
        for number, share in dispatch.assign(idle).items():
            sendable, portable = {}, functools.cache(Picture.portable)
            for index in share:
                try:
                    sendable[index] = _with_pictures(requests[index], portable)
                except PictureError as error:
                    yield index, Reply.failure(str(error))
            if sendable:
                idle[number].ask(list(sendable), pickle.dumps(list(sendable.values())))
        yield from self._listen(requests, dispatch)

    def _listen(self, requests: Sequence[Request], dispatch: Dispatch) -> Iterator[tuple[int, Reply]]:
        for seat, message in self._messages():
            if isinstance(message, tuple):
                index = seat.share[message[0]]
                del seat.unanswered[index]
                self._killers.clear()
                yield index, message[1]
            elif isinstance(message, Exception) and not seat.is_starting:
                killers = dispatch.take_back(list(seat.unanswered), was_alone=len(seat.share) == 1)
                self._replace(seat, cause_of(message))
                for index in killers:
                    yield index, Reply.failure(f"each worker that was asked this died: {cause_of(message)}")
                    self._killers.add(requests[index].pictures or requests[index].key)
                if len(self._killers) >= _MOST_KILLERS_IN_A_ROW:
                    raise ModelError(f"the workers die on every request: {cause_of(message)}")
            elif message is None:
                if seat.unanswered:
                    raise ModelError(f"{seat} left requests unanswered")
                seat.share = ()
            else:
                self._note(seat, message)

    def _settle(self) -> None:
        while any(seat.calls for seat in self._seats):
            for seat, message in self._messages():
                self._note(seat, message)

    def _messages(self) -> Iterator[tuple[WorkerHandle, Any]]:
        """Whatever the workers send within a second. A death comes as an exception."""
        busy = [seat for seat in self._seats if seat.calls]
        if not busy:
            return
        calls = [seat.calls[0] for seat in busy]
        ray.wait(calls, timeout=1)
        ready, _ = ray.wait(calls, num_returns=len(calls), timeout=0)
        for seat, call in zip(busy, calls, strict=True):
            if any(call is each for each in ready):
                try:
                    message = seat.receive()
                except RayError as error:
                    message = error
                yield seat, message
            elif seat.is_overdue:
                yield (
                    seat,
                    TimeoutError("it did not start in time; other jobs may hold the cluster's devices"),
                )

    def _note(self, seat: WorkerHandle, message: Any) -> None:
        """Anything but a reply. A fault stops the run, unless it is that of a replacement starting."""
        if isinstance(message, Exception):
            self._drop(seat, cause_of(message))
            return
        try:
            self._check(seat, message)
        except ScotomaError as error:
            if not (self._is_working and seat.is_starting):
                raise
            self._drop(seat, str(error))

    def _check(self, seat: WorkerHandle, message: Any) -> None:
        match message:
            case Greeting():
                seat.greeting = message
                if message.version != version("scotoma"):
                    raise ModelError(
                        f"{seat} has scotoma {message.version}, and the driver {version('scotoma')}"
                    )
            case Runtime():
                self._runtime = self._runtime or message
                if message.numerics != self._runtime.numerics:
                    raise ModelError(
                        f"{seat} would run in {_words(message)} and another in {_words(self._runtime)}, "
                        "which can change answers; set -M dtype and -M device to what all nodes have"
                    )
            case Loaded():
                seat.is_starting = False
                self._loaded.append(message)
            case Fault(cause, is_bad_input):
                if is_bad_input:
                    raise InputError(f"{seat}: {cause}")
                raise ModelError(
                    f"{seat}: {cause}" + f"\n{self._advice}" * bool(self._advice and seat.is_starting)
                )

    def _replace(self, seat: WorkerHandle, cause: str) -> None:
        log.warning("%s died, and its requests are asked again: %s", seat, cause)
        seat.stop()
        for other in self._seats:
            if other is not seat and not other.calls:
                other.ping()  # it may have died with the same node, and no request should be blamed for that
        seat.start(self._parcel)
        seat.load()

    def _drop(self, seat: WorkerHandle, cause: str) -> None:
        seat.stop()
        self._seats.remove(seat)
        if not self._seats:
            raise ModelError(f"no worker is left; the last was {seat}: {cause}")
        log.warning("going on without %s: %s", seat, cause)


def _with_pictures(request: Request, change: Callable[[Picture], Picture]) -> Request:
    turns = (
        replace(turn, parts=tuple(part if isinstance(part, str) else change(part) for part in turn.parts))
        for turn in request.turns
    )
    return replace(request, turns=tuple(turns))


def _finish(calls: list[Any]) -> None:
    if calls:
        ray.wait(calls, num_returns=len(calls), timeout=_SECONDS_TO_CLOSE)


def _words(runtime: Runtime) -> str:
    return " on ".join(runtime.numerics.values())
