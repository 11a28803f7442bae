"""What printing, scanning and photographing do to a page. Sizes are shares of the image's own."""

import math

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image

from scotoma.transforms.corruptions import draws
from scotoma.transforms.corruptions.pixels import Levels, Pixels, in_colour, resize, smooth, to_pixels

_LONGEST_WARP = 32_000  # OpenCV warps no side over 32,767
_CELLS = 96  # a shadow is soft, so it is drawn this coarsely


def skew(pixels: Pixels, rng: Generator, degrees: float, tilt: float) -> Pixels:
    """Turned to one side and seen a little askew. It shrinks to fit, so that no corner is lost."""
    height, width = pixels.shape[:2]
    if max(height, width) > _LONGEST_WARP:
        smaller = cv2.resize(pixels, (min(width, _LONGEST_WARP), min(height, _LONGEST_WARP)))
        return cv2.resize(skew(smaller, rng, degrees, tilt), (width, height))
    angle = math.copysign(math.radians(degrees), draws.between(rng, -1, 1))
    turn = np.array([[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]])
    half = np.array([width, height]) / 2
    corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * half
    moved = (corners * (1 - draws.uniform(rng, 0, tilt, 4, 2))) @ turn
    moved /= (np.abs(moved) / half).max()
    warp = cv2.getPerspectiveTransform(*((each + half - 0.5).astype(np.float32) for each in (corners, moved)))
    edge = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    ground = np.median(edge, axis=0).tolist()
    return cv2.warpPerspective(pixels, warp, (width, height), flags=cv2.INTER_CUBIC, borderValue=ground)


def shadow(pixels: Pixels, rng: Generator, depth: float, share: float, softness: float) -> Pixels:
    """A hand or a phone keeps the light off that share of the page, from one side."""
    angle = draws.between(rng, 0, 2 * math.pi)
    steps = np.linspace(0, 1, _CELLS, dtype=np.float32)
    reach = steps[:, None] * np.float32(math.sin(angle)) + steps * np.float32(math.cos(angle))
    reach += _blotches(rng, 4, _CELLS, _CELLS) * np.float32(0.3)
    cover = smooth((reach <= np.quantile(reach, share)).astype(np.float32), softness * _CELLS)
    light = resize(1 - cover * np.float32(depth), *pixels.shape[:2])
    return to_pixels(in_colour(light) * pixels)


def low_resolution(pixels: Pixels, rng: Generator, scale: float) -> Pixels:
    """Scanned with fewer dots, and enlarged smoothly as a viewer does."""
    image = Image.fromarray(pixels)
    small = image.resize([max(1, round(side * scale)) for side in image.size], Image.Resampling.BOX)
    return np.asarray(small.resize(image.size, Image.Resampling.BICUBIC))


def faded_print(pixels: Pixels, rng: Generator, ink: float, unevenness: float) -> Pixels:
    """That share of the ink is left, and less in blotches and in the streaks of a worn print head."""
    height, width = pixels.shape[:2]
    paper = np.quantile(pixels[:: max(1, height // 64), :: max(1, width // 64)], 0.9, axis=(0, 1))
    streaks = resize(draws.uniform(rng, 0, 1, 1, 160), 1, width) ** 3
    wear = resize(_blotches(rng, 6, _CELLS, _CELLS), height, width) * np.float32(0.7) + streaks / 2
    wear += draws.uniform(rng, -0.2, 0.2, height, width)
    lost = 1 - np.clip(1 - wear * np.float32(unevenness), 0, 1) * np.float32(ink)
    printed = cv2.subtract(np.full_like(pixels, paper), pixels)  # 0 where lighter than the paper
    return to_pixels(in_colour(lost) * printed + pixels)


def _blotches(rng: Generator, count: int, height: int, width: int) -> Levels:
    """A smooth field from about 0 to 1, with some `count` hills and hollows a side."""
    field = draws.uniform(rng, 0, 1, count, count)
    return cv2.resize(field, (width, height), interpolation=cv2.INTER_CUBIC)
