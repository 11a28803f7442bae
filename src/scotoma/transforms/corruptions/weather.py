"""What the air and the light do."""

import math

import cv2
import numpy as np
from numpy.random import Generator

from scotoma.transforms.corruptions import draws
from scotoma.transforms.corruptions.ice import view
from scotoma.transforms.corruptions.pixels import (
    Levels,
    Pixels,
    from_hsv,
    in_colour,
    resize,
    smooth,
    streak,
    to_hsv,
    to_pixels,
)

# Finer detail than this would move a pixel by under one grey level.
_FINEST_FOG = 512
_WATER, _MUD = (175, 238, 238), (63, 42, 20)
_RELIEF = np.array([[-2, -1, 0], [-1, 1, 1], [0, 1, 2]], np.float32)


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


def frost(pixels: Pixels, rng: Generator, photo: float, ice: float) -> Pixels:
    return to_pixels(cv2.addWeighted(pixels.astype(np.float32), photo, view(rng, *pixels.shape[:2]), ice, 0))


def brightness(pixels: Pixels, rng: Generator, added: float) -> Pixels:
    hsv = to_hsv(pixels)
    hsv[..., 2] = np.minimum(hsv[..., 2] + 255 * added, 255)
    return from_hsv(hsv)


def spatter(
    pixels: Pixels, rng: Generator, mean: float, std: float, sigma: float, cut_off: float, water: float
) -> Pixels:
    """Drops of water with that opacity, or of mud where it is 0."""
    depth = smooth(draws.normal(rng, mean, std, *pixels.shape[:2]), sigma)
    wet = depth >= cut_off
    if water:
        glint = _glint(to_pixels(depth * wet * np.float32(255))) * np.float32(water)
        return to_pixels(pixels + cv2.merge([glint * channel for channel in _WATER]))
    cover = smooth(wet.astype(np.float32), 1.5)
    cover *= cover >= 0.8
    return to_pixels(pixels * in_colour(1 - cover) + cv2.merge([cover * channel for channel in _MUD]))


def _glint(depth: Pixels) -> Levels:
    """Light on the drops, from 0 to 1, by the distance from their edges."""
    distance = np.minimum(cv2.distanceTransform(255 - cv2.Canny(depth, 50, 150), cv2.DIST_L2, 5), 20)
    dome = cv2.equalizeHist(cv2.blur(distance, (3, 3)).astype(np.uint8))
    light = cv2.blur(cv2.filter2D(dome, cv2.CV_8U, _RELIEF), (3, 3)).astype(np.float32) * depth
    return light / max(light.max(), 1)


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
