"""Sensor and transmission noise."""

from numpy.random import Generator

from scotoma.corruptions import draws
from scotoma.corruptions.pixels import Pixels, to_pixels


def gaussian_noise(pixels: Pixels, rng: Generator, std: float) -> Pixels:
    levels = draws.normal(rng, 0, 255 * std, *pixels.shape)
    levels += pixels
    return to_pixels(levels)
