import numpy as np
import pytest
from scipy import stats

from scotoma.stats.clusters import by_cluster, link
from scotoma.stats.intervals import mean_interval, paired_interval, rate_interval, unpaired_interval


@pytest.mark.parametrize(("hits", "count"), [(52, 60), (0, 10), (10, 10), (1, 2), (1, 1)])
def test_independent_trials_get_plain_wilson(hits, count):
    estimate = rate_interval(by_cluster(np.arange(count) < hits, np.arange(count)))
    assert estimate[1:] == pytest.approx(stats.binomtest(hits, count).proportion_ci(method="wilson"))


@pytest.mark.parametrize("hits", [0, 7, 20])
def test_copies_of_a_trial_add_no_certainty(hits):
    values, clusters = np.arange(20) < hits, np.arange(20)
    copied = by_cluster(values.repeat(12), clusters.repeat(12))
    assert rate_interval(copied) == pytest.approx(rate_interval(by_cluster(values, clusters)))


@pytest.mark.parametrize(
    ("units", "size", "rate", "likeness"),
    [(60, 1, 0.8, 0.5), (36, 2, 0.6, 0.5), (30, 12, 0.3, 0.5), (100, 12, 0.1, 0.2), (15, 12, 0.5, 0.3)],
)
def test_intervals_cover_the_true_rate_about_95_percent_of_the_time(units, size, rate, likeness):
    generator, covered = np.random.default_rng(0), 0
    weight = 1 / likeness - 1
    for _ in range(2000):
        own_rates = generator.beta(rate * weight, (1 - rate) * weight, units).repeat(size)
        _, low, high = rate_interval(
            by_cluster(generator.random(units * size) < own_rates, np.arange(units).repeat(size))
        )
        covered += low <= rate <= high
    assert 0.93 <= covered / 2000 <= 0.98


def test_the_bootstrap_covers_and_is_seeded():
    generator = np.random.default_rng(0)
    samples = [
        by_cluster(generator.integers(1, 5, 60).repeat(2) / 4, np.arange(60).repeat(2)) for _ in range(400)
    ]
    estimates = [mean_interval(data, seed=1) for data in samples]
    assert 0.92 <= np.mean([low <= 0.625 <= high for _, low, high in estimates]) <= 0.98
    assert mean_interval(samples[0], seed=1) == estimates[0]


def test_agreement_everywhere_claims_no_certainty():
    ones = by_cluster(np.ones(10), np.arange(10))
    assert mean_interval(ones, seed=0).low < 0.8 and paired_interval(ones).low < 0.8


def test_the_paired_interval_covers_a_lopsided_difference():
    generator, covered = np.random.default_rng(0), 0
    for _ in range(2000):
        gaps = generator.binomial(12, 0.3, 50) / 12 - (generator.random(50) < 0.1)
        _, low, high = paired_interval(by_cluster(gaps, np.arange(50)))
        covered += low <= 0.2 <= high
    assert 0.94 <= covered / 2000 <= 0.99


def test_the_unpaired_interval_is_newcombes():
    one, other = (by_cluster(np.arange(n) < k, np.arange(n)) for k, n in ((56, 70), (48, 80)))
    assert unpaired_interval(one, other) == pytest.approx((0.2, 0.0524, 0.3339), abs=1e-4)


def test_rows_are_linked_through_one_another():
    assert link([["a"], ["b"], [], ["b", "c"], ["c", "a"], ["d"]]) == [0, 0, 2, 0, 0, 5]


@pytest.mark.parametrize(
    ("units", "failing", "noise"), [(60, 0.02, 0.003), (30, 0.05, 0.02), (100, 0.02, 0.01)]
)
def test_intervals_cover_when_a_few_clusters_hold_most_failures(units, failing, noise):
    generator, rate, covered = np.random.default_rng(0), failing + (1 - failing) * noise, 0
    for _ in range(2000):
        failed = (generator.random(units) < failing).repeat(12) | (generator.random(units * 12) < noise)
        _, low, high = rate_interval(by_cluster(failed, np.arange(units).repeat(12)))
        covered += low <= rate <= high
    assert covered / 2000 >= 0.93
