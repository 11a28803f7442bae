"""What a lens, a pane or a moving camera does."""

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from scotoma.transforms.corruptions import draws
from scotoma.transforms.corruptions.pixels import Pixels, smooth, streak, to_pixels


def gaussian_blur(pixels: Pixels, rng: Generator, sigma: float) -> Pixels:
    return to_pixels(smooth(pixels.astype(np.float32), sigma))


def defocus_blur(pixels: Pixels, rng: Generator, radius: int, softness: float) -> Pixels:
    steps = np.arange(-max(radius, 8), max(radius, 8) + 1)
    disk = (steps[:, None] ** 2 + steps**2 <= radius**2).astype(np.float32)
    # As in ImageNet-C, a disk that touches the kernel's edge is mirrored there, and so brightens by 1%.
    disk = cv2.GaussianBlur(disk / disk.sum(), (3, 3) if radius <= 8 else (5, 5), softness)
    return to_pixels(cv2.filter2D(pixels, cv2.CV_32F, disk))


def motion_blur(pixels: Pixels, rng: Generator, radius: int, sigma: float) -> Pixels:
    return to_pixels(streak(pixels.astype(np.float32), radius, sigma, draws.between(rng, -45, 45)))


def zoom_blur(pixels: Pixels, rng: Generator, step: float, steps: int) -> Pixels:
    height, width = pixels.shape[:2]
    total = pixels.astype(np.float32) * 2  # the image, and its zoom by 1
    for zoom in (1 + step * count for count in range(1, steps + 1)):
        top, left = (round(side * (1 - 1 / zoom) / 2) for side in (height, width))
        centre = pixels[top : height - top, left : width - left]
        cv2.accumulate(cv2.resize(centre, (width, height), interpolation=cv2.INTER_LINEAR_EXACT), total)
    total /= steps + 2
    return to_pixels(total)


def glass_blur(pixels: Pixels, rng: Generator, sigma: float, reach: int, passes: int) -> Pixels:
    height, width = pixels.shape[:2]
    origins = _sweep(rng, height, width, reach)
    for _ in range(passes - 1):
        origins = origins.take(_sweep(rng, height, width, reach))
    scattered = gaussian_blur(pixels, rng, sigma).reshape(-1, 3).take(origins, axis=0)
    return gaussian_blur(scattered.reshape(pixels.shape), rng, sigma)


def _sweep(rng: Generator, height: int, width: int, reach: int) -> NDArray[np.int32]:
    """Where each pixel comes from, when all in turn from the last to the first copy a random neighbour."""
    steps = np.arange(-reach, reach, dtype=np.int32)
    offsets = (steps[:, None] * width + steps).ravel()
    moves = np.zeros((height, width), np.int32)
    inner = moves[reach + 1 : height - reach + 1, reach + 1 : width - reach + 1]
    inner[:] = offsets.take(draws.ranks(rng, *inner.shape) % len(offsets))

    first = np.arange(moves.size, dtype=np.int32) + moves.ravel()
    origins = first.copy()
    # A later neighbour has had its turn already, so follow its move too. Few chains are long.
    copies_later = moves.ravel() > 0
    open_chains = np.flatnonzero(copies_later)
    while open_chains.size:
        neighbours = origins.take(open_chains)
        origins[open_chains] = first.take(neighbours)
        open_chains = open_chains[copies_later.take(neighbours)]
    return origins
