"""Which of several arms are still worth asking about, when the aim is to find the most harmful few."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scotoma.stats.clusters import Floats
from scotoma.stats.sequential import anytime_z

_WARM_UP = 60  # observations of an arm before it may close
# In standard errors. While any arm is as doubtful as the first bar, the budget goes to those alone.
_BARS = (1.5, 2.0, 2.5)

Marks = NDArray[np.bool_]


class Standing(NamedTuple):
    means: Floats
    clearance: Floats  # in standard errors: from the other side of the cut, or from doing harm
    strict_bar: float  # holds however often one looks
    young: Marks


def standing(sums: Floats, counts: Floats, top: int, harmless: float = 0.03) -> Standing:
    """From totals of harm (-1 to 1 each) by arm and cluster. The cut lies under the `top` most harmful."""
    totals = np.maximum(counts.sum(axis=1), 1)
    means = sums.sum(axis=1) / totals
    residuals = (sums - means[:, None] * counts) / totals[:, None]
    # One pretended observation at each extreme, so that an arm that has never varied is not taken as known.
    covariance = residuals @ residuals.T + np.diag(2 / totals**2)
    variances = np.diag(covariance)
    clearance = (harmless - means) / np.sqrt(variances)
    inside = np.argsort(np.argsort(-means, kind="stable")) < top
    if inside.all():  # there is no rank to settle, so all that may do harm are alike in doubt
        clearance = np.maximum(clearance, 0)
    else:
        gaps = np.abs(means[:, None] - means) / np.sqrt(
            variances[:, None] + variances - 2 * covariance + 1e-12
        )
        clearance = np.maximum(clearance, np.where(inside[:, None] != inside, gaps, np.inf).min(axis=1))
    return Standing(means, clearance, anytime_z(int(counts.any(axis=0).sum())), totals < _WARM_UP)


def open_arms(now: Standing, spent: Marks) -> Marks:
    """The arms to ask about next. An arm that closed can open again.

    None is open once each is clearly in or out of the top, clearly harmless, or has nothing left to ask.
    """
    for doubtful in (now.young, *(now.clearance < bar for bar in (*_BARS, now.strict_bar))):
        if (doubtful & ~spent).any():
            break
    return np.asarray(doubtful & ~spent)
