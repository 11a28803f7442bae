"""Sensor and transmission noise."""

from functools import cache

import numpy as np
from numpy.random import Generator

from scotoma.transforms.corruptions import draws
from scotoma.transforms.corruptions.pixels import Pixels, to_pixels

_SHOT_BITS = 12  # of chance for each value: the table of outcomes then fits a processor's cache


def gaussian_noise(pixels: Pixels, rng: Generator, std: float) -> Pixels:
    levels = draws.normal(rng, 0, 255 * std, *pixels.shape)
    levels += pixels
    return to_pixels(levels)


def speckle_noise(pixels: Pixels, rng: Generator, std: float) -> Pixels:
    levels = draws.normal(rng, 1, std, *pixels.shape)
    levels *= pixels
    return to_pixels(levels)


def impulse_noise(pixels: Pixels, rng: Generator, share: float) -> Pixels:
    ranks = draws.ranks(rng, *pixels.shape)
    each_end = round(draws.RANKS * share / 2)
    return (pixels * (ranks >= each_end)) | (np.uint8(255) * (ranks >= draws.RANKS - each_end))


def shot_noise(pixels: Pixels, rng: Generator, photons: int) -> Pixels:
    place = pixels.astype(np.int32) << _SHOT_BITS
    place |= draws.ranks(rng, *pixels.shape) >> (16 - _SHOT_BITS)
    return _shot_outcomes(photons)[place]


@cache
def _shot_outcomes(photons: int) -> Pixels:
    """For each level in turn, what the Poisson quantiles of its photon count look like."""
    expected = np.arange(256)[:, None] * (photons / 255)
    counts = np.arange(photons + 1)
    chances = np.cumprod(np.where(counts == 0, np.exp(-expected), expected / np.maximum(counts, 1)), axis=1)
    ends = np.rint(chances.cumsum(axis=1) * 2**_SHOT_BITS).astype(int)
    ends[:, -1] = 2**_SHOT_BITS  # any more photons are white too
    shades = np.rint(counts * (255 / photons)).astype(np.uint8)
    return np.repeat(np.tile(shades, 256), np.diff(ends, axis=1, prepend=0).ravel())
