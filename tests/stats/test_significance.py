import numpy as np
import pytest
from scipy import stats

from scotoma.stats import significance
from scotoma.stats.clusters import by_cluster
from scotoma.stats.significance import equivalence_p, excess_p, holm, paired_p, unpaired_p


def false_alarms(p_value, level):
    generator = np.random.default_rng(0)
    return np.mean([p_value(generator) < level for _ in range(2000)])


def test_holm_on_a_worked_example():
    assert holm([0.04, 0.01, 0.03, 0.005, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.025, 0.9])


def test_one_try_against_one_is_no_bolder_than_mcnemars_exact_test():
    hits, ones = np.array([1.0] * 14 + [0.0] * 3 + [1.0] * 9), np.ones(26)
    control = np.array([0.0] * 14 + [1.0] * 12)
    exact = stats.binomtest(14, 17, alternative="greater").pvalue
    assert exact <= paired_p(hits, ones, control, ones, np.arange(26)) < 1.3 * exact


def test_twelve_tries_against_one_control_raise_no_extra_alarms():
    def draw(generator):
        return (
            generator.binomial(12, 0.04, 40) * 1.0,
            np.full(40, 12.0),
            generator.binomial(1, 0.04, 40) * 1.0,
        )

    def signs_alone(generator):
        hits, tries, control = draw(generator)
        return excess_p(hits / tries - control, np.arange(40))

    assert false_alarms(signs_alone, 0.01) > 0.1
    assert false_alarms(lambda each: paired_p(*draw(each), np.ones(40), np.arange(40)), 0.01) <= 0.01


def test_sets_that_copy_one_another_raise_no_extra_alarms():
    def p_value(generator):
        one, other = generator.binomial(1, 0.5, (2, 30)).repeat(5, axis=1) * 1.0
        return paired_p(one, np.ones(150), other, np.ones(150), np.arange(30).repeat(5))

    assert 0.01 < false_alarms(p_value, 0.05) <= 0.055


def test_the_approximation_for_many_sets_meets_the_exact_test(monkeypatch):
    generator = np.random.default_rng(1)
    control = generator.binomial(1, 0.27, 1500) * 1.0
    counts = (control, control + generator.binomial(12, 0.3, 1500), np.ones(1500), np.full(1500, 13.0))
    exact = significance._shuffle_p(*counts)
    monkeypatch.setattr(significance, "_MOST_EXACT", 10)
    assert 1e-5 < exact < 0.3 and significance._shuffle_p(*counts) == pytest.approx(exact, rel=0.2)


@pytest.mark.parametrize("copies", [1, 3])
def test_unpaired_is_fishers_test_on_the_independent_units(copies):
    one, other = (
        by_cluster((np.arange(n) < k).repeat(copies), np.arange(n).repeat(copies))
        for k, n in ((9, 12), (10, 50))
    )
    assert unpaired_p(one, other) == pytest.approx(stats.fisher_exact([[9, 3], [10, 40]], "greater").pvalue)


def test_equivalence_with_no_disagreement_is_the_chance_of_seeing_none():
    same = np.arange(60) % 2 * 1.0
    assert equivalence_p(same, same, np.arange(60), 0.1) == pytest.approx(0.9**60)
    assert equivalence_p(same.repeat(4), same.repeat(4), np.arange(60).repeat(4), 0.1) == pytest.approx(
        0.9**60
    )


@pytest.mark.parametrize(("losses", "copies"), [(0.0, 1), (0.05, 1), (0.2, 1), (0.1, 3)])
def test_equivalence_is_rarely_claimed_when_the_gap_is_the_margin(losses, copies):
    def p_value(generator):
        outcome = generator.choice(3, 100, p=[losses + 0.1, losses, 0.9 - 2 * losses]).repeat(copies)
        return equivalence_p((outcome == 0) * 1.0, (outcome == 1) * 1.0, np.arange(100).repeat(copies), 0.1)

    assert 0.01 < false_alarms(p_value, 0.05) <= 0.06
