import numpy as np
import pytest

from scotoma.stats.clusters import by_cluster
from scotoma.stats.intervals import Estimate, rate_interval, wilson
from scotoma.stats.ppi import assisted_rate, product
from tests.support.graded_samples import simulate

SEEDS = range(400)


@pytest.mark.parametrize(("rate", "graded"), [(0.75, 60), (0.92, 15)])
def test_a_good_judge_narrows_the_interval_and_it_still_covers(rate, graded):
    (coverage, width, error), (_, width_alone, error_alone) = simulate(rate, 0.95, graded, SEEDS)
    assert coverage >= 0.92 and width < 0.92 * width_alone and error < 0.8 * error_alone


def test_a_useless_judge_does_no_harm():
    (coverage, width, error), (_, width_alone, error_alone) = simulate(0.75, 0.5, 60, SEEDS)
    assert coverage >= 0.92 and width < 1.01 * width_alone and error < 1.02 * error_alone


def test_a_lenient_judges_rate_is_corrected():
    truth = np.arange(1000) % 10 < 5
    guesses = np.arange(1000) % 10 < 7
    labels = np.where(np.random.default_rng(0).random(1000) < 0.2, truth, np.nan)
    value, low, high = assisted_rate(labels, guesses, np.arange(1000))
    assert low < 0.5 < high < 0.6 and value == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("guesses", [[np.nan] * 8, [1] * 8, [0, 0, 1, 1, 0, 1, 0, 0]])
def test_absent_constant_or_contrary_guesses_leave_the_samples_own_figures(guesses):
    labels, clusters = [1, 1, 0, 0, 1, np.nan, np.nan, np.nan], [0, 0, 1, 1, 2, 2, 3, 3]
    assert assisted_rate(labels, guesses, clusters) == rate_interval(by_cluster(labels[:5], clusters[:5]))


def test_with_every_label_known_the_guesses_add_nothing():
    labels, clusters = np.arange(30) % 3 > 0, np.arange(30) // 2
    assert assisted_rate(labels, labels, clusters) == rate_interval(by_cluster(labels, clusters))


def test_copies_within_a_cluster_add_no_precision():
    random = np.random.default_rng(0)
    truth = random.random(200) < 0.6
    columns = (
        np.where(np.arange(200) < 60, truth, np.nan),
        truth == (random.random(200) < 0.9),
        np.arange(200),
    )
    once, copied = assisted_rate(*columns), assisted_rate(*(np.repeat(each, 5) for each in columns))
    assert copied.high - copied.low > 0.9 * (once.high - once.low)


def test_a_product_allows_for_both_rates():
    one, other = wilson(0.8, 50), wilson(0.5, 100)
    assert product(one, Estimate(1, 1, 1)) == pytest.approx(one)
    value, low, high = product(one, other)
    assert (
        value == 0.4 and one.low * other.low < low < one.low / 2 < one.high / 2 < high < one.high * other.high
    )
