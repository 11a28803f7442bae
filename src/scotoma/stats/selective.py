"""A threshold on confidence, with a finite-sample bound on the error among what passes it.

Thresholds are tested from the strictest down, each by the exact binomial test, and the level of a test passes
on to the next only if it succeeds. A few early errors would end such a sequence, so the level is spread over
up to three starting points. The chance that any threshold with too many errors is passed stays under `level`.
"""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

LEVEL = 0.05
_STARTS = ((1, 0.1), (3, 0.3), (7, 0.6))  # each in multiples of the fewest items, with its share of the level


def fewest_items(max_error: float, error: float = 0.0) -> int:
    """How many answered items can show the bound, if they are wrong at the rate `error`."""
    count = math.ceil(math.log(LEVEL) / math.log1p(-max_error))
    while special.bdtr(math.floor(error * count), count, max_error) > LEVEL:
        count += 1 + count // 100
    return count


def safe_threshold(confidences: ArrayLike, errors: ArrayLike, max_error: float) -> float | None:
    """The least confidence that may be answered, or None if none is shown to be safe."""
    order = np.argsort(-np.asarray(confidences, float), kind="stable")
    values, wrong = np.asarray(confidences, float)[order], np.cumsum(np.asarray(errors, int)[order])
    size, fewest = len(values), fewest_items(max_error)
    starts = {times * fewest: share for times, share in _STARTS if times * fewest <= 0.5 * size} or {
        fewest: 1
    }
    left = {count: LEVEL * share / sum(starts.values()) for count, share in starts.items()}
    found, level, allowed = None, 0.0, -1
    for count in (np.flatnonzero(np.diff(values, append=-np.inf)) + 1).tolist():  # equal values stay together
        level += sum(left.pop(start) for start in list(left) if start <= count)
        # Only a count that allows one error more than the last is tested; those between could only fail.
        if not level or (special.bdtr(allowed + 1, count, max_error) > level and count < size):
            continue
        while special.bdtr(allowed + 1, count, max_error) <= level:
            allowed += 1
        if special.bdtr(wrong[count - 1], count, max_error) <= level:
            found = float(values[count - 1])
        else:
            level, allowed = 0.0, -1
    return found
