"""Draws window frost: ferns of ice, each filling the space nearest its stem, on a haze of grains."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from scotoma.transforms.corruptions import draws
from scotoma.transforms.corruptions.pixels import Levels, resize, smooth

SIDE = 1024  # of the pane, whose opposite edges join
_FERNS_A_SIDE = 11
# The mean level, near 115, is that of one of the darker of ImageNet-C's photographs.
_THIN, _THICK = (22, 42, 60), (228, 240, 252)


@dataclass(frozen=True)
class Arcs:
    """Curves that turn evenly, one for each place in the arrays."""

    x: Levels
    y: Levels
    heading: Levels
    turn: Levels  # radians over the whole length
    length: Levels
    fern: NDArray[np.intp]

    def walk(self, spacing: float) -> tuple["Arcs", Levels]:
        """Evenly spaced points, as arcs that start there, and how far along each is, from 0 to 1."""
        counts = (self.length / spacing).astype(int)
        x, y, heading, turn, length, fern = (np.repeat(each, counts) for each in vars(self).values())
        steps = np.arange(1, counts.sum() + 1) - np.repeat(counts.cumsum() - counts, counts)
        distance = steps.astype(np.float32) * np.float32(spacing)
        along = distance / length
        chord = heading + turn * along / 2
        x, y = x + distance * np.cos(chord), y + distance * np.sin(chord)
        return Arcs(x, y, heading + turn * along, turn, length, fern), along

    def branches(self, rng: Generator, spacing: float, share: float) -> "Arcs":
        """Shoots on both sides, which shorten towards the tip and bend the way that their stem grows."""
        points, along = self.walk(spacing)
        x, y, heading, _, length, fern = (np.tile(each, 2) for each in vars(points).values())
        side = np.repeat(np.array([1, -1], np.float32), len(along))
        taper = np.tile(np.sqrt(along) * (1.08 - along) * 2.4, 2)
        slip = draws.uniform(rng, -spacing / 2, spacing / 2, len(x))
        return Arcs(
            x + slip * np.cos(heading),
            y + slip * np.sin(heading),
            heading + side * draws.normal(rng, 0.85, 0.07, len(x)),
            -side * draws.normal(rng, 0.3, 0.12, len(x)),
            length * share * taper * draws.uniform(rng, 0.35, 1, len(x)),
            fern,
        )

    def cells(self) -> NDArray[np.intp]:
        return (np.floor(self.y).astype(int) % SIDE) * SIDE + np.floor(self.x).astype(int) % SIDE


def view(rng: Generator, height: int, width: int) -> Levels:
    """A random part of the pane in colour, enlarged if the image is larger than the pane."""
    scale = min(1, SIDE / max(height, width))
    top, left, quarters, mirrored = (int(each) for each in draws.ranks(rng, 4))
    pane = np.rot90(_pane().T if mirrored % 2 else _pane(), quarters)
    rows = np.arange(top, top + max(1, round(height * scale))) % SIDE
    columns = np.arange(left, left + max(1, round(width * scale))) % SIDE
    thickness = resize(pane[np.ix_(rows, columns)], height, width)
    return cv2.merge([thin + thickness * (thick - thin) for thin, thick in zip(_THIN, _THICK, strict=True)])


@cache
def _pane() -> Levels:
    """How thick the ice is, from 0 to 1."""
    rng = Generator(np.random.PCG64(0))
    stems = _scatter(rng, _FERNS_A_SIDE, shortest=70, longest=300)
    branches = stems.branches(rng, spacing=8, share=0.5)
    twigs = branches.branches(rng, spacing=3.5, share=0.2)
    owners = _territories(rng, stems.walk(1)[0])
    glint = draws.uniform(rng, 0.55, 1.25, len(stems.x))  # each crystal catches the light in its own way
    crystals = np.zeros((SIDE, SIDE), np.float32)
    for arcs, weight, sigma in ((stems, 2.6, 1.1), (branches, 1.15, 0.7), (twigs, 0.6, 0.55)):
        points, along = arcs.walk(0.7)
        cells = points.cells()
        strength = (owners[cells] == points.fern) * glint[points.fern] * (1.1 - 0.6 * along)
        crystals += _spread(_marks(cells, strength * weight), sigma)
    needles, along = _scatter(rng, 70, shortest=3, longest=22).walk(0.7)
    crystals += _spread(_marks(needles.cells(), 0.7 * (1 - along)), 0.6)
    grains = _spread(draws.normal(rng, 0, 1, SIDE, SIDE), 0.7)
    haze = np.clip(1 + _clouds(rng, 8) * 0.9 + _clouds(rng, 32) * 0.35, 0.3, None)
    ice = (crystals * 0.6 + _spread(crystals, 4) * 0.2) * (0.55 + 0.45 * haze) + 0.17 * haze
    return 1 - np.exp(-np.maximum(ice * (1 + 0.42 * grains), 0))


def _scatter(rng: Generator, a_side: int, shortest: float, longest: float) -> Arcs:
    """Arcs with one middle in each square of a grid, so that even a small view of the pane holds some."""
    count = a_side**2
    squares = np.indices((a_side, a_side), np.float32).reshape(2, count)
    x, y = (squares + draws.uniform(rng, 0, 1, 2, count)) * (SIDE / a_side)
    heading, length = draws.uniform(rng, 0, 2 * np.pi, count), draws.uniform(rng, shortest, longest, count)
    x, y = x - np.cos(heading) * length / 2, y - np.sin(heading) * length / 2
    return Arcs(x, y, heading, draws.normal(rng, 0, 0.9, count), length, np.arange(count))


def _marks(cells: NDArray[np.intp], weights: Levels) -> Levels:
    return np.bincount(cells, weights, SIDE * SIDE).astype(np.float32).reshape(SIDE, SIDE)


def _territories(rng: Generator, stems: Arcs) -> NDArray[np.intp]:
    """For each cell, the fern whose stem is nearest. Ice does not grow through other ice."""
    ferns = np.full(SIDE * SIDE, -1)
    ferns[stems.cells()] = stems.fern
    margin = SIDE // 8
    ferns = np.pad(ferns.reshape(SIDE, SIDE), margin, mode="wrap")
    _, nearest = cv2.distanceTransformWithLabels(
        (ferns < 0).astype(np.uint8), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )
    # Each cell looks a little to one side, so that ferns thin out where they meet and leave no cut edge.
    rows, columns = np.indices((SIDE, SIDE)) + margin + draws.normal(rng, 0, 7, 2, SIDE, SIDE).astype(int)
    return ferns[ferns >= 0][nearest[rows, columns].ravel() - 1]


def _spread(field: Levels, sigma: float) -> Levels:
    margin = int(4 * sigma) + 1
    return smooth(np.pad(field, margin, mode="wrap"), sigma)[margin:-margin, margin:-margin]


def _clouds(rng: Generator, cells: int) -> Levels:
    size = SIDE // cells
    coarse = np.pad(draws.normal(rng, 0, 0.5, cells, cells), 2, mode="wrap")
    fine = cv2.resize(coarse, None, fx=size, fy=size, interpolation=cv2.INTER_CUBIC)
    return fine[2 * size : -2 * size, 2 * size : -2 * size]
