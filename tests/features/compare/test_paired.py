import numpy as np
import pytest
from scipy import stats

from scotoma.features.compare.paired import Side, paired_difference
from scotoma.stats.intervals import ratio
from tests.support.entrants import side


def turned(fell, rose, same, **settings):
    before, after = [1] * fell + [0] * rose + [1] * same, [0] * fell + [1] * rose + [1] * same
    return paired_difference(side(before), side(after), **settings)


@pytest.mark.parametrize(("fell", "rose"), [(15, 5), (3, 9), (6, 0), (4, 4)])
def test_single_trials_get_mcnemars_exact_test(fell, rose):
    paired = turned(fell, rose, 100 - fell - rose)
    assert paired.effect == pytest.approx((rose - fell) / 100)
    assert paired.p == pytest.approx(stats.binomtest(fell, fell + rose).pvalue)


def test_identical_sides_leave_the_interval_open():
    value, low, high = turned(0, 0, 100).interval()
    assert (value, turned(0, 0, 100).p) == (0, 1)
    assert -0.04 < low < -0.02
    assert high == pytest.approx(-low)


def test_a_cluster_counts_once():
    before, after = [1] * 40, [0] * 10 + [1] * 30
    assert paired_difference(side(before), side(after)).p < 0.01
    together = paired_difference(side(before, 5), side(after, 5))
    assert (together.units, together.p) == (8, 0.5)


def test_only_sets_on_both_sides_count_and_each_counts_once():
    before = Side(np.array([0, 1, 1, 1, 2]), np.array([0, 1, 1, 1, 2]), np.array([1.0, 0, 0, 0, 1]))
    after = Side(np.array([3, 1, 0]), np.array([3, 1, 0]), np.array([0.0, 1, 1]))
    paired = paired_difference(before, after)
    assert (paired.before, paired.after, list(paired.sets), list(paired.changes)) == (0.5, 1, [0, 1], [0, 1])
    assert paired_difference(before, Side(np.array([7]), np.array([7]), np.ones(1))) is None


def test_a_run_that_may_stop_needs_more_evidence():
    fixed, anytime = turned(14, 4, 82), turned(14, 4, 82, anytime=True)
    assert fixed.p < 0.05 < anytime.p
    assert anytime.interval().high > 0 > fixed.interval().high


def test_intervals_of_rates_stay_within_what_is_possible():
    assert paired_difference(side([0, 0, 1]), side([1, 1, 1])).interval().high == 1


def test_a_ratio_of_totals_is_tested_at_its_level_and_covered():
    def trial(seed, loss):
        draw, sets, sides = np.random.default_rng(seed), np.arange(80), []
        ease = draw.uniform(0.3, 0.7, 80)
        for chance in (ease, ease - loss):
            tries = 1 + draw.poisson(8, 80)
            sides.append(Side(sets, sets, np.stack([draw.binomial(tries, chance), tries], axis=1) * 1.0))
        paired = paired_difference(*sides, ratio, is_rate=False)
        assert paired.after == pytest.approx(sides[1].values[:, 0].sum() / sides[1].values[:, 1].sum())
        return paired

    assert sum(trial(seed, 0).p < 0.05 for seed in range(400)) <= 32
    worse = [trial(seed, 0.12) for seed in range(100)]
    assert sum(each.p < 0.05 for each in worse) >= 85
    assert sum(each.interval().low <= -0.12 <= each.interval().high for each in worse) >= 90
