"""Outlines as lists of points. A point is a complex number, so that turning and scaling are one product."""

import cmath
import math
import re
from functools import lru_cache
from itertools import pairwise

Points = tuple[complex, ...]

_CURVE_STEP = 7  # the length of the straight pieces that stand for a curve


@lru_cache(maxsize=1024)
def traced(path: str) -> Points:
    """The points of a path in SVG's notation, using M, L, Q and C, one segment a letter."""
    points: list[complex] = []
    for letter, text in re.findall(r"([MLQC])([^MLQC]+)", path):
        numbers = [float(number) for number in text.split()]
        given = [complex(x, y) for x, y in zip(numbers[::2], numbers[1::2], strict=True)]
        if letter in "ML":
            points += given
        else:
            controls = [points[-1], *given]
            steps = max(8, round(sum(abs(b - a) for a, b in pairwise(controls)) / _CURVE_STEP))
            points += [_bezier(controls, step / steps) for step in range(1, steps + 1)]
    return tuple(points)


def _bezier(controls: list[complex], along: float) -> complex:
    while len(controls) > 1:
        controls = [a + (b - a) * along for a, b in pairwise(controls)]
    return controls[0]


def spokes(count: int, radius: float) -> Points:
    """Points spread evenly round the origin, clockwise from the top."""
    return tuple(cmath.rect(radius, math.tau * (step / count - 0.25)) for step in range(count))


_RING = spokes(48, 1)


def oval(x: float, y: float, half_width: float, half_height: float) -> Points:
    return tuple(complex(x + point.real * half_width, y + point.imag * half_height) for point in _RING)


def box(left: float, top: float, right: float, bottom: float, radius: float = 0) -> Points:
    centres = (
        complex(right - radius, top + radius),
        complex(right - radius, bottom - radius),
        complex(left + radius, bottom - radius),
        complex(left + radius, top + radius),
    )
    if not radius:
        return centres
    return tuple(
        centre + radius * _RING[(12 * corner + step) % 48]
        for corner, centre in enumerate(centres)
        for step in range(0, 13, 3)
    )
