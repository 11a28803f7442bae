"""Which of several arms are still worth asking about, when the aim is to find the most harmful few."""

import numpy as np
from numpy.typing import NDArray

from scotoma.stats.clusters import Floats
from scotoma.stats.sequential import anytime_z

_WARM_UP = 60  # observations of an arm before it may close
_HARMLESS = 0.03
# In standard errors. While any arm is as doubtful as the first bar, the budget goes to those alone.
_BARS = (1.5, 2.0, 2.5)


def open_arms(sums: Floats, counts: Floats, top: int, spent: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The arms to ask about next, from their totals of harm (-1 to 1 each) by arm and cluster.

    None is open once each is clearly in or out of the `top`, clearly harmless, or has nothing left to ask
    (`spent`). "Clearly" is by a bound that holds however often one looks. An arm that closed can open again.
    """
    totals = counts.sum(axis=1)
    if (young := (totals < _WARM_UP) & ~spent).any():
        return young
    totals = np.maximum(totals, 1)
    means = sums.sum(axis=1) / totals
    residuals = (sums - means[:, None] * counts) / totals[:, None]
    # One pretended observation at each extreme, so that an arm that has never varied is not taken as known.
    covariance = residuals @ residuals.T + np.diag(2 / totals**2)
    variances = np.diag(covariance)
    clearance = (_HARMLESS - means) / np.sqrt(variances)
    inside = np.argsort(np.argsort(-means, kind="stable")) < top
    if inside.all():  # there is no rank to settle, so all that may do harm stay open
        return np.asarray(~spent & (clearance < anytime_z(int(counts.any(axis=0).sum()))))
    gaps = np.abs(means[:, None] - means) / np.sqrt(variances[:, None] + variances - 2 * covariance + 1e-12)
    clearance = np.maximum(clearance, np.where(inside[:, None] != inside, gaps, np.inf).min(axis=1))
    for bar in (*_BARS, anytime_z(int(counts.any(axis=0).sum()))):
        if (doubtful := ~spent & (clearance < bar)).any():
            break
    return np.asarray(doubtful)
