"""95% intervals that count a cluster for what it is worth. Each takes another `z` for a run that may stop."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from scotoma.stats.clusters import Clustered, Floats

Z = 1.959963984540054
_DRAWS = 2000
_MOST_RESAMPLED = 1000  # more clusters are merged at random, which leaves the spread of their total as it is


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def wilson(rate: float, n: float, z: float = Z) -> Estimate:
    centre = (rate + z**2 / (2 * n)) / (1 + z**2 / n)
    half = z * math.sqrt(rate * (1 - rate) / n + z**2 / (4 * n**2)) / (1 + z**2 / n)
    return Estimate(rate, 0.0 if rate == 0 else centre - half, 1.0 if rate == 1 else centre + half)


def effective_size(data: Clustered, outlier: int) -> float:
    """How many independent 0-or-1 observations would be as precise. Never more than there are.

    A sample easily misses a rare cluster that is all `outlier`, so half of one is counted into the variance.
    """
    count, rate, units = data.sizes.sum(), data.mean, len(data.sizes)
    if units == 1 or rate in (0, 1):  # nothing shows how alike a cluster is, so assume the worst
        return data.fewest_effective
    spread = ((data.sums - rate * data.sizes) ** 2).sum() * units / (units - 1)
    spread += (data.sizes.mean() * (outlier - rate)) ** 2 / 2
    return float(np.clip(rate * (1 - rate) * count**2 / spread, data.fewest_effective, count))


def rate_interval(data: Clustered, z: float = Z) -> Estimate:
    """Wilson's interval on the effective sample size. Each end allows for an unseen cluster on its side."""
    towards_0, towards_1 = (wilson(data.mean, effective_size(data, outlier), z) for outlier in (0, 1))
    return Estimate(data.mean, towards_0.low, towards_1.high)


def mean_interval(data: Clustered, seed: int, z: float = Z) -> Estimate:
    """A cluster bootstrap, for the mean of scores between 0 and 1."""
    return pooled_interval(np.stack(data, axis=1), ratio, seed, z=z)


def value_interval(data: Clustered, z: float = Z) -> Estimate:
    """Student's interval over clusters, for the mean of numbers with no bounds."""
    units = len(data.sizes)
    spread = math.sqrt(((data.sums - data.mean * data.sizes) ** 2).sum() * units / max(1, units - 1))
    half = float(special.stdtrit(max(1, units - 1), special.ndtr(z))) * spread / data.sizes.sum()
    return Estimate(data.mean, data.mean - half, data.mean + half)


def ratio(totals: Floats) -> Floats:
    return np.asarray(totals[..., 0] / np.where(totals[..., 1] > 0, totals[..., 1], np.nan))


def pooled_interval(
    tallies: Floats,
    combine: Callable[[Floats], Floats],
    seed: int,
    bounds: tuple[float, float] = (0, 1),
    z: float = Z,
) -> Estimate:
    """A cluster bootstrap, for any figure that `combine` makes from the totals of a row for each cluster."""
    units, (least, most) = len(tallies), bounds
    value = float(np.clip(combine(tallies.sum(axis=0)), least, most))
    if units > _MOST_RESAMPLED:
        merged = np.zeros((_MOST_RESAMPLED, tallies.shape[1]))
        np.add.at(merged, np.random.default_rng(seed).permutation(units) % _MOST_RESAMPLED, tallies)
        tallies = merged
    draws = combine(_resamples(len(tallies), seed) @ tallies)
    draws = draws[~np.isnan(draws)]
    if not len(draws) or np.ptp(draws) < 1e-4:  # resampling equal clusters would claim certainty
        _, low, high = wilson((value - least) / (most - least), units, z)
        return Estimate(value, least + low * (most - least), least + high * (most - least))
    # Resampling understates the spread of few clusters, by as much as Student's t makes up.
    stretch = math.sqrt(units / (units - 1)) * special.stdtrit(units - 1, special.ndtr(z)) / Z
    low, high = np.clip(value + stretch * (np.quantile(draws, [0.025, 0.975]) - value), least, most)
    return Estimate(value, min(float(low), value), max(float(high), value))


@lru_cache(maxsize=8)
def _resamples(units: int, seed: int) -> Floats:
    """How often each draw takes each cluster."""
    taken = np.random.default_rng(seed).integers(units, size=(_DRAWS, units))
    taken += np.arange(_DRAWS)[:, None] * units
    return np.bincount(taken.ravel(), minlength=_DRAWS * units).reshape(_DRAWS, units).astype(float)


def paired_interval(differences: Clustered, extreme: float = 1, z: float = Z) -> Estimate:
    """For the mean of paired differences between -1 and 1, of which none is likely to pass `extreme`.

    One pretended pair at each extreme keeps the interval open when all real pairs agree (Bonett and Price).
    """
    size = differences.sizes.mean()
    padded = Clustered(
        np.append(differences.sums, [size * extreme, -size * extreme]),
        np.append(differences.sizes, [size, size]),
    )
    half = z * math.sqrt(((padded.sums - padded.mean * padded.sizes) ** 2).sum()) / padded.sizes.sum()
    value = differences.mean
    return Estimate(
        value, max(-1.0, min(padded.mean - half, value)), min(1.0, max(padded.mean + half, value))
    )


def largest_step(differences: ArrayLike) -> float:
    """An `extreme` for differences of scores, which seldom span the whole scale as right and wrong do."""
    sizes = np.abs(np.asarray(differences, dtype=float))
    return float(sizes.max()) if np.count_nonzero(sizes) >= 5 else 1.0


def unpaired_interval(one: Clustered, other: Clustered, z: float = Z) -> Estimate:
    """For the difference of two rates, from their own intervals (Newcombe)."""
    a, b = rate_interval(one, z), rate_interval(other, z)
    gap = a.value - b.value
    return Estimate(
        gap,
        gap - math.hypot(a.value - a.low, b.high - b.value),
        gap + math.hypot(a.high - a.value, b.value - b.low),
    )
