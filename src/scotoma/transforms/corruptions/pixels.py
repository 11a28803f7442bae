"""Arrays of pixels, and the steps that several corruptions share."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]  # height, width, RGB
Levels = NDArray[np.float32]  # an image's are on the scale of 0 to 255
Ranks = NDArray[np.uint16]


def to_pixels(levels: Levels) -> Pixels:
    """Round and clip. `levels` is overwritten."""
    return cv2.convertScaleAbs(np.maximum(levels, 0, out=levels))


def in_colour(grey: Levels) -> Levels:
    return cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)


def to_hsv(pixels: Pixels) -> Levels:
    """Hue in degrees, saturation from 0 to 1, and value from 0 to 255."""
    return cv2.cvtColor(pixels.astype(np.float32), cv2.COLOR_RGB2HSV)


def from_hsv(hsv: Levels) -> Pixels:
    return to_pixels(cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB))


def smooth(levels: Levels, sigma: float) -> Levels:
    taps = 2 * round(4 * sigma) + 1
    return cv2.GaussianBlur(levels, (taps, taps), sigma, borderType=cv2.BORDER_REPLICATE)


def resize(field: Levels, height: int, width: int) -> Levels:
    return cv2.resize(field, (width, height), interpolation=cv2.INTER_LINEAR)


def streak(levels: Levels, radius: int, sigma: float, degrees: float) -> Levels:
    """Smear to one side, with weights that fall as half a Gaussian."""
    reach = 2 * radius
    weights = [math.exp(-(step**2) / (2 * sigma**2)) for step in range(reach + 1)]
    down, across = math.sin(math.radians(degrees)), math.cos(math.radians(degrees))
    padded = cv2.copyMakeBorder(levels, reach, reach, reach, reach, cv2.BORDER_REPLICATE)
    height, width = levels.shape[:2]
    total = np.zeros_like(levels)
    for step, weight in enumerate(weights):
        top, left = reach + math.ceil(step * down - 0.5), reach + math.ceil(step * across - 0.5)
        cv2.scaleAdd(padded[top : top + height, left : left + width], weight / sum(weights), total, total)
    return total
