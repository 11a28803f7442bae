"""What a careless frame does to an image."""

import numpy as np
from numpy.random import Generator
from PIL import Image

from scotoma.transforms.corruptions import draws
from scotoma.transforms.corruptions.pixels import Pixels


def slight_crop(pixels: Pixels, rng: Generator, share: float) -> Pixels:
    """That share of the width and of the height is cut off, unevenly, and the rest fills the frame."""
    image = Image.fromarray(pixels)
    left, top = (side * share * draws.between(rng, 0.2, 0.8) for side in image.size)
    box = (left, top, left + image.width * (1 - share), top + image.height * (1 - share))
    return np.asarray(image.resize(image.size, Image.Resampling.BICUBIC, box))
