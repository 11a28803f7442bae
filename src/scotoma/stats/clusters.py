"""Clusters: observations that are not independent of one another."""

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


class Clustered(NamedTuple):
    """Each cluster's sum of values, and its number of observations."""

    sums: Floats
    sizes: Floats

    @property
    def mean(self) -> float:
        return float(self.sums.sum() / self.sizes.sum())

    @property
    def fewest_effective(self) -> float:
        """The effective sample size if each cluster's observations always agree."""
        return float(self.sizes.sum() ** 2 / (self.sizes**2).sum())


def by_cluster(values: ArrayLike, clusters: ArrayLike) -> Clustered:
    codes = np.unique(np.asarray(clusters), return_inverse=True)[1]
    sums = np.bincount(codes, weights=np.asarray(values, dtype=float)).astype(float)
    return Clustered(sums, np.bincount(codes).astype(float))


def link(tags: Sequence[Iterable[Hashable]]) -> list[int]:
    """Join rows that share a tag, directly or through others. Gives each row its group's first row."""
    leaders = list(range(len(tags)))

    def leader(row: int) -> int:
        while leaders[row] != row:
            leaders[row] = leaders[leaders[row]]
            row = leaders[row]
        return row

    first_with: dict[Hashable, int] = {}
    for row, row_tags in enumerate(tags):
        for tag in row_tags:
            one, other = leader(row), leader(first_with.setdefault(tag, row))
            leaders[max(one, other)] = min(one, other)
    return [leader(row) for row in range(len(tags))]
