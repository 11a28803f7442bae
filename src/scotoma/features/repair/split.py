"""Part items into a training set and a held-out one, with all near copies of an image on one side."""

import warnings
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import fft, sparse
from scipy.sparse.csgraph import connected_components

from scotoma.core.errors import InputError, PictureError
from scotoma.core.hashing import derive_seed
from scotoma.core.items import Item
from scotoma.core.pictures import Picture
from scotoma.core.pixels import image_digest
from scotoma.results.tables import item_clusters
from scotoma.stats.clusters import link

Vectors = NDArray[np.float32]
Rows = NDArray[np.intp]

_SIDE = 48  # of a thumbnail
_FREQUENCIES = 12  # along each side of the hash
_ALIKE = 0.5  # the cosine of two hashes; between unrelated photographs it is 0, give or take 0.09
_ALIKE_IN_DETAIL = (0.75, 0.9, 0.97)  # the same, for what sets two images apart from their template
_FLAT = 0.35  # the share of pixels that equal their neighbour, from which an image is drawn or printed
_MOST_TEMPLATES = 8
_AT_A_TIME = 256


class _Sketch(NamedTuple):
    pixels: str
    thumbnail: NDArray[np.uint8]
    is_drawn: bool


def copy_groups(pictures: Sequence[Picture]) -> dict[Picture, int]:
    """For each image, the number of its group.

    A perceptual hash finds copies, but it also joins all invoices of one form and all chess boards. So a
    group too large to be one image's copies is split again, by how its images differ from their template.
    """
    sketches = {picture: _sketch(picture) for picture in sorted(set(pictures), key=lambda each: each.digest)}
    distinct = list({each.pixels: each for each in sketches.values()}.values())
    if not distinct:
        return {}
    thumbnails = np.stack([each.thumbnail for each in distinct])
    is_drawn = np.array([each.is_drawn for each in distinct])

    def refined(rows: Rows, thresholds: Sequence[float]) -> Iterator[Rows]:
        if len(rows) <= _most_copies(len(distinct), is_drawn[rows].mean() > 0.2):
            yield rows
        elif thresholds:
            for part in _components(_details(thumbnails[rows]), thresholds[0]):
                yield from refined(rows[part], thresholds[1:])
        else:
            yield from rows[:, None]

    hashes = np.stack(list(map(_hash, thumbnails)))
    groups = (part for rows in _components(hashes, _ALIKE) for part in refined(rows, _ALIKE_IN_DETAIL))
    numbers = {distinct[row].pixels: number for number, rows in enumerate(groups) for row in rows}
    return {picture: numbers[each.pixels] for picture, each in sketches.items()}


