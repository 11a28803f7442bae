"""The items of one source, with the account of how they were read."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import overload

from scotoma.core.items import Item
from scotoma.datasets.problems import Problem


@dataclass(frozen=True, repr=False)
class Dataset(Sequence[Item]):
    """An immutable sequence of items. A slice of it is a tuple."""

    items: Sequence[Item]
    name: str = "items"
    source: str = "items"
    layout: str = "native"
    columns: Mapping[str, str] = field(default_factory=dict, hash=False)  # field -> "their, columns"
    problems: tuple[Problem, ...] = ()
    # By id, the bad row that each item with absent images is to a command that needs them.
    absent: Mapping[str, Problem] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "items", tuple(self.items))
        object.__setattr__(self, "problems", tuple(self.problems))

    @overload
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Item]: ...
    def __getitem__(self, index: int | slice) -> Item | Sequence[Item]:
        return self.items[index]

    def __iter__(self) -> Iterator[Item]:
        return iter(self.items)

    def __len__(self) -> int:
        return len(self.items)

    def __repr__(self) -> str:
        return f"Dataset({self.name!r}, items={len(self)}, problems={len(self.problems)})"
