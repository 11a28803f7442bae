import numpy as np
import pytest

from scotoma.core.errors import InputError
from scotoma.features.compare.metrics import HIGHER, LOWER
from scotoma.features.compare.paired import paired_difference
from scotoma.features.compare.verdicts import Rules, judge
from tests.support.entrants import side


def verdict(before, after, better=HIGHER, cluster=1, **rules):
    (ruling,) = judge(
        [(paired_difference(side(before, cluster), side(after, cluster)), better)], Rules(**rules)
    )
    return ruling.verdict


@pytest.mark.parametrize(("cluster", "tries"), [(1, (1, 1)), (5, (1, 1)), (1, (1, 12))])
def test_equal_noisy_models_fail_in_a_nominal_five_percent(cluster, tries):
    def fails(seed):
        draw, items = np.random.default_rng(seed), 500 if tries == (1, 1) else 60
        ease = draw.uniform(0.45, 0.95, items // cluster)
        lucks = (draw.uniform(-0.3, 0.3, len(ease)) * (cluster > 1) for _ in tries)
        sides = (
            draw.random((items, count)) < (ease + luck).repeat(cluster)[:, None]
            for count, luck in zip(tries, lucks, strict=True)
        )
        return verdict(*sides, cluster=cluster) == "fail"

    assert 4 <= sum(map(fails, range(400))) <= 32


def turning(seed, wrong, right):
    fate = np.random.default_rng(seed).choice(4, 500, p=[wrong, right, 0.75 - wrong, 0.25 - right])
    return np.isin(fate, (0, 2)), np.isin(fate, (1, 2))


def test_it_fires_where_fifteen_percent_turn_wrong_and_five_right():
    assert sum(verdict(*turning(seed, 0.15, 0.05)) == "fail" for seed in range(100)) >= 85


def test_a_loss_of_just_the_margin_fails_in_a_nominal_five_percent():
    assert sum(verdict(*turning(seed, 0.1, 0.05), margin=0.05) == "fail" for seed in range(400)) <= 32


@pytest.mark.parametrize(("items", "expected"), [(8, "inconclusive"), (28, "inconclusive"), (29, "pass")])
def test_identical_runs_pass_once_they_could_show_a_loss(items, expected):
    assert verdict([1] * items, [1] * items) == expected


def test_the_margin_and_the_tolerance():
    before, after = [1] * 200, [0] * 20 + [1] * 180
    assert verdict(before, after) == verdict(before, after, margin=0.03) == "fail"
    assert verdict(before, after, margin=0.12) == "pass"
    assert verdict(before, after, margin=0.12, tolerance=0) == "inconclusive"
    assert verdict([0] * 8, [1] * 8) == "pass"


def test_which_way_is_worse():
    low, high = [0] * 50 + [1] * 50, [0] * 20 + [1] * 80
    assert [verdict(low, high, better) for better in (HIGHER, LOWER, None)] == ["pass", "fail", "fail"]
    assert [verdict(high, low, better) for better in (HIGHER, LOWER, None)] == ["fail", "pass", "fail"]


def test_several_figures_are_corrected_together():
    slight = paired_difference(side([1] * 300), side([0] * 5 + [1] * 295))
    same = paired_difference(side([1] * 300), side([1] * 300))
    assert judge([(slight, HIGHER)], Rules())[0].verdict == "fail"
    assert judge([(slight, HIGHER), (slight, LOWER)], Rules())[0][:2] == ("pass", 2 / 32)
    assert judge([(slight, HIGHER), (same, HIGHER)], Rules())[0][:2] == ("fail", 1 / 32)


@pytest.mark.parametrize("margin", [-0.1, 5, float("nan")])
def test_a_margin_is_a_share(margin):
    with pytest.raises(InputError, match="--margin takes"):
        Rules(margin)
