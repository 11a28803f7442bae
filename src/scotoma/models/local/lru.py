"""A cache that is bounded in bytes."""

from collections.abc import Hashable
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Lru(Generic[Value]):
    """Keeps the values used last, as many as fit in `budget` bytes and at most `most`."""

    def __init__(self, budget: int, most: int) -> None:
        self._budget = budget
        self._most = most
        self._entries: dict[Hashable, tuple[Value, int]] = {}

    def get(self, key: Hashable) -> Value | None:
        if key not in self._entries:
            return None
        self._entries[key] = self._entries.pop(key)
        return self._entries[key][0]

    def put(self, key: Hashable, value: Value, size: int) -> None:
        self._entries[key] = (value, size)
        while (
            len(self._entries) > self._most or sum(size for _, size in self._entries.values()) > self._budget
        ):
            del self._entries[next(iter(self._entries))]

    def clear(self) -> None:
        self._entries.clear()
