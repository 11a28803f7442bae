"""What an upload does to an image. A person would hardly notice, so no answer should change."""

import numpy as np
from numpy.random import Generator
from PIL import Image

from scotoma.transforms.corruptions.digital import jpeg_compression
from scotoma.transforms.corruptions.pixels import Pixels


def slight_resize(pixels: Pixels, rng: Generator, scale: float) -> Pixels:
    image = Image.fromarray(pixels)
    small = image.resize([max(1, int(side * scale)) for side in image.size], Image.Resampling.BICUBIC)
    return np.asarray(small.resize(image.size, Image.Resampling.BICUBIC))


def reencode(pixels: Pixels, rng: Generator, quality: int) -> Pixels:
    return jpeg_compression(pixels, rng, quality)
