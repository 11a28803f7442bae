"""The t-SNE map of a set's three kinds of input."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scotoma.alignment.matching import unit
from scotoma.stats.clusters import Floats

KINDS = ("notation", "picture", "both")
MOST_POINTS = 200  # pairs on a map, as in SEAM
_COMPONENTS = 100
_PERPLEXITY = 30


@dataclass(frozen=True)
class Map:
    ids: Sequence[str]
    places: Floats  # [pairs, kinds, 2]
    perplexity: float


def project(ids: Sequence[str], states: NDArray[np.floating], seed: int) -> Map:
    """`states` are [pairs, kinds, width]. Only their directions count, as they do for a cosine."""
    from sklearn.decomposition import PCA
    from sklearn.manifold import TSNE

    # Equal inputs, such as one label's, share a point. t-SNE would push them into a ring.
    vectors, rows = np.unique(unit(states).reshape(-1, states.shape[-1]), axis=0, return_inverse=True)
    if min(vectors.shape) < len(KINDS):
        return Map(ids, np.zeros((len(ids), len(KINDS), 2)), 0)
    reduced = PCA(min(_COMPONENTS, *vectors.shape), svd_solver="full").fit_transform(vectors)
    # With as many neighbours as points, every map would be an even disc.
    perplexity = min(_PERPLEXITY, max(1, (len(vectors) - 1) // 3))
    places = TSNE(perplexity=perplexity, random_state=seed % 2**32).fit_transform(reduced)
    return Map(ids, places[rows.ravel()].reshape(len(ids), len(KINDS), 2).astype(float), perplexity)