def _most_copies(images: int, is_drawn: bool) -> int:
    """Unrelated photographs seldom look alike, except from a fixed camera. Drawn ones often do."""
    return max(4, min(images // 8, 100) if is_drawn else min(images // 2, 500))


def _sketch(picture: Picture) -> _Sketch:
    try:
        image = picture.open()
    except PictureError:
        return _Sketch(picture.digest, np.zeros((_SIDE, _SIDE, 3), np.uint8), False)
    thumbnail = np.asarray(image.resize((_SIDE, _SIDE), Image.Resampling.BICUBIC))
    grey = np.asarray(image.resize((128, 128), Image.Resampling.BOX).convert("L"), dtype=np.int16)
    is_flat = (np.diff(grey, axis=0)[:, 1:] == 0) & (np.diff(grey, axis=1)[1:] == 0)
    return _Sketch(image_digest(image), thumbnail, bool(is_flat.mean() > _FLAT))


def _hash(thumbnail: NDArray[np.uint8]) -> Vectors:
    """pHash's low frequencies, with soft signs: a symmetric drawing has many at 0, which JPEG would flip."""
    grey = thumbnail.mean(axis=2)
    if np.ptp(grey) < 2:  # a plain colour is like nothing but itself
        return np.zeros(_FREQUENCIES**2, np.float32)
    steps = np.arange(_FREQUENCIES)
    weights = fft.dctn(grey, norm="ortho")[:_FREQUENCIES, :_FREQUENCIES] * np.hypot(steps[:, None], steps)
    return _unit(np.tanh(weights / (np.abs(weights).mean() + 1e-3)).ravel().astype(np.float32))


def _details(thumbnails: NDArray[np.uint8]) -> Vectors:
    """What sets each image apart from its template, where the images differ more than noise does."""
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    levels = thumbnails.reshape(len(thumbnails), -1).astype(np.float32)
    levels = _unit(levels - levels.mean(axis=1, keepdims=True))
    # Blurred or faded copies have a template of their own: they lie in clumps, far apart.
    residuals = levels - levels.mean(axis=0)
    for count in range(2, min(len(levels) // 8, _MOST_TEMPLATES) + 1):
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # few distinct thumbnails
            templates = KMeans(count, n_init=1, max_iter=10, random_state=0).fit(levels)
        if templates.inertia_ > 0.8 * (residuals**2).sum():
            break
        residuals = levels - templates.cluster_centers_[templates.labels_]
    levels = residuals
    spread = levels.std(axis=0)
    return _unit(levels * np.maximum(spread - np.median(spread), 0) / (spread.max() or 1))


def _unit(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-6))


def _components(vectors: Vectors, least: float) -> list[Rows]:
    """The sets of rows that are joined by cosines of at least `least`."""
    size = len(vectors)
    labels = np.arange(size)
    for start in range(0, size, _AT_A_TIME):
        some = slice(start, start + _AT_A_TIME)
        is_new = (vectors[some] @ vectors[start:].T >= least) & (labels[some, None] != labels[start:])
        one, other = (labels[start + each] for each in np.nonzero(is_new))
        graph = sparse.coo_array((np.ones(len(one), bool), (one, other)), shape=(size, size))
        labels = connected_components(graph, directed=False)[1][labels]
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)


class Split(NamedTuple):
    training: list[Item]
    held_out: list[Item]


def split(items: Sequence[Item], holdout: float, seed: int) -> Split:
    """`holdout` is a share, or from 1 up a count. Whole clusters are held out until it is reached."""
    wanted = holdout if holdout >= 1 else holdout * len(items)
    clusters: dict[int, list[Item]] = {}
    for item, cluster in zip(items, _tied(items), strict=True):
        clusters.setdefault(cluster, []).append(item)
    held: set[str] = set()
    for members in sorted(
        clusters.values(), key=lambda own: derive_seed(seed, min(each.key for each in own))
    ):
        if len(held) < wanted:
            held.update(item.id for item in members)
    if len(held) == len(items):
        cause = "they all share images or pairs" if len(clusters) == 1 else "lower --holdout"
        raise InputError(f"none of the run's {len(items)} items is left to train on; {cause}")
    return Split([item for item in items if item.id not in held], [item for item in items if item.id in held])


def apart_from(candidates: Sequence[Item], *kept_out: Sequence[Item]) -> list[Item]:
    """The candidates that have no tie, direct or through their pair, to an item of the other sets."""
    clusters = _tied(candidates, *kept_out)
    taken = set(clusters[len(candidates) :])
    return [item for item, cluster in zip(candidates, clusters, strict=False) if cluster not in taken]


def _tied(*sources: Sequence[Item]) -> list[int]:
    """A cluster for each item of each source. Names of pairs and originals hold only within their own."""
    copies = copy_groups([picture for items in sources for item in items for picture in _pictures(item)])
    ties: list[list[Hashable]] = [
        [item.key, (source, cluster), *(copies[picture] for picture in _pictures(item))]
        + [("notation", item.notation)] * bool(item.notation)
        for source, items in enumerate(sources)
        for item, cluster in zip(items, item_clusters(items), strict=True)
    ]
    return link(ties)


def _pictures(item: Item) -> tuple[Picture, ...]:
    return (*item.pictures, *item.image_variants.values())
