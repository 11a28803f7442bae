"""How near each image lies to its own notation, and a map of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import special

from scotoma.stats.clusters import Floats, by_cluster
from scotoma.stats.intervals import Estimate, rate_interval

FEWEST_PAIRS = 3  # with two, both pairs have the same gap, and nothing shows its spread
_TIE = 1e-7  # cosines of float32 states that are this close cannot be ordered

KINDS = ("notation", "picture", "both")
MOST_POINTS = 200  # pairs on a map, as in SEAM
_COMPONENTS = 100
_PERPLEXITY = 30


@dataclass(frozen=True)
class Gallery:
    """Pairs that were compared with one another. The first three arrays are [pairs, layers]."""

    cosine: Floats
    gap: Floats
    nearest: Floats
    chance: float
    shuffled: Floats  # [gap and nearest, draws, layers]: the sums, were the notations dealt out at random


@dataclass(frozen=True)
class Layer:
    name: str
    cosine: Estimate
    mismatched: Estimate
    gap: Estimate
    nearest: Estimate


@dataclass(frozen=True)
class Evidence:
    """Is a measure above that of shuffled pairs at any layer? `p` allows for having looked at them all."""

    p: float
    layer: int  # the clearest


@dataclass(frozen=True)
class Figures:
    n: int
    chance: float
    layers: list[Layer]
    closer: Evidence
    nearest: Evidence


def compare(
    pictures: NDArray[np.floating],
    notations: NDArray[np.floating],
    counted: Sequence[bool],
    draws: int,
    seed: int,
) -> Gallery:
    """Row i of `pictures` belongs with row i of `notations`; both are [pairs, layers, width].

    Every pair serves as a mismatch for the others, but only those that are `counted` get figures.
    """
    size, depth = pictures.shape[:2]
    rows = np.flatnonzero(counted)
    deals = np.random.default_rng(seed).permuted(np.tile(np.arange(size), (draws, 1)), axis=1)[:, rows]
    values, shuffled = np.empty((3, len(rows), depth)), np.empty((2, draws, depth))
    for layer in range(depth):
        cosines = unit(pictures[:, layer]) @ unit(notations[:, layer]).T
        # Some images, and some notations, are close to everything. Without that, the mean gap is still
        # own minus mismatched, but the spread is that of the pairing alone.
        centred = cosines - cosines.mean(0) - cosines.mean(1, keepdims=True) + cosines.mean()
        gaps = centred * size / (size - 1)
        best = cosines >= cosines.max(1, keepdims=True) - _TIE
        hits = best / best.sum(1, keepdims=True)
        values[:, :, layer] = [each[rows, rows] for each in (cosines, gaps, hits)]
        shuffled[:, :, layer] = [each[rows, deals].sum(1) for each in (gaps, hits)]
    return Gallery(values[0], values[1], values[2], 1 / size, shuffled)


def summarise(galleries: Sequence[Gallery]) -> Figures:
    galleries = [gallery for gallery in galleries if len(gallery.cosine)]
    cosine, gap, nearest = (
        np.concatenate([getattr(gallery, name) for gallery in galleries])
        for name in ("cosine", "gap", "nearest")
    )
    n, depth = cosine.shape
    freedom = max(1, n - len(galleries))  # each gallery's centring uses up one pair
    layers = [
        Layer(
            name,
            _mean(cosine[:, at], freedom, bound=1),
            _mean(cosine[:, at] - gap[:, at], freedom, bound=1),
            _mean(gap[:, at], freedom, bound=2),
            rate_interval(by_cluster(nearest[:, at], range(n))),
        )
        for at, name in enumerate(["input", *map(str, range(1, depth - 1)), "final"])
    ]
    chance = sum(gallery.chance * len(gallery.cosine) for gallery in galleries) / n
    shuffled = np.sum([gallery.shuffled for gallery in galleries], axis=0)
    return Figures(
        n, chance, layers, _evidence(gap.sum(0), shuffled[0]), _evidence(nearest.sum(0), shuffled[1])
    )


def unit(vectors: NDArray[np.floating]) -> Floats:
    exact = vectors.astype(float)
    return np.asarray(exact / np.maximum(np.linalg.norm(exact, axis=-1, keepdims=True), 1e-30))


def _mean(values: Floats, freedom: int, bound: float) -> Estimate:
    """Student's interval. A bootstrap is too narrow for the dozen pairs that a category may have."""
    mean = float(values.mean())
    half = float(special.stdtrit(freedom, 0.975) * values.std(ddof=1) / np.sqrt(freedom))
    return Estimate(mean, max(-bound, mean - half), min(bound, mean + half))


def _evidence(observed: Floats, shuffled: Floats) -> Evidence:
    """A permutation test on the largest standard score over the layers (Westfall and Young)."""
    sums = np.vstack([observed, shuffled])
    spread = sums.std(0)
    scores = np.where(spread > _TIE, (sums - sums.mean(0)) / np.maximum(spread, _TIE), 0)
    peaks = scores.max(1)
    return Evidence(float((peaks >= peaks[0] - 1e-9).mean()), int(scores[0].argmax()))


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
