"""Simulated drawings in pairs, a judge's grades of all, and people's grades of a random few."""

import numpy as np

from scotoma.stats.ppi import assisted_rate


def simulate(rate, accuracy, graded, seeds, pairs=150):
    """Coverage, mean width and RMS error: with the judge's help, then from people's sample alone.

    Half of the pairs have one truth for both pictures, and half have one luck with the judge.
    """
    results = []
    for seed in seeds:
        random = np.random.default_rng(seed)
        draws = random.random((2, pairs, 2))
        draws[..., 1] = np.where(random.random((2, pairs)) < 0.5, draws[..., 0], draws[..., 1])
        truth = draws[0].ravel() < rate
        guesses = truth == (draws[1].ravel() < accuracy)
        labels = np.where(random.permutation(2 * pairs) < graded, truth, np.nan)
        clusters = np.arange(2 * pairs) // 2
        results.append([assisted_rate(labels, each, clusters) for each in (guesses, np.zeros(2 * pairs))])
    value, low, high = np.transpose(results)
    covered = (low <= rate) & (rate <= high)
    return np.stack([covered.mean(1), (high - low).mean(1), np.sqrt(((value - rate) ** 2).mean(1))], axis=1)
