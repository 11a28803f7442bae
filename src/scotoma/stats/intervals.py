"""95% intervals that count a cluster for what it is worth."""

import math
from typing import NamedTuple

import numpy as np

from scotoma.stats.clusters import Clustered

Z = 1.959963984540054
_DRAWS = 2000


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def wilson(rate: float, n: float) -> Estimate:
    centre = (rate + Z**2 / (2 * n)) / (1 + Z**2 / n)
    half = Z * math.sqrt(rate * (1 - rate) / n + Z**2 / (4 * n**2)) / (1 + Z**2 / n)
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


def rate_interval(data: Clustered) -> Estimate:
    """Wilson's interval on the effective sample size. Each end allows for an unseen cluster on its side."""
    towards_0, towards_1 = (wilson(data.mean, effective_size(data, outlier)) for outlier in (0, 1))
    return Estimate(data.mean, towards_0.low, towards_1.high)


def mean_interval(data: Clustered, seed: int) -> Estimate:
    """A cluster bootstrap, for the mean of scores between 0 and 1."""
    means = data.sums / data.sizes
    if np.ptp(means) < 1e-12:  # resampling equal clusters would claim certainty
        return wilson(data.mean, data.fewest_effective)
    # Drawing how often each distinct cluster comes up is the same as resampling, in far less memory.
    distinct, counts = np.unique(np.stack(data, axis=1), axis=0, return_counts=True)
    generator = np.random.default_rng(seed)
    totals = np.concatenate(
        [generator.multinomial(len(means), counts / len(means), _DRAWS // 20) @ distinct for _ in range(20)]
    )
    low, high = np.quantile(totals[:, 0] / totals[:, 1], [0.025, 0.975])
    return Estimate(data.mean, min(float(low), data.mean), max(float(high), data.mean))


def paired_interval(differences: Clustered) -> Estimate:
    """For the mean of paired differences between -1 and 1.

    One pretended pair at each extreme keeps the interval open when all real pairs agree (Bonett and Price).
    """
    size = differences.sizes.mean()
    padded = Clustered(np.append(differences.sums, [size, -size]), np.append(differences.sizes, [size, size]))
    half = Z * math.sqrt(((padded.sums - padded.mean * padded.sizes) ** 2).sum()) / padded.sizes.sum()
    value = differences.mean
    return Estimate(
        value, max(-1.0, min(padded.mean - half, value)), min(1.0, max(padded.mean + half, value))
    )


def unpaired_interval(one: Clustered, other: Clustered) -> Estimate:
    """For the difference of two rates, from their own intervals (Newcombe)."""
    a, b = rate_interval(one), rate_interval(other)
    gap = a.value - b.value
    return Estimate(
        gap,
        gap - math.hypot(a.value - a.low, b.high - b.value),
        gap + math.hypot(a.high - a.value, b.value - b.low),
    )
