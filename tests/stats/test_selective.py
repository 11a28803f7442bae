import numpy as np
import pytest

from scotoma.stats.selective import fewest_items, safe_threshold


@pytest.mark.parametrize("shape", [(4, 0.5), (2, 0.6)])
def test_the_bound_is_broken_in_a_nominal_5_percent_of_runs_and_most_items_are_answered(shape):
    population = np.sort(np.random.default_rng(0).beta(*shape, 200_000))[::-1]
    risk = np.cumsum(1 - population) / np.arange(1, len(population) + 1)
    answered = []
    for seed in range(400):
        draw = np.random.default_rng(seed)
        confidences = draw.beta(*shape, 2000)
        threshold = safe_threshold(confidences, draw.random(2000) > confidences, 0.05)
        answered.append(0 if threshold is None else (population >= threshold).sum())
    assert sum(risk[count - 1] > 0.05 for count in answered if count) <= 32
    assert np.mean(answered) >= 0.8 * (risk <= 0.05).sum()


def test_59_right_answers_are_the_fewest_that_show_5_percent():
    assert fewest_items(0.05) == 59
    assert [safe_threshold(np.ones(count), np.zeros(count), 0.05) for count in (58, 59)] == [None, 1]
