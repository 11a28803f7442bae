"""What processing and storing an image does."""

import io
import math
from collections.abc import Iterator
from itertools import product

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image

from scotoma.transforms.corruptions import draws
from scotoma.transforms.corruptions.pixels import Levels, Pixels, from_hsv, to_hsv, to_pixels

# OpenCV warps no side over 32,767, and JPEG holds none over 65,500. This is a whole number of JPEG's blocks.
_TILE = 16_384


def contrast(pixels: Pixels, rng: Generator, factor: float) -> Pixels:
    means = np.array(cv2.mean(pixels)[:3])
    table = np.rint((np.arange(256)[:, None, None] - means) * factor + means).astype(np.uint8)
    return cv2.LUT(pixels, table)


def saturate(pixels: Pixels, rng: Generator, factor: float, offset: float) -> Pixels:
    hsv = to_hsv(pixels)
    hsv[..., 1] = np.minimum(hsv[..., 1] * factor + offset, 1)
    return from_hsv(hsv)


def pixelate(pixels: Pixels, rng: Generator, scale: float) -> Pixels:
    image = Image.fromarray(pixels)
    small = image.resize([max(1, int(side * scale)) for side in image.size], Image.Resampling.BOX)
    return np.asarray(small.resize(image.size, Image.Resampling.NEAREST))


def jpeg_compression(pixels: Pixels, rng: Generator, quality: int) -> Pixels:
    result = np.empty_like(pixels)
    for tile in _tiles(pixels):
        buffer = io.BytesIO()
        Image.fromarray(pixels[tile]).save(buffer, "JPEG", quality=quality)
        result[tile] = np.asarray(Image.open(buffer))
    return result


def elastic_transform(pixels: Pixels, rng: Generator, gain: float) -> Pixels:
    height, width = pixels.shape[:2]
    down, across = (_ripples(rng, height, width, gain) for _ in range(2))
    margin = math.ceil(max(np.abs(down).max(), np.abs(across).max())) + 1
    result = np.empty_like(pixels)
    for rows, columns in _tiles(pixels):
        top, left = max(0, rows.start - margin), max(0, columns.start - margin)
        window = pixels[top : rows.stop + margin, left : columns.stop + margin].astype(np.float32)
        x = across[rows, columns] + np.arange(columns.start - left, columns.stop - left, dtype=np.float32)
        y = down[rows, columns] + np.arange(rows.start - top, rows.stop - top, dtype=np.float32)[:, None]
        warped = cv2.remap(window, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
        result[rows, columns] = to_pixels(warped)
    return result


def _ripples(rng: Generator, height: int, width: int, gain: float) -> Levels:
    most = 0.005 * height * gain
    sigmas = (0.01 * width, 0.01 * height)
    taps = [2 * round(3 * sigma) + 1 for sigma in sigmas]
    field = draws.uniform(rng, -most, most, height, width)
    return cv2.GaussianBlur(field, taps, sigmaX=sigmas[0], sigmaY=sigmas[1], borderType=cv2.BORDER_REFLECT)


def _tiles(pixels: Pixels) -> Iterator[tuple[slice, slice]]:
    rows, columns = (
        [slice(start, min(start + _TILE, side)) for start in range(0, side, _TILE)]
        for side in pixels.shape[:2]
    )
    return product(rows, columns)
