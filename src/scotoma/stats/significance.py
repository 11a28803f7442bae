"""One-sided tests at cluster level, and Holm's correction."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from scotoma.stats.clusters import Clustered, Floats, by_cluster

_MOST_EXACT = 2000  # matched sets; beyond this the normal curve is as good, and far quicker


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted p-values: the chance of any false claim is at most the level that they are held to."""
    adjusted = [1.0] * len(p_values)
    highest = 0.0
    for rank, index in enumerate(np.argsort(p_values, kind="stable")):
        highest = max(highest, min(1.0, (len(p_values) - rank) * p_values[index]))
        adjusted[index] = highest
    return adjusted


def excess_p(residuals: ArrayLike, clusters: ArrayLike) -> float:
    """Is the mean of `residuals` above 0? Flips the signs of whole clusters, by the normal approximation."""
    sums = by_cluster(residuals, clusters).sums
    sums = sums[np.abs(sums) > 1e-9]
    if not len(sums):
        return 1.0
    continuity = np.abs(sums).min()
    return float(special.ndtr(-(sums.sum() - continuity) / math.sqrt((sums**2).sum())))


def paired_p(
    hits: Floats, tries: Floats, control_hits: Floats, control_tries: Floats, clusters: ArrayLike
) -> float:
    """Is the rate above its control's? Each position of the arrays is one matched set, such as an item.

    Two tests must agree. Flipping signs respects clusters, but raises false alarms when 12 tries meet one
    control, whose differences are lopsided. Shuffling within a set is exact there, but blind to clusters.
    """
    all_hits, all_tries = hits + control_hits, tries + control_tries
    by_signs = excess_p(hits / tries - control_hits / control_tries, clusters)
    return max(by_signs, _shuffle_p(control_hits, all_hits, control_tries, all_tries))


def unpaired_p(one: Clustered, other: Clustered, allowance: float = 1.0) -> float:
    """Is the first rate above `allowance` times the second? Fisher's exact test, on effective counts."""
    correlation = _correlation_within(one, other)
    counts = []
    for group, scale in ((one, allowance), (other, 1.0)):
        total = group.sizes.sum()
        size = max(1, round(total / (1 + (total / group.fewest_effective - 1) * correlation)))
        counts.append((round(group.mean * size / scale), size))
    (hits, size), (other_hits, other_size) = counts
    return float(min(1.0, _hypergeometric(hits + other_hits, size, size + other_size)[hits:].sum()))


def equivalence_p(one: Floats, other: Floats, clusters: ArrayLike, margin: float) -> float:
    """Is the paired 0-or-1 `one` less than `margin` above `other`?

    The chance of so small a gap if the true one were `margin`, at the likeliest share of pairs that disagree.
    """
    differences = one - other
    # Where no pair disagrees the differences say nothing about clustering, so the two sides' levels do.
    series = [differences] if differences.any() else [one, other]
    n = max(1, round(len(one) / max(_design_effect(values, clusters) for values in series)))
    gains, losses = float((differences > 0).mean()), float((differences < 0).mean())
    if gains - losses >= margin:
        return 1.0
    linear = -gains - losses + margin * (2 - gains + losses)
    loss_rate = (math.sqrt(linear**2 + 8 * losses * margin * (1 - margin)) - linear) / 4
    disagree = min(1.0, 2 * loss_rate + margin)
    counts = np.arange(n + 1)
    most_gains = np.floor((counts + (gains - losses) * n) / 2 + 1e-9)
    small_gap = special.bdtr(
        np.clip(most_gains, 0, counts), counts, min(1.0, (loss_rate + margin) / disagree)
    )
    weights = np.diff(special.bdtr(counts, n, disagree), prepend=0)
    return float(min(1.0, (weights * small_gap)[most_gains >= 0].sum()))


def _shuffle_p(control_hits: Floats, hits: Floats, control_tries: Floats, tries: Floats) -> float:
    """The chance of so few hits among the controls, were each set's hits dealt out at random."""
    mixed = (hits > 0) & (hits < tries)
    control_hits, hits, control_tries, tries = (
        each[mixed] for each in (control_hits, hits, control_tries, tries)
    )
    if len(hits) > _MOST_EXACT:
        mean = control_tries * hits / tries
        variance = mean * (1 - hits / tries) * (tries - control_tries) / (tries - 1)
        return float(special.ndtr((control_hits.sum() + 0.5 - mean.sum()) / math.sqrt(variance.sum())))
    observed = int(control_hits.sum())
    chances = np.ones(1)
    for each in np.stack([hits, control_tries, tries], axis=1).astype(int).tolist():
        chances = np.convolve(chances, _hypergeometric(*each))[: observed + 1]
    return float(min(1.0, chances.sum()))


@lru_cache(maxsize=256)
def _hypergeometric(hits: int, drawn: int, total: int) -> Floats:
    """The chance of 0, 1, ... `drawn` hits in a draw without replacement."""
    found = np.arange(drawn + 1)
    return np.asarray(
        np.exp(
            _log_choose(hits, found) + _log_choose(total - hits, drawn - found) - _log_choose(total, drawn)
        )
    )


def _log_choose(n: int, k: ArrayLike) -> Floats:
    # gammaln is infinite at 0 and below, which makes an impossible draw's chance 0.
    return np.asarray(
        special.gammaln(n + 1) - special.gammaln(np.add(k, 1)) - special.gammaln(np.subtract(n + 1, k))
    )


def _design_effect(values: Floats, clusters: ArrayLike) -> float:
    data = by_cluster(values - values.mean(), clusters)
    most = len(values) / data.fewest_effective
    spread = ((values - values.mean()) ** 2).sum()
    if not spread or len(data.sums) == 1:
        return most
    return float(np.clip((data.sums**2).sum() / spread * len(data.sums) / (len(data.sums) - 1), 1, most))


def _correlation_within(*groups: Clustered) -> float:
    """How alike two 0-or-1 observations of one cluster are, from 0 to 1, under one common rate."""
    sums, sizes = (np.concatenate(each) for each in zip(*groups, strict=True))
    rate = sums.sum() / sizes.sum()
    couples = (sizes * (sizes - 1)).sum()
    if not couples or rate in (0, 1):
        return 1.0
    own = sums * (1 - rate) ** 2 + (sizes - sums) * rate**2
    return float(np.clip(((sums - rate * sizes) ** 2 - own).sum() / (couples * rate * (1 - rate)), 0, 1))
