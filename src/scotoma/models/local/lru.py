"""A cache that is bounded in bytes."""

from collections.abc import Hashable
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Lru(Generic[Value]):
    """Keeps the values used last, as many as fit in `budget` bytes and at most `most`.

    More than `most` stay while they take under `spare` bytes in all.
    """

    def __init__(self, budget: int, most: int, spare: int = 0) -> None:
        self._budget, self._most, self._spare = budget, most, spare
        self._size = 0
        self._entries: dict[Hashable, tuple[Value, int]] = {}

    def get(self, key: Hashable) -> Value | None:
        if key not in self._entries:
            return None
        self._entries[key] = self._entries.pop(key)
        return self._entries[key][0]

    def put(self, key: Hashable, value: Value, size: int) -> None:
        self._size += size - self._entries.pop(key, (value, 0))[1]
        self._entries[key] = (value, size)
        while self._size > self._budget or (len(self._entries) > self._most and self._size >= self._spare):
            self._size -= self._entries.pop(next(iter(self._entries)))[1]

    def clear(self) -> None:
        self._entries.clear()
        self._size = 0
