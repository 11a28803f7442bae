"""Named things that another package may add to."""

import logging
from collections.abc import Iterator, Mapping
from functools import cached_property
from importlib.metadata import EntryPoint, entry_points
from typing import TypeVar

from scotoma.core.errors import InputError

log = logging.getLogger("scotoma")
T = TypeVar("T")


class Registry(Mapping[str, T]):
    """Our own entries, then those of an entry-point group.

    A plug-in is imported only when it is named, so a broken one harms no run that does not use it.
    """

    def __init__(self, group: str, own: Mapping[str, T]) -> None:
        self.group = group
        self.own = own
        self._added: dict[str, T] = {}

    def add(self, name: str, value: T) -> None:
        if name in self.own:
            raise InputError(f'the name "{name}" is taken by one of scotoma\'s own')
        self._added[name] = value

    def __getitem__(self, name: str) -> T:
        if name in self.own:
            return self.own[name]
        if name not in self._added:
            self._added[name] = self._load(self._offered[name])
        return self._added[name]

    def __contains__(self, name: object) -> bool:
        return name in self.own or name in self._added or name in self._offered

    def __iter__(self) -> Iterator[str]:
        return iter([*self.own, *sorted({*self._added, *self._offered})])

    def __len__(self) -> int:
        return sum(1 for _ in self)

    @cached_property
    def _offered(self) -> dict[str, EntryPoint]:
        points = {point.name: point for point in entry_points(group=self.group)}
        for name in points.keys() & self.own.keys():
            log.warning('the plug-in "%s" in %s is ignored: scotoma has its own', name, self.group)
        return {name: point for name, point in points.items() if name not in self.own}

    def _load(self, point: EntryPoint) -> T:
        try:
            loaded: T = point.load()
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise InputError(f'the plug-in "{point.name}" ({point.value}) does not load: {cause}') from error
        return loaded
