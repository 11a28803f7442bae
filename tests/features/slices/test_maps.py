import numpy as np
from scipy.spatial.distance import cdist

from scotoma.features.slices.maps import lay_out
from scotoma.features.slices.proposals import Space


def agreement(places, labels):
    """How often an item's nearest neighbour on the map has its label."""
    distances = cdist(places, places) + 9 * np.eye(len(places))
    return (labels[distances.argmin(axis=1)] == labels).mean()


def test_umap_keeps_clusters_and_a_high_alpha_parts_their_errors_in_place():
    draw, stages = np.random.default_rng(0), []
    labels, errors = np.arange(200) % 5, draw.integers(2, size=200).astype(float)
    points = Space(np.eye(16)[labels] + draw.normal(size=(200, 16)) / 10, 0).points
    plain = lay_out(points, errors, 0, "umap", None, 0, lambda *step: stages.append(step[0]))
    parted = lay_out(points, errors, 0.3, "umap", plain, 0, lambda *step: None)
    assert min(agreement(plain, labels), agreement(parted, labels)) > 0.95
    assert agreement(plain, errors) < 0.7 < 0.95 < agreement(parted, errors)
    assert np.linalg.norm(parted - plain, axis=1).mean() < 0.3
    assert (plain.min(), plain.max()) == (0, 1)
    assert "UMAP" in stages[-1]


def test_items_that_are_all_alike_still_get_places_of_their_own():
    for count in (1, 2, 30):
        places = lay_out(np.zeros((count, 1)), np.full(count, np.nan), 0.5, "umap", None, 0, print)
        assert len(np.unique(places, axis=0)) == count
        assert np.isfinite(places).all()
