"""Lay items out in two dimensions, by the error-aware distance."""

import threading
import warnings

import numpy as np

from scotoma.features.slices.proposals import Rows, error_aware, scaled_errors
from scotoma.features.slices.result import Report
from scotoma.stats.clusters import Floats

PROJECTIONS = ("umap", "pca")
FEWEST_FOR_UMAP = 50
_NEIGHBOURS = 15
_DISTANCES_AT_A_TIME = 4_000_000
_EPOCHS_FROM_A_START = 80
_IN_USE = threading.Lock()  # numba's default thread pool ends the process if two threads enter it


def lay_out(
    points: Floats,
    errors: Floats,
    alpha: float,
    projection: str,
    start: Floats | None,
    seed: int,
    report: Report,
) -> Floats:
    """Positions from about 0 to 1. With `start`, a map of the same items, it stays close to that."""
    known = ~np.isnan(errors)
    levels = np.zeros(len(errors))
    if alpha and known.any():  # an item with no error lies as an average one would
        levels[known] = scaled_errors(errors[known])
        levels[~known] = levels[known].mean()
    places = _principal(np.column_stack([np.sqrt(1 - alpha) * points, np.sqrt(alpha) * levels]), seed)
    if projection == "umap" and len(points) >= FEWEST_FOR_UMAP:
        neighbours = _neighbours(points, levels, alpha, report)
        report("Drawing the map (the first one compiles UMAP, which takes up to a minute)", 0, 0)
        places = _umap(neighbours, places if start is None else start, start is not None, seed)
    places -= places.mean(axis=0)
    if start is not None:  # Procrustes
        left, _, right = np.linalg.svd(places.T @ (start - start.mean(axis=0)))
        places = places @ left @ right
    places -= (places.min(axis=0) + places.max(axis=0)) / 2
    return np.asarray(places / (np.ptp(places, axis=0).max() or 1) + 0.5)


def _principal(vectors: Floats, seed: int) -> Floats:
    centred = vectors - vectors.mean(axis=0)
    places = centred @ np.linalg.eigh(centred.T @ centred)[1][:, :-3:-1]
    # Items that share an image would hide one another.
    return np.asarray(
        places + np.random.default_rng(seed).normal(size=places.shape) * (places.std() or 1) / 100
    )


def _neighbours(points: Floats, errors: Floats, alpha: float, report: Report) -> tuple[Rows, Floats]:
    points, errors = points.astype(np.float32), errors.astype(np.float32)
    step = max(1, _DISTANCES_AT_A_TIME // len(points))
    nearest, distances = [], []
    for start in range(0, len(points), step):
        report("Finding each item's neighbours", start, len(points))
        block = error_aware(points, errors, slice(start, start + step), alpha)
        np.fill_diagonal(block[:, start:], -1)  # UMAP wants each row first among its own neighbours
        found = block.argpartition(_NEIGHBOURS, axis=1)[:, :_NEIGHBOURS]
        found = np.take_along_axis(found, np.take_along_axis(block, found, 1).argsort(axis=1), 1)
        nearest.append(found)
        distances.append(np.take_along_axis(block, found, 1).clip(0))
    return np.concatenate(nearest), np.concatenate(distances)


def _umap(neighbours: tuple[Rows, Floats], start: Floats, is_close: bool, seed: int) -> Floats:
    # It warns of what we chose: one thread for the seed's sake, and no index for new points.
    with _IN_USE, warnings.catch_warnings(action="ignore"):
        from umap import UMAP

        mapper = UMAP(
            n_neighbors=_NEIGHBOURS,
            precomputed_knn=neighbours,
            init=start.astype(np.float32),
            n_epochs=_EPOCHS_FROM_A_START if is_close else 200,
            random_state=seed % 2**32,
        )
        return np.asarray(mapper.fit_transform(start), dtype=float)
