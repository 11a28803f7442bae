"""Propose weak groups in the embedding space on one half of the rows, and rank them."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from scotoma.stats.clusters import Floats, by_cluster
from scotoma.stats.intervals import Estimate, pooled_interval, ratio, unpaired_interval

Mask = NDArray[np.bool_]
Rows = NDArray[np.intp]

_MOST_AXES = 64
_FEWEST_AXES = 12
_ANGULAR_FROM = 8  # in fewer dimensions a vector's length says too much to be thrown away
_FITTED_ON = 4000
_PAIRS = 20_000

FEWEST_UNITS = 4  # on each side of a slice's edge, in each half
LEAST_SUPPORT = 1.0  # for a proposal to be worth a share of the test
_SHUFFLES = 4000
_AT_A_TIME = 100
_HOPELESS = 0.25  # a p-value that more shuffles would not bring near any level

_MOST_CLUSTERED = 2500  # the rows of the one distance matrix
_MOST_PARTITIONED = 10_000
_CELL_COUNTS = (2, 3, 5, 7, 9, 11, 13, 16, 20, 28, 40, 64, 100, 160)
_FEWEST_IN_CELL = 20  # on average
_LANDMARKS = 100

# Overlaps, as Jaccard's index.
_ALIKE = 0.35  # two proposals are drafts of one slice
_SAME = 0.7

_NEIGHBOURS = 5
_MOST_SAMPLED = 2000
_LEAK_COST = 20  # in support, for a region all of whose rows' neighbours lie outside it

_FOLDS = 5
_ROUNDS = 25
_ROWS_AN_AXIS = 8  # with fewer, a direction is mostly noise


class Space:
    """It knows nothing of errors, so the held-out rows may shape it too."""

    def __init__(self, embeddings: NDArray[np.floating], seed: int) -> None:
        from sklearn.utils.extmath import randomized_svd

        draw = np.random.default_rng(seed)
        vectors = embeddings / (np.abs(embeddings).max() or 1)
        if vectors.shape[1] >= _ANGULAR_FROM:  # squared distances are then twice the cosine distances
            lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
            vectors /= np.where(lengths > 0, lengths, 1)[:, None]
        vectors -= vectors.mean(axis=0, dtype=float)
        sample = vectors[some(np.arange(len(vectors)), _FITTED_ON, draw)].astype(float)
        if min(sample.shape) <= 2 * _MOST_AXES:
            _, strengths, axes = np.linalg.svd(sample, full_matrices=False)
        else:
            _, strengths, axes = randomized_svd(sample, _MOST_AXES, n_iter=4, random_state=seed % 2**32)
        kept = max(1, min(_MOST_AXES, int((strengths > 1e-5 * strengths[0]).sum())))
        self.axes: Floats = (vectors @ axes[:kept].T.astype(vectors.dtype)).astype(float)
        points = self.axes[:, : _above_noise(sample, strengths[:kept])]
        # Scaled so that 95% of squared distances are under 1: alpha then means the same for every embedder.
        one, other = draw.integers(len(points), size=(2, _PAIRS))
        self.points: Floats = points / np.sqrt(_far(((points[one] - points[other]) ** 2).sum(axis=1)))

    def __len__(self) -> int:
        return len(self.points)


def some(rows: Rows, most: int, draw: np.random.Generator) -> Rows:
    return rows if len(rows) <= most else np.sort(draw.choice(rows, most, replace=False))


def squared_distances(one: Floats, other: Floats) -> Floats:
    squares = one @ (-2 * other.T)
    squares += (one**2).sum(axis=1)[:, None]
    squares += (other**2).sum(axis=1)
    return np.asarray(np.maximum(squares, 0, out=squares))


def scaled_errors(errors: Floats) -> Floats:
    """In units of a wide gap between two items' errors."""
    one, other = np.random.default_rng(0).choice(errors, size=(2, _PAIRS))
    return errors / _far(np.abs(one - other))


def error_aware(points: Floats, errors: Floats, rows: slice, alpha: float) -> Floats:
    """From `rows` to all: (1 - alpha) times how unlike they look, plus alpha times their errors' gap."""
    distances = squared_distances(points[rows], points)
    np.minimum(distances, 1, out=distances)
    distances *= 1 - alpha
    if alpha:
        distances += alpha * np.minimum(np.abs(errors[rows, None] - errors), 1)
    return distances


def _far(distances: Floats) -> float:
    return float(np.quantile(distances, 0.95) or distances.max() or 1)


