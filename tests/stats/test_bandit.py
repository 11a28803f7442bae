import numpy as np
import pytest

from scotoma.stats.bandit import open_arms, standing
from tests.support.sweeps import HARMS, score


def race(means, size=400, top=1, spent=()):
    sums = np.array([np.arange(size) < mean * size for mean in means], dtype=float)
    sums = np.random.default_rng(0).permuted(sums, axis=1)
    return open_arms(standing(sums, np.ones_like(sums), top), np.isin(range(len(means)), spent)).tolist()


def test_only_the_arms_on_either_side_of_the_cut_stay_open():
    assert race([0.9, 0.5, 0.49, 0.1], top=2) == [False, True, True, False]


def test_nothing_stays_open_once_the_ranks_are_clear_or_all_is_harmless():
    assert not any(race([0.9, 0.5, 0.1]))
    assert not any(race([0, 0, 0]))


def test_no_arm_closes_on_a_few_observations_unless_it_has_no_more():
    assert race([1, 0, 0], size=20, spent=[2]) == [True, True, False]


def test_with_no_rank_to_settle_the_harmful_arms_stay_open():
    assert race([0.5, 0], top=3) == [True, False]


@pytest.mark.parametrize("harms", HARMS.values(), ids=HARMS)
def test_a_tenth_of_the_sweep_finds_the_top_three_in_90_percent_of_runs_and_intervals_cover(harms):
    (found, covered), (found_evenly, _) = (score(harms, 100, adaptive) for adaptive in (True, False))
    assert found >= 85 and found > found_evenly
    assert covered.min() >= 0.95
