"""A simulated sweep of 1,000 items x 15 kinds x 5 severities, asked in the engine's order, with no engine."""

import numpy as np

from scotoma.stats.bandit import open_arms, standing
from scotoma.stats.clusters import Clustered
from scotoma.stats.intervals import Z, paired_interval
from scotoma.stats.sequential import anytime_z

ITEMS, KINDS, LEVELS, ACCURACY, RECOVERY = 1000, 15, 5, 0.75, 0.1
BUDGET = ITEMS * KINDS * LEVELS // 10  # the baselines come out of it too
# Each kind's mean drop. The third and the fourth are 3 points apart.
HARMS = {
    "spread out": [0.30, 0.25, 0.20, 0.17, *np.linspace(0.14, 0, 11)],
    "close at the top": [0.24, 0.22, 0.20, 0.17, *np.linspace(0.155, 0.01, 11)],
    "mild": [0.14, 0.11, 0.08, 0.05, *np.linspace(0.04, 0, 11)],
}


def drops(harms, draw):
    """By kind, item and severity: 1 where a right answer turns wrong, and -1 for the reverse."""
    right = draw.random(ITEMS) < ACCURACY
    frailty = draw.uniform(0.7, 1.3, ITEMS)  # some items break under everything
    harm = np.array(harms)[:, None, None] * np.arange(1, LEVELS + 1) / 3
    breaks = (harm + RECOVERY * (1 - ACCURACY)) / ACCURACY * frailty[:, None]
    luck = draw.random((KINDS, ITEMS, LEVELS))
    return np.where(right[:, None], luck < breaks, -1.0 * (luck < RECOVERY))


def sweep(harms, seed, adaptive):
    """Each kind's measured drop, with its interval."""
    outcomes = drops(harms, np.random.default_rng(seed))
    sums, counts = np.zeros((2, KINDS, ITEMS))
    lacking, has_baseline = np.ones((KINDS, LEVELS * ITEMS), bool), np.zeros(ITEMS, bool)
    left, place = BUDGET, 0
    while left > 0:
        wanted = (
            open_arms(standing(sums, counts, 3), ~lacking.any(axis=1)) if adaptive else np.ones(KINDS, bool)
        )
        if not wanted.any():
            break
        share = min(left, BUDGET // 40)
        while share > 0 and lacking[wanted].any():
            wave, item = divmod(place, ITEMS)
            kinds = np.flatnonzero(wanted & lacking[:, place])[: left - (not has_baseline[item])]
            sums[kinds, item] += outcomes[kinds, item, (wave + item + kinds) % LEVELS]
            counts[kinds, item] += 1
            cost = len(kinds) + (not has_baseline[item])
            lacking[kinds, place], has_baseline[item] = False, True
            share, left, place = share - cost, left - cost, (place + 1) % (LEVELS * ITEMS)
    asked = [Clustered(own[sizes > 0], sizes[sizes > 0]) for own, sizes in zip(sums, counts, strict=True)]
    return [paired_interval(each, z=anytime_z(len(each.sums)) if adaptive else Z) for each in asked]


def score(harms, seeds, adaptive):
    """How many runs find the three most harmful kinds, and the share of each kind's intervals that cover."""
    found, covered = 0, np.zeros(KINDS)
    for seed in range(seeds):
        values, lows, highs = np.array(sweep(harms, seed, adaptive)).T
        found += set(np.argsort(-values)[:3]) == {0, 1, 2}
        covered += (lows <= harms) & (harms <= highs)
    return found, covered / seeds