def _above_noise(sample: Floats, strengths: Floats) -> int:
    """How many axes are stronger than even noise would make one. The others only blur the distances."""
    rows, width = sample.shape
    count = min(_FEWEST_AXES, len(strengths))
    if count == len(strengths) or min(rows, width) <= 2 * count:
        return len(strengths)
    left = max(0.0, (sample**2).sum() - (strengths[:count] ** 2).sum())
    noise = np.sqrt(left / ((rows - count) * (width - count)))
    return max(count, int((strengths > noise * (np.sqrt(rows) + np.sqrt(width))).sum()))


@dataclass(frozen=True)
class Half:
    rows: Rows
    errors: Floats  # of those rows, from 0 to 1
    units: Rows  # rows with one number are not independent

    @property
    def weights(self) -> Floats:
        """Each unit counts once."""
        return 1 / np.bincount(self.units)[self.units]


def split(errors: Floats, units: Rows, seed: int) -> tuple[Half, Half]:
    """The builders and the held-out rows. A unit stays whole, and a row with no error is in neither."""
    known = np.flatnonzero(~np.isnan(errors))
    distinct, codes = np.unique(units[known], return_inverse=True)
    builds = (np.random.default_rng(seed).permutation(len(distinct)) % 2 == 0)[codes]
    one, other = known[builds], known[~builds]
    return Half(one, errors[one], units[one]), Half(other, errors[other], units[other])


def support(inside: Mask, builders: Half, among: Mask | None = None) -> Floats:
    """For each line of `inside`, the log likelihood ratio for its builders' having a higher error rate."""
    weights = builders.weights * (1 if among is None else among)
    wrong = weights * builders.errors
    sizes, hits = np.einsum("ij,j->i", inside, weights), np.einsum("ij,j->i", inside, wrong)
    return _support(sizes, hits, weights.sum(), wrong.sum()) / _dispersion(builders)


