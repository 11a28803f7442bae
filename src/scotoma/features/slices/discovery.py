"""`find_slices`: propose many groups, choose a few on half of the rows, and test those on the other half."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from scotoma.core.errors import InputError
from scotoma.core.hashing import derive_seed
from scotoma.features.slices import columns
from scotoma.features.slices.proposals import (
    FEWEST_UNITS,
    Mask,
    Rows,
    Space,
    cells,
    directions,
    error_aware_clusters,
    split,
    try_out,
    weakest_regions,
)
from scotoma.features.slices.result import DEFAULT_ALPHA, check_alpha
from scotoma.stats.clusters import Floats
from scotoma.stats.significance import holm

FEWEST_TO_SLICE = 5 * FEWEST_UNITS
LEVEL = 0.05
_MOST_REGIONS = 5
_MOST_GROUPS = 3
_TWINS = 0.9  # the overlap, as Jaccard's index, from which two slices say the same


def read(embeddings: ArrayLike, errors: ArrayLike) -> tuple[Floats, Floats]:
    vectors, values = _numbers(embeddings, "embeddings"), _numbers(errors, "errors").astype(float)
    if not vectors.size and not values.size:
        return np.zeros((0, 1)), np.zeros(0)
    if vectors.ndim != 2 or not vectors.shape[1]:
        raise InputError(f"embeddings must have a vector in each row, but their shape is {vectors.shape}")
    if values.shape not in ((len(vectors),), (len(vectors), 1)):
        raise InputError(
            f"errors must be one number for each of the {len(vectors):,} embeddings, "
            f"but their shape is {values.shape}"
        )
    if not (finite := np.isfinite(vectors).all(axis=1)).all():
        raise InputError(f"row {finite.argmin()} of the embeddings holds NaN or infinity")
    if np.isinf(values).any():
        raise InputError(
            f"row {np.isinf(values).argmax()} of the errors is infinite; NaN marks an unknown one"
        )
    return vectors, values.ravel()


def units_of(groups: ArrayLike | None, vectors: Floats) -> Rows:
    """For each row, the first row of its unit. A row with no label is its own."""
    if groups is None:
        labels: list[Any] = [hashlib.blake2b(row.tobytes(), digest_size=16).digest() for row in vectors]
    else:
        labels = _column(groups, "groups", len(vectors))
    first: dict[str, int] = {}
    rows = (row if label is None else first.setdefault(repr(label), row) for row, label in enumerate(labels))
    return np.fromiter(rows, np.intp, len(labels))


def read_columns(metadata: Mapping[str, Sequence[Any]] | None, rows: int) -> dict[str, list[Any]]:
    if metadata is None:
        return {}
    if not hasattr(metadata, "items"):
        raise InputError(
            f"metadata must be a DataFrame or a dict of columns, not a {type(metadata).__name__}"
        )
    return {str(name): _column(values, f'the column "{name}"', rows) for name, values in metadata.items()}


def _column(values: Any, name: str, rows: int) -> list[Any]:
    import pandas as pd

    if isinstance(values, str) or not hasattr(values, "__len__") or len(values) != rows:
        raise InputError(f"{name} must have one value for each of the {rows:,} embeddings")
    listed = values.tolist() if hasattr(values, "tolist") else list(values)
    cells = (each.tolist() if isinstance(each, np.ndarray) else each for each in listed)  # as Parquet's lists
    return [None if pd.isna(value) is True else value for value in cells]


def _numbers(values: ArrayLike, name: str) -> Floats:
    try:
        array = np.asarray(values)
        if array.dtype == object and array.ndim == 1 and array.size and np.ndim(array[0]):
            array = np.stack(list(array))  # a DataFrame's column of vectors
        return array if array.dtype == np.float32 else array.astype(float, copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be an array of numbers: {error}") from error


@dataclass(frozen=True, eq=False)
class Slice:
    """The figures from `held_out` on come from the held-out rows, and are None if it has none of them."""

    members: Rows  # all its rows, in order
    confirmed: bool
    kind: str  # "cluster", "direction", "field" or "word"
    name: str  # the field and value, or the word; empty for a region of the embedding space
    p: float  # one-sided, corrected for all the slices returned
    held_out: int
    error: float | None = None
    rest_error: float | None = None
    excess: float | None = None
    low: float | None = None
    high: float | None = None

    @property
    def size(self) -> int:
        return len(self.members)

    def __repr__(self) -> str:
        excess = "" if self.excess is None else f", excess error {self.excess:+.3g}"
        state = "confirmed" if self.confirmed else "not confirmed"
        return f"<Slice {self.name or self.kind}: {self.size:,} rows{excess}, {state}>"


def find_slices(
    embeddings: ArrayLike,
    errors: ArrayLike,
    seed: int = 0,
    *,
    alpha: float = DEFAULT_ALPHA,
    groups: ArrayLike | None = None,
    metadata: Mapping[str, Sequence[Any]] | None = None,
) -> list[Slice]:
    """Groups of like rows whose errors are high, the confirmed ones first.

    Args:
        embeddings: A vector a row. From 8 dimensions up, only their directions count.
        errors: A number a row, higher for worse: 0 or 1, a score or a loss. NaN is unknown.
        alpha: The weight of the errors in the distance that is clustered.
        groups: A label a row. Rows that share one are held out together, and count as one. By default,
            rows with equal embeddings do.
        metadata: Columns to search too, by name, or a DataFrame.
    """
    check_alpha(alpha)
    vectors, values = read(embeddings, errors)
    units = units_of(groups, vectors)
    named = list(columns.field_groups(read_columns(metadata, len(values))))
    return discover(vectors, values, units, named, alpha, seed)


def why_none(errors: Floats, units: Rows) -> str | None:
    """What stands in the way of any search, if something does."""
    known = ~np.isnan(errors)
    if (count := len(np.unique(units[known]))) < FEWEST_TO_SLICE:
        return f"A search takes {FEWEST_TO_SLICE} independent items, and there are {count}."
    return "Every item has the same error, so no group stands out." if np.ptp(errors[known]) < 1e-12 else None


def discover(
    vectors: Floats | Space,
    errors: Floats,
    units: Rows,
    named: Sequence[columns.Group],
    alpha: float,
    seed: int,
) -> list[Slice]:
    if why_none(errors, units):
        return []
    space = vectors if isinstance(vectors, Space) else Space(vectors, derive_seed(seed, "space"))
    least, most = np.nanmin(errors), np.nanmax(errors)
    floor, span = (0.0, 1.0) if least >= 0 and most <= 1 else (float(least), float(most - least))
    builders, held = split((errors - floor) / span, units, derive_seed(seed, "split"))
    proposals = [
        *error_aware_clusters(space, builders, alpha, derive_seed(seed, "clusters")),
        *cells(space, builders, derive_seed(seed, "cells")),
        *directions(space, builders, derive_seed(seed, "directions")),
    ]
    chosen = _without_twins(
        list(islice(weakest_regions(proposals, builders, space), _MOST_REGIONS)),
        list(islice(columns.weakest_groups(named, builders, len(space)), _MOST_GROUPS)),
    )
    outcomes = [try_out(members, held, derive_seed(seed, "test")) for _, _, members in chosen]
    slices = []
    for (kind, name, members), outcome, p in zip(
        chosen, outcomes, holm([each.p if each else 1.0 for each in outcomes]), strict=True
    ):
        figures = []
        if outcome:
            figures = [floor + span * outcome.error, floor + span * outcome.rest_error]
            figures += [span * each for each in outcome.excess]
        held_out = int(members[held.rows].sum())
        # The test is one-sided and the interval is not, so near the level they may disagree.
        confirmed = bool(outcome and p <= LEVEL and outcome.excess.low > 0)
        slices.append(Slice(np.flatnonzero(members), confirmed, kind, name, p, held_out, *figures))
    return sorted(slices, key=lambda each: (not each.confirmed, each.p, -each.size * (each.excess or 0)))


def _without_twins(
    regions: Sequence[tuple[str, Mask]], groups: Sequence[tuple[str, str, Mask]]
) -> list[tuple[str, str, Mask]]:
    """A field says exactly what a region like it is, and a region is named by more than one word."""

    def are_twins(one: Mask, other: Mask) -> bool:
        return bool((one & other).sum() >= _TWINS * (one | other).sum())

    fields = [members for kind, _, members in groups if kind == "field"]
    kept = [(kind, "", own) for kind, own in regions if not any(are_twins(own, each) for each in fields)]
    return kept + [group for group in groups if not any(are_twins(group[2], each[2]) for each in kept)]
