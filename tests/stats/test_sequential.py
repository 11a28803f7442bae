import numpy as np
from scipy import special

from scotoma.stats.sequential import anytime_p, anytime_z


def test_looking_after_every_observation_breaks_the_usual_bound_but_not_this_one():
    sizes = np.arange(1, 2001)
    walks = np.abs(np.random.default_rng(0).normal(size=(400, 2000)).cumsum(axis=1)) / np.sqrt(sizes)
    assert (walks > 1.96).any(axis=1).sum() > 150
    assert (walks > [anytime_z(size) for size in sizes]).any(axis=1).sum() <= 32


def test_the_p_value_reaches_the_level_at_the_bound():
    for units in (10, 100, 5000):
        assert np.isclose(anytime_p(special.ndtr(-anytime_z(units)), units), 0.05)
    assert anytime_p(0.7, 100) == 1 and anytime_p(0.0, 100) < 1e-100
