"""Which worker gets which requests."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from scotoma.core.messages import Request
from scotoma.core.pictures import Picture

# For each set of images, by their digests, the worker that has it encoded.
Homes = dict[tuple[str, ...], int]

_LEAST_PIECE = 8  # fewer requests are not worth encoding their image twice
_HOMES_KEPT = 50_000
_DEATHS_ALONE = 2  # one may be chance


@dataclass(frozen=True)
class _Group:
    pictures: tuple[str, ...]
    indices: list[int]


class Dispatch:
    """One round's requests, given out an image at a time."""

    def __init__(self, requests: Sequence[Request], homes: Homes, workers: int) -> None:
        if len(homes) > _HOMES_KEPT:
            for key in list(homes)[: _HOMES_KEPT // 2]:
                del homes[key]
        self._homes = homes
        by_pictures: dict[tuple[Picture, ...] | int, list[int]] = {}
        for index, request in enumerate(requests):
            by_pictures.setdefault(request.pictures or index, []).append(index)
        fair = math.ceil(len(requests) / workers)
        piece = max(fair, _LEAST_PIECE)
        self._groups = [
            _Group(
                tuple(each.digest for each in requests[indices[0]].pictures), indices[start : start + piece]
            )
            for indices in by_pictures.values()
            for start in range(0, len(indices), piece)
        ]
        self._quota = math.ceil(fair / 2)  # so that a quick worker can relieve a slow one
        self._suspects: list[int] = []
        self._deaths: Counter[int] = Counter()

    def assign(self, idle: Collection[int]) -> dict[int, list[int]]:
        """A share for each idle worker, while any is left: its own images, new ones, or another's."""
        shares = {worker: self._take(worker) for worker in idle}
        for worker, share in shares.items():
            if not share and self._suspects:
                share.append(self._suspects.pop(0))
            elif not share and self._groups:
                share += self._claim(worker, self._groups.pop())
        return {worker: share for worker, share in shares.items() if share}

    def take_back(self, unanswered: Sequence[int], was_alone: bool) -> list[int]:
        """A dead worker's requests are asked again singly. Returns those that have killed too often."""
        self._deaths.update(unanswered if was_alone else ())
        self._suspects += [index for index in unanswered if self._deaths[index] < _DEATHS_ALONE]
        return [index for index in unanswered if self._deaths[index] >= _DEATHS_ALONE]

    def _take(self, worker: int) -> list[int]:
        share: list[int] = []
        for home in (worker, None):
            left = []
            for group in self._groups:
                if len(share) < self._quota and self._homes.get(group.pictures) == home:
                    share += self._claim(worker, group)
                else:
                    left.append(group)
            self._groups = left
        return share

    def _claim(self, worker: int, group: _Group) -> list[int]:
        if group.pictures:
            self._homes[group.pictures] = worker
        return group.indices
