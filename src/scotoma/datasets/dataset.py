"""A loaded data set, and the problems found in it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, overload

from scotoma.core.errors import InputError
from scotoma.core.items import Item
from scotoma.core.signed_urls import without_queries


class BadRow(InputError):
    """A record that gives no item. The message is the cause alone; the reader adds the place."""


class AbsentImage(BadRow):
    """An image's file is not there. Its item can be inspected and graded, but not asked."""


@dataclass(frozen=True)
class Problem:
    """A bad row that is left out (`skipped`), or a repair or warning for what is kept."""

    source: str
    line: int | None
    item: str | None
    cause: str
    skipped: bool
    unit: str = "line"  # what `line` counts: "line" of a text file, "row" of a sheet, or "record"

    def __str__(self) -> str:
        place = self.source if self.line is None else f"{self.source}, {self.unit} {self.line}"
        if self.item is not None:
            place += f" (id {_shorten(self.item)})"
        return _one_line(without_queries(f"{place}: {self.cause}"))

    def to_dict(self) -> dict[str, Any]:
        return dict(vars(self))


def quote(text: str) -> str:
    """A user's text, fit for a message."""
    return f'"{_one_line(_shorten(text))}"'


def listing(names: list[str] | tuple[str, ...], most: int = 30) -> str:
    shown = ", ".join(map(quote, names[:most])) or "none"
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"


def _shorten(text: str, most: int = 100) -> str:
    text = without_queries(text)
    return text if len(text) <= most else text[: most - 3] + "..."


def _one_line(text: str) -> str:
    """Escapes line breaks, and the control characters that could steer a terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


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
    # Where the images are stand-ins, it reads the items of these ids again, with the real ones.
    opener: Callable[[Collection[str]], Dataset] | None = field(default=None, compare=False)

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
