"""A rate from a few true labels and many guessed ones: prediction-powered inference, power-tuned (PPI++)."""

import math

import numpy as np
from numpy.typing import ArrayLike

from scotoma.stats.clusters import by_cluster
from scotoma.stats.intervals import Estimate, effective_size, wilson

# A small sample easily shows no wrong guess, so this many are counted into the variance.
_PRETENDED_MISSES = 2.0


def assisted_rate(labels: ArrayLike, guesses: ArrayLike, clusters: ArrayLike) -> Estimate:
    """The rate of labels that are 0 or 1 in a random sample, and NaN elsewhere. A guess may be NaN too.

    It is the sample's rate, plus a weight times the gap between the guesses on all rows and on the sample.
    The weight makes the variance least. For useless guesses it is near 0, which leaves the sample's own
    rate and interval.
    """
    labels, guesses, clusters = np.asarray(labels, float), np.asarray(guesses, float), np.asarray(clusters)
    known, guessed = ~np.isnan(labels), ~np.isnan(guesses)
    guesses = np.where(guessed, guesses, guesses[guessed].mean() if guessed.any() else 0)
    sample, count, total = by_cluster(labels[known], clusters[known]), known.sum(), len(labels)

    # Each cluster's share in the error of the sample's rate, and in that of the gap.
    own = by_cluster(np.where(known, labels - sample.mean, 0) / count, clusters).sums
    in_gap = (guesses - guesses.mean()) / total - known * (guesses - guesses[known].mean()) / count
    gap = by_cluster(in_gap, clusters).sums
    gap_variance = gap @ gap + _PRETENDED_MISSES * (1 - count / total) / count**2
    weight = float(np.clip(-(own @ gap) / gap_variance, 0, 1)) if count < total else 0.0
    kept = 1 + (2 * weight * (own @ gap) + weight**2 * gap_variance) / (own @ own) if weight else 1.0
    # Fitting the weight to the sample flatters it, by about one cluster's worth.
    kept = min(1.0, kept * len(sample.sizes) / max(1, len(sample.sizes) - 2))

    rate = float(np.clip(sample.mean + weight * (guesses.mean() - guesses[known].mean()), 0, 1))
    low, high = (wilson(rate, min(total, effective_size(sample, end) / kept)) for end in (0, 1))
    return Estimate(rate, low.low, high.high)


def product(one: Estimate, other: Estimate) -> Estimate:
    """Of two independent rates, with an interval from their own."""
    value = one.value * other.value
    below = math.hypot(other.value * (one.value - one.low), one.value * (other.value - other.low))
    above = math.hypot(other.high * (one.high - one.value), one.value * (other.high - other.value))
    return Estimate(value, max(0.0, value - below), min(1.0, value + above))
