"""Bounds that hold whenever one stops, even for a reason found in the data.

They come from Robbins's normal mixture, and rest on the normal approximation as the usual bounds do.
"""

import math

from scipy import special

_TIGHTNESS = 0.08  # makes the bound narrowest near 100 clusters, and it changes slowly


def anytime_z(units: int, level: float = 0.05) -> float:
    """What stands in for 1.96: about 3.1."""
    information = max(1, units) * _TIGHTNESS
    return math.sqrt((1 + information) / information * math.log((1 + information) / level**2))


def anytime_p(p: float, units: int) -> float:
    """A one-sided p-value for a fixed sample size, made valid under any stopping rule."""
    z, information = -special.ndtri(max(p, 1e-300)), max(1, units) * _TIGHTNESS
    if z <= 0:
        return 1.0
    return min(1.0, math.sqrt(1 + information) * math.exp(-(z**2) * information / (2 + 2 * information)))
