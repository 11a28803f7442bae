"""What the air and the light do."""

import math

import cv2
import numpy as np
from numpy.random import Generator

from scotoma.corruptions import draws
from scotoma.corruptions.pixels import Levels, Pixels, in_colour, resize, streak, to_pixels

# Finer detail than this would move a pixel by under one grey level.
_FINEST_FOG = 512


def snow(
    pixels: Pixels,
    rng: Generator,
    mean: float,
    zoom: float,
    cut_off: float,
    radius: int,
    sigma: float,
    photo: float,
) -> Pixels:
    height, width = pixels.shape[:2]
    # One cell more than fits, so that flakes do not all fall at the same place within a pixel.
    field = draws.normal(rng, mean, 0.3, math.ceil(height / zoom) + 1, math.ceil(width / zoom) + 1)
    field = resize(field, height, width)
    flakes = np.minimum(field, 1) * (field >= cut_off) * np.float32(255)
    flakes = streak(flakes, radius, sigma, draws.between(rng, -135, -45))

    levels = pixels.astype(np.float32)
    glare = in_colour(cv2.cvtColor(levels, cv2.COLOR_RGB2GRAY) * np.float32(1.5) + np.float32(127.5))
    levels = cv2.addWeighted(levels, photo, np.maximum(levels, glare, out=glare), 1 - photo, 0)
    levels += in_colour(flakes + flakes[::-1, ::-1])
    return to_pixels(levels)


def fog(pixels: Pixels, rng: Generator, strength: float, decay: float) -> Pixels:
    height, width = pixels.shape[:2]
    side = max(2, 1 << (max(height, width) - 1).bit_length())
    cells = min(side, _FINEST_FOG)
    corner = _plasma(rng, cells, decay)[: math.ceil(height * cells / side), : math.ceil(width * cells / side)]
    levels = in_colour(resize(corner, height, width) * np.float32(255 * strength))
    levels += pixels
    peak = int(pixels.max()) / 255
    levels *= np.float32(peak / (peak + strength))
    return to_pixels(levels)


def _plasma(rng: Generator, side: int, decay: float) -> Levels:
    """A diamond-square fractal on a torus, from 0 to 1."""
    corners = np.zeros((1, 1), np.float32)
    amplitude = 1.0
    while (count := len(corners)) < side:
        jitter = draws.uniform(rng, -amplitude, amplitude, 3, count, count)
        across = corners + np.roll(corners, -1, axis=1)
        down = corners + np.roll(corners, -1, axis=0)
        centres = (across + np.roll(across, -1, axis=0)) / 4 + jitter[0]
        finer = np.empty((2 * count, 2 * count), np.float32)
        finer[::2, ::2] = corners
        finer[1::2, 1::2] = centres
        finer[::2, 1::2] = (across + centres + np.roll(centres, 1, axis=0)) / 4 + jitter[1]
        finer[1::2, ::2] = (down + centres + np.roll(centres, 1, axis=1)) / 4 + jitter[2]
        corners = finer
        amplitude /= decay**2
    return (corners - corners.min()) / np.ptp(corners)
