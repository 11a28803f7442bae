"""A run's slices, as they are shown and kept."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

from scotoma.core.errors import InputError
from scotoma.core.trials import Condition

DEFAULT_ALPHA = 0.1
_HIGHEST_ALPHA = 0.95

# The stage in words, and how much of it is done. A total of 0 is unknown.
Report = Callable[[str, int, int], None]


def check_alpha(alpha: float) -> None:
    if not (isinstance(alpha, Real) and 0 <= float(alpha) <= _HIGHEST_ALPHA):
        raise InputError(f"alpha must be from 0 to {_HIGHEST_ALPHA}, not {alpha!r}")


@dataclass(frozen=True, repr=False)
class NamedSlice:
    """The figures from `held_out` on come from the held-out items, and are None if it has none of them."""

    number: int  # from 1
    name: str
    kind: str  # "cluster", "direction", "field" or "word"
    size: int
    members: list[str]  # item ids
    examples: list[str]
    confirmed: bool
    p: float
    held_out: int
    error: float | None
    rest_error: float | None
    excess: float | None
    low: float | None
    high: float | None

    def __repr__(self) -> str:
        state = "confirmed" if self.confirmed else "not confirmed"
        return f"<Slice {self.number}, {self.name}: {self.size:,} items, {state}>"


@dataclass(frozen=True, repr=False)
class Slicing:
    run: str
    probe: str
    condition: Condition
    measure: str
    task: str | None
    alpha: float
    seed: int
    embedder: str
    mean_error: float | None  # None for a map of items with nothing to measure
    slices: list[NamedSlice]  # the confirmed ones first
    notes: list[str]
    items: list[str]  # ids, which the lists below follow
    errors: list[float | None]
    slice_of: list[int | None]  # the index of the first slice that holds the item
    positions: list[list[float]] | None = None

    @classmethod
    def from_dict(cls, record: Mapping[str, Any]) -> Slicing:
        return cls(**{**record, "slices": [NamedSlice(**each) for each in record["slices"]]})

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"slices": [dict(vars(each)) for each in self.slices]}

    def __rich__(self) -> Any:
        from scotoma.features.slices.page import summary

        return summary(self)

    def __repr__(self) -> str:
        from scotoma.features.slices.page import summary_text

        return summary_text(self)
