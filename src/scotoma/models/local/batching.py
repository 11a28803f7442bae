"""Cut requests into batches, and split a batch that fails until the fault lies with one request."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from scotoma.core.errors import ScotomaError
from scotoma.core.messages import Reply, Request
from scotoma.models.local.adapter import GENERAL, NO_SHARING
from scotoma.models.local.captioners import Captioner
from scotoma.models.local.devices import is_out_of_memory, release_memory, steady_attention
from scotoma.models.local.generate import PlainPath
from scotoma.models.local.network import Network
from scotoma.models.local.prefix_cache import SharedPath, why_not_shared
from scotoma.models.local.shared_cache import CachePath, why_not_cached
from scotoma.models.local.text_only import TextOnly


class Generator:
    def __init__(self, network: Network, sharing: str, batch_size: int | None) -> None:
        self.network = network
        self._fallback: str | None = None
        self._path: SharedPath | CachePath | PlainPath = PlainPath(network)
        # A captioner's images are seldom shared, and a language model has none.
        if sharing != NO_SHARING and not isinstance(network, Captioner | TextOnly):
            if sharing != GENERAL and not why_not_shared(network):
                self._path = SharedPath(network)
            else:
                self._fallback = why_not_cached(network)
                self._path = self._path if self._fallback else CachePath(network)
        self._is_timed = batch_size == 1
        self._batch_size = batch_size or self._path.batch_size

    def describe(self) -> dict[str, Any]:
        facts: dict[str, Any] = {"path": self._path.name, "batch_size": self._batch_size}
        if self._fallback:
            facts["warning"] = f"This model runs in plain batches, which is slower: {self._fallback}."
        return facts

    def ask(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        # One image's requests stay together, so that they land in one batch.
        by_pictures: dict[object, list[int]] = {}
        for index, request in enumerate(requests):
            by_pictures.setdefault(request.pictures, []).append(index)
        waiting = [index for indices in by_pictures.values() for index in indices]
        while waiting:
            batch, waiting = waiting[: self._batch_size], waiting[self._batch_size :]
            yield from self._ask_batch(requests, batch)

    def _ask_batch(self, requests: Sequence[Request], batch: list[int]) -> Iterator[tuple[int, Reply]]:
        unanswered, started = dict.fromkeys(batch), time.monotonic()
        try:
            with steady_attention(self.network.device):
                for row, reply in self._path.generate([requests[index] for index in batch]):
                    del unanswered[batch[row]]
                    # Requests in a batch have no latency of their own.
                    seconds = time.monotonic() - started if self._is_timed else None
                    yield batch[row], replace(reply, seconds=seconds)
            return
        except Exception as error:
            out_of_memory = is_out_of_memory(error)
            cause = str(error) if isinstance(error, ScotomaError) else f"{type(error).__name__}: {error}"
        # Out here the traceback is gone, and with it the failed batch's tensors.
        if out_of_memory:
            if len(batch) == 1:
                self._path.forget()
            else:
                self._batch_size = min(self._batch_size, (len(batch) + 1) // 2)
            release_memory(self.network.device)
        if len(batch) == 1:
            yield batch[0], Reply.failure(cause)
            return
        rest = list(unanswered)
        for half in (rest[: len(rest) // 2], rest[len(rest) // 2 :]):
            if half:
                yield from self._ask_batch(requests, half)
