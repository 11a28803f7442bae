import numpy as np
import pytest

from scotoma.features.align.metrics import compare, summarise


def states(seed, pairs=12, layers=4, shared=0.0):
    """As in a real model: each kind of input leans its own way, and some inputs lean more than others."""
    random = np.random.default_rng(seed)
    common = shared * random.normal(size=(pairs, layers, 24))
    return [
        common + random.normal(size=common.shape) + lean * random.uniform(0.5, 2, (pairs, 1, 1))
        for lean in (np.linspace(0, 2, 24), np.linspace(2, 0, 24))
    ]


def figures(pictures, notations, draws=199):
    return summarise([compare(pictures, notations, [True] * len(pictures), draws, seed=0)])


def test_the_figures_are_those_of_a_plain_count():
    pictures, notations = states(0, shared=1)
    found = figures(pictures, notations)
    assert [layer.name for layer in found.layers] == ["input", "1", "2", "final"]
    assert (found.n, found.chance) == (12, pytest.approx(1 / 12))
    for at, layer in enumerate(found.layers):
        cosines = np.array(
            [
                [p @ t / np.linalg.norm(p) / np.linalg.norm(t) for t in notations[:, at]]
                for p in pictures[:, at]
            ]
        )
        own, other = cosines.diagonal().mean(), cosines[~np.eye(12, dtype=bool)].mean()
        assert (layer.cosine.value, layer.mismatched.value) == pytest.approx((own, other))
        assert layer.gap.value == pytest.approx(own - other)
        assert layer.nearest.value == pytest.approx((cosines.argmax(1) == np.arange(12)).mean())


def test_noise_is_called_aligned_at_most_a_nominal_5_percent_of_the_time_and_its_gaps_cover_zero():
    results = [figures(*states(seed, layers=3)) for seed in range(400)]
    assert sum(each.closer.p <= 0.05 for each in results) <= 32
    assert sum(each.nearest.p <= 0.05 for each in results) <= 32
    assert 4 <= sum(not each.layers[0].gap.low <= 0 <= each.layers[0].gap.high for each in results) <= 32


def test_alignment_at_one_layer_is_found_there():
    pictures, notations = states(1, pairs=30)
    pictures[:, 2], notations[:, 2] = (each[:, 2] for each in states(2, pairs=30, shared=1.5))
    found = figures(pictures, notations)
    assert (found.closer.layer, found.nearest.layer) == (2, 2)
    assert found.closer.p == found.nearest.p == 1 / 200


def test_states_that_are_all_alike_are_at_chance_and_not_all_nearest():
    found = figures(np.ones((5, 3, 8)), np.ones((5, 3, 8)))
    assert found.layers[-1].nearest.value == pytest.approx(found.chance)
    assert found.closer.p == found.nearest.p == 1
