"""The paired difference of one figure between two sets of trials, such as before and after a change."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from scotoma.stats.clusters import Floats
from scotoma.stats.intervals import Estimate, largest_step
from scotoma.stats.sequential import anytime_p, anytime_z
from scotoma.stats.significance import excess_p, paired_p

Integers = NDArray[np.intp]
LEVEL = 0.05


class Side(NamedTuple):
    """The eligible trials of one run. Those with the same number in `sets` are paired across runs."""

    sets: Integers
    clusters: Integers
    values: Floats  # a row for each trial: its value, or its tallies


@dataclass(frozen=True)
class Paired:
    """After less before, on the sets that are eligible on both sides."""

    before: float
    after: float
    units: int
    sets: Integers
    changes: Floats  # by set
    centre: float  # of the interval, a little nearer 0 than the effect
    error: float  # its standard error
    p_change: float  # one-sided, against no change, in the direction of the effect
    reach: float  # what the figure could lose if every cluster turned
    anytime: bool

    @property
    def effect(self) -> float:
        return self.after - self.before

    @property
    def has_moved(self) -> bool:
        """If no set has, its test cannot reject, and need not count in a correction (Tarone)."""
        return bool(np.abs(self.changes).max() > 1e-12 or abs(self.effect) > 1e-12)

    @property
    def p(self) -> float:
        """Two-sided, uncorrected."""
        return min(1.0, 2 * self._whenever(self.p_change))

    def interval(self, level: float = LEVEL) -> Estimate:
        z = anytime_z(self.units, level) if self.anytime else -special.ndtri(level / 2)
        low, high = self.centre - z * self.error, self.centre + z * self.error
        is_share = self.reach == 1 and min(self.before, self.after) >= 0
        widest = 1.0 if is_share else math.inf
        return Estimate(
            self.effect,
            float(min(self.effect, max(low, -widest))),
            float(max(self.effect, min(high, widest))),
        )

    def p_beyond(self, sign: int, margin: float = 0) -> float:
        """One-sided: has it risen (`sign` 1) or fallen (-1) by more than `margin`?"""
        if sign * self.effect <= margin:
            return 1.0
        beyond = float(special.ndtr((margin - sign * self.centre) / self.error)) if margin else 0.0
        return self._whenever(max(self.p_change, beyond))

    def at_most(self, sign: int) -> float:
        """The largest rise or fall that the data allow, at 95%.

        Few clusters easily hide a share that turned, however well those seen agree: hence the rule of three.
        """
        _, low, high = self.interval(2 * LEVEL)
        unseen = self.reach * (1 - LEVEL ** (1 / self.units))
        return max(high if sign > 0 else -low, sign * self.effect + unseen)

    def _whenever(self, p: float) -> float:
        return anytime_p(p, self.units) if self.anytime else p


def paired_difference(
    before: Side,
    after: Side,
    combine: Callable[[Floats], Floats] | None = None,
    *,
    is_rate: bool = True,
    anytime: bool = False,
) -> Paired | None:
    """Each set counts once, however many trials it holds. None if no set has a value on both sides.

    `combine` makes a figure that is no mean from the tallies' totals. `is_rate` says that the figure may
    move by a whole 1, where a score can only lose itself. `anytime` is for a run that stopped by its results.
    """
    sets = np.intersect1d(before.sets, after.sets)
    if not len(sets):
        return None
    (old, old_tries, clusters), (new, new_tries, _) = _by_set(before, sets), _by_set(after, sets)
    clusters = np.unique(clusters, return_inverse=True)[1]
    old_means, new_means = old / old_tries[:, None], new / new_tries[:, None]
    if combine:
        return _combined(old_means, new_means, sets, clusters, combine, is_rate, anytime)

    changes = (new_means - old_means)[:, 0]
    first, second = float(old_means.mean()), float(new_means.mean())
    sums, sizes = np.bincount(clusters, changes).astype(float), np.bincount(clusters).astype(float)
    is_count = all(np.isin(side.values, (0, 1)).all() for side in (before, after))
    p = _sign_p(sums)
    if is_count and (old_tries != new_tries).any():  # then the changes are lopsided even by chance
        sides = [(new[:, 0], new_tries), (old[:, 0], old_tries)]
        higher, lower = sides if second > first else reversed(sides)
        p = max(p, paired_p(*higher, *lower, clusters))
    reach = 1.0 if is_rate else max(first, second)
    # A pretended cluster at each extreme keeps the interval open when all real ones agree (Bonett and Price).
    extreme = (1.0 if is_count else _extreme(changes, reach)) * sizes.mean()
    sums, sizes = np.append(sums, [extreme, -extreme]), np.append(sizes, [sizes.mean()] * 2)
    centre = float(sums.sum() / sizes.sum())
    error = math.sqrt(((sums - centre * sizes) ** 2).sum()) / float(sizes.sum())
    return Paired(first, second, len(sums) - 2, sets, changes, centre, error, p, reach, anytime)


def _combined(
    old: Floats,
    new: Floats,
    sets: Integers,
    clusters: Integers,
    combine: Callable[[Floats], Floats],
    is_rate: bool,
    anytime: bool,
) -> Paired | None:
    """Each cluster's part in the difference is what swapping its two sides takes away."""
    old_total, new_total = old.sum(axis=0), new.sum(axis=0)
    first, second = float(combine(old_total)), float(combine(new_total))
    if math.isnan(first + second):
        return None

    def parts(moved: Floats) -> Floats:
        swapped = combine(new_total - moved) - combine(old_total + moved)
        return np.nan_to_num((second - first - swapped) / 2)

    old_own, new_own = _sums(old, clusters), _sums(new, clusters)
    units, own = len(old_own), parts(new_own - old_own)
    # The jackknife gives the spread. Leaving a cluster out may leave nothing to measure.
    without = np.nan_to_num(combine(new_total - new_own) - combine(old_total - old_own), nan=second - first)
    reach = 1.0 if is_rate else max(first, second)
    variance = (units - 1) * without.var() + 2 * (_extreme(units * own, reach) / units) ** 2
    p = _sign_p(own) if own.sum() * (second - first) > 0 else 1.0
    return Paired(
        first, second, units, sets, parts(new - old), second - first, math.sqrt(variance), p, reach, anytime
    )


def _extreme(changes: Floats, reach: float) -> float:
    moved = changes[np.abs(changes) > 1e-9]
    return largest_step(moved) if len(moved) >= 5 else max(reach, np.abs(changes).max(), 1e-9)


def _sign_p(sums: Floats) -> float:
    """The chance of so one-sided a total, were each cluster's sign tossed. Exact for changes of one size."""
    sums = sums[np.abs(sums) > 1e-9] * (1 if sums.sum() >= 0 else -1)
    if len(sums) and np.ptp(np.abs(sums)) < 1e-9:
        return float(special.bdtr((sums < 0).sum(), len(sums), 0.5))
    return max(excess_p(sums, np.arange(len(sums))), 0.5 ** len(sums))


def _by_set(side: Side, sets: Integers) -> tuple[Floats, Floats, Integers]:
    kept = np.isin(side.sets, sets)
    places = np.searchsorted(sets, side.sets[kept])
    clusters = np.zeros(len(sets), dtype=np.intp)
    clusters[places] = side.clusters[kept]
    values = side.values.reshape(len(side.sets), -1)[kept]
    return _sums(values, places), np.bincount(places).astype(float), clusters


def _sums(values: Floats, groups: Integers) -> Floats:
    return np.stack([np.bincount(groups, column) for column in values.T], axis=1, dtype=float)
