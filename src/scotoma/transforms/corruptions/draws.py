"""Random fields made from a generator's raw bits.

NumPy promises that those bits stay the same between its versions, and promises nothing of its distributions.
Looking 16 bits up in a table of quantiles is also several times faster.
"""

import math
from functools import cache
from statistics import NormalDist

import numpy as np
from numpy.random import Generator

from scotoma.transforms.corruptions.pixels import Levels, Ranks

RANKS = 2**16


def ranks(rng: Generator, *shape: int) -> Ranks:
    """Whole numbers, evenly spread below RANKS."""
    count = math.prod(shape)
    words = np.asarray(rng.bit_generator.random_raw(-(-count // 4)), dtype="<u8")
    return words.view("<u2")[:count].reshape(shape)


def uniform(rng: Generator, low: float, high: float, *shape: int) -> Levels:
    field = ranks(rng, *shape).astype(np.float32)
    field *= np.float32((high - low) / RANKS)
    field += np.float32(low + (high - low) / RANKS / 2)
    return field


def between(rng: Generator, low: float, high: float) -> float:
    return float(uniform(rng, low, high, 1)[0])


def normal(rng: Generator, mean: float, std: float, *shape: int) -> Levels:
    return (_normal_quantiles() * np.float32(std) + np.float32(mean))[ranks(rng, *shape)]


@cache
def _normal_quantiles() -> Levels:
    quantile = NormalDist().inv_cdf
    lower = np.array([quantile((rank + 0.5) / RANKS) for rank in range(RANKS // 2)], np.float32)
    return np.concatenate([lower, -lower[::-1]])