def best_cut(scores: Floats, builders: Half) -> float:
    """The score over which the builders' errors stand out most. At most half of them lie over it."""
    order = np.argsort(-scores, kind="stable")
    weights = builders.weights[order]
    sizes, hits = weights.cumsum(), (weights * builders.errors[order]).cumsum()
    last = int(_support(sizes, hits, sizes[-1], hits[-1])[: len(order) // 2].argmax())
    return float(scores[order[last : last + 2]].mean())


def _support(sizes: Floats, hits: Floats, size: float, hit: float) -> Floats:
    def fit(hits: Floats, sizes: Floats) -> Floats:
        rate = np.clip(hits / np.maximum(sizes, 1e-9), 1e-9, 1 - 1e-9)
        return np.asarray(hits * np.log(rate) + (sizes - hits) * np.log1p(-rate))

    gain = fit(hits, sizes) + fit(hit - hits, size - sizes) - fit(np.array(hit), np.array(size))
    is_large = np.minimum(sizes, size - sizes) >= FEWEST_UNITS - 1e-9
    return np.where(is_large & (hits * size > hit * sizes), gain, 0)


def _dispersion(half: Half) -> float:
    """Scores vary less than right and wrong do, so the same gap in them is better evidence."""
    sums, sizes = by_cluster(half.errors, half.units)
    means = sums / sizes
    return max(1e-9, float(means.var() / max(1e-12, means.mean() * (1 - means.mean()))))


class Outcome(NamedTuple):
    """How a slice did on the held-out rows."""

    error: float
    rest_error: float
    excess: Estimate
    p: float


def try_out(members: Mask, held: Half, seed: int) -> Outcome | None:
    inside = members[held.rows]
    if inside.all() or not inside.any():
        return None
    own, rest = (by_cluster(held.errors[side], held.units[side]) for side in (inside, ~inside))
    # Shuffling units is exact if their rows always agree, and shuffling rows if they are independent.
    p = _shuffled_p(own.sums / own.sizes, rest.sums / rest.sizes, seed)
    if len(own.sums) + len(rest.sums) < len(inside):
        p = max(p, _shuffled_p(held.errors[inside], held.errors[~inside], seed))
    if np.isin(held.errors, (0, 1)).all() or min(len(own.sums), len(rest.sums)) < FEWEST_UNITS:
        return Outcome(own.mean, rest.mean, unpaired_interval(own, rest), p)
    columns = (inside * held.errors, inside, ~inside * held.errors, ~inside)
    tallies = np.stack([by_cluster(column, held.units).sums for column in columns], axis=1)
    # The slice's own units are what is scarce, so they set how far the interval must be stretched.
    z = float(special.stdtrit(min(len(own.sums), len(rest.sums)) - 1, 0.975))
    return Outcome(own.mean, rest.mean, pooled_interval(tallies, _gap, seed, (-1, 1), z), p)


def _gap(totals: Floats) -> Floats:
    return ratio(totals[..., :2]) - ratio(totals[..., 2:])


def _shuffled_p(own: Floats, rest: Floats, seed: int) -> float:
    """The chance that as many values, taken at random from both, add up to as much as `own` do."""
    values, size = np.concatenate([own, rest]), len(own)
    if np.isin(values, (0, 1)).all():
        from scipy.stats import hypergeom

        return float(hypergeom.sf(own.sum() - 1, len(values), values.sum(), size))
    draw, as_high = np.random.default_rng(seed), 0
    for done in range(_AT_A_TIME, _SHUFFLES + 1, _AT_A_TIME):
        shuffled = draw.permuted(np.tile(values, (_AT_A_TIME, 1)), axis=1)
        as_high += int((shuffled[:, :size].sum(axis=1) >= own.sum() - 1e-9).sum())
        if as_high > _HOPELESS * done:
            break
    return (as_high + 1) / (done + 1)


class Proposal(NamedTuple):
    kind: str
    members: Mask  # over all rows
    # Over the builders: each one's place had its own error not been seen, so that no rule wins by memorising.
    unseen: Mask


def error_aware_clusters(space: Space, builders: Half, alpha: float, seed: int) -> Iterator[Proposal]:
    """HDBSCAN's clusters of builders, each redrawn as a region that takes in rows by embedding alone."""
    from sklearn.cluster import HDBSCAN

    draw = np.random.default_rng(seed)
    taken = some(np.arange(len(builders.rows)), _MOST_CLUSTERED, draw)
    rows = builders.rows[taken]
    distances = error_aware(space.points[rows], scaled_errors(builders.errors)[taken], slice(None), alpha)
    np.fill_diagonal(distances, 0)
    smallest = max(5, min(len(rows) // 50, 25))
    labels = HDBSCAN(smallest, min_samples=5, metric="precomputed", copy=False).fit_predict(distances)
    if labels.max() < 0:
        return
    clusters = (labels[:, None] == np.arange(labels.max() + 1)).astype(float)
    features = _features(space.points, draw)
    own = features[rows]
    solved = np.linalg.solve(own.T @ own + np.eye(own.shape[1]), own.T)
    shares = features @ (solved @ clusters)  # about how much of each row's neighbourhood is in each cluster
    cuts = (shares[rows] * clusters).sum(axis=0) / clusters.sum(axis=0) / 2
    leverage = np.einsum("ij,ji->i", own, solved)[:, None]
    unseen = shares[builders.rows]
    unseen[taken] = (unseen[taken] - leverage * clusters) / (1 - leverage)
    for members, guessed in zip((shares > cuts).T, (unseen > cuts).T, strict=True):
        yield Proposal("cluster", members, guessed)


def cells(space: Space, builders: Half, seed: int) -> Iterator[Proposal]:
    """The cells of k-means at many scales. HDBSCAN needs gaps, and real clusters often touch."""
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    sample = space.points[some(np.arange(len(space)), _MOST_PARTITIONED, np.random.default_rng(seed))]
    most = max(4, min(len(sample) // _FEWEST_IN_CELL, builders.weights.sum() // FEWEST_UNITS))
    tries = 2 if len(sample) <= _MOST_CLUSTERED else 1
    for count in _CELL_COUNTS:
        if count <= most:
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # few distinct rows
                means = KMeans(count, n_init=tries, max_iter=50, random_state=(seed + count) % 2**32).fit(
                    sample
                )
            labels = means.predict(space.points)
            for cell in range(count):
                yield Proposal("cluster", labels == cell, labels[builders.rows] == cell)


def _features(points: Floats, draw: np.random.Generator) -> Floats:
    """Each row's axes, and its nearness to some landmarks, which lets a region's edge bend."""
    landmarks = points[some(np.arange(len(points)), _LANDMARKS, draw)]
    distances = squared_distances(points, landmarks)
    reach = np.median(np.sort(distances[:1000], axis=1)[:, min(4, len(landmarks) - 1)]) or 1
    return np.column_stack([np.exp(-distances / (2 * reach)), points, np.ones(len(points))])


def weakest_regions(
    proposals: Sequence[Proposal], builders: Half, space: Space
) -> Iterator[tuple[str, Mask]]:
    """Regions that do not overlap, the best supported first, each with its kind."""
    members, unseen = np.array([p.members for p in proposals]), np.array([p.unseen for p in proposals])
    is_cluster = np.array([each.kind == "cluster" for each in proposals])
    leaks, sizes = _leaks(members, space), members.sum(axis=1)
    is_open, free = sizes > 0, np.ones(len(space), bool)

    def overlaps(region: Mask) -> Floats:
        shared = members[:, region].sum(axis=1)
        return np.asarray(shared / (sizes + region.sum() - shared))

    while True:
        supports = support(unseen, builders, free[builders.rows]) * is_open
        best = int(supports.argmax())
        if supports[best] < LEAST_SUPPORT:
            return
        drafts = np.flatnonzero(
            is_open & (overlaps(members[best]) >= _ALIKE) & (2 * supports >= supports[best])
        )
        # The best draft owes some of its lead to luck. So its near equals vote on where the edge runs, and
        # those that follow a gap between the rows count for more.
        merits = supports[drafts] - _LEAK_COST * leaks[drafts]
        votes = np.exp((merits - merits.max()) / 2)
        region = free & (votes @ members[drafts] >= votes.sum() / 2)
        is_open[drafts] = False
        if region.any():
            is_compact = is_cluster[drafts[votes.argmax()]] or (overlaps(region)[is_cluster] >= _SAME).any()
            yield "cluster" if is_compact else "direction", region
        free &= ~region
        is_open &= 3 * members[:, free].sum(axis=1) >= 2 * sizes


def _leaks(members: Mask, space: Space) -> Floats:
    """For each region, the share of its rows' nearest neighbours that lie outside it."""
    rows = some(np.arange(len(space)), _MOST_SAMPLED, np.random.default_rng(0))
    distances = squared_distances(space.points[rows], space.points[rows])
    np.fill_diagonal(distances, np.inf)
    nearest = distances.argpartition(_NEIGHBOURS, axis=1)[:, :_NEIGHBOURS]
    inside = members[:, rows]
    kept = (inside[:, nearest] & inside[:, :, None]).sum(axis=(1, 2))
    return np.asarray(1 - kept / np.maximum(1, _NEIGHBOURS * inside.sum(axis=1)))


def directions(space: Space, builders: Half, seed: int) -> Iterator[Proposal]:
    """The direction in which errors rise, and the same one turned towards a group that stands apart."""
    widest = max(1, min(space.axes.shape[1], len(builders.rows) // _ROWS_AN_AXIS))
    codes = np.unique(builders.units, return_inverse=True)[1]
    folds = (np.random.default_rng(seed).permutation(codes.max() + 1) % _FOLDS)[codes]
    for width in sorted({min(widest, space.points.shape[1]), widest}):
        white = space.axes[:, :width] / np.maximum(space.axes[:, :width].std(axis=0), 1e-12)
        scores = _rise(white, builders)
        unseen, unseen_settled = np.zeros(len(folds)), np.zeros(len(folds), bool)
        for fold in range(_FOLDS):
            own = folds == fold
            others = Half(builders.rows[~own], builders.errors[~own], builders.units[~own])
            guessed = _rise(white, others)
            unseen[own] = guessed[builders.rows[own]]
            unseen_settled[own] = _settle(white, guessed)[builders.rows[own]]
        cut = best_cut(unseen, builders)
        yield Proposal("direction", scores > cut, unseen > cut)
        yield Proposal("direction", _settle(white, scores), unseen_settled)


def _rise(white: Floats, builders: Half) -> Floats:
    """Each row's place along the direction of rising error, in standard deviations."""
    weights = builders.weights
    slope = (weights * (builders.errors - np.average(builders.errors, weights=weights))) @ white[
        builders.rows
    ]
    return np.asarray(white @ (slope / (np.linalg.norm(slope) or 1)))


def _settle(white: Floats, scores: Floats) -> Mask:
    """Two normal groups with one covariance, fitted to all rows from this start.

    Half of the errors place a direction only roughly; a shared attribute shows in the embeddings too.
    """
    belongs = (scores > np.quantile(scores, 0.9)).astype(float)
    for _ in range(_ROUNDS):
        share = belongs.mean()
        if not 1e-3 < share < 0.6:
            return np.zeros(len(white), bool)
        gap = belongs @ white / (len(white) * share * (1 - share))  # between the groups' means
        length = gap @ gap
        within = max(1e-3, 1 - share * (1 - share) * length)
        odds = (white @ gap - (0.5 - share) * length) / within + np.log(share / (1 - share))
        belongs = 0.5 + np.tanh(odds / 2) / 2
    return belongs > 0.5
