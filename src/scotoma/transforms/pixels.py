"""Transforms that leave everything in its place."""

import io
import math
from dataclasses import dataclass

import numpy as np
from PIL import Image

from scotoma.transforms.base import Transform


@dataclass(frozen=True)
class Hide(Transform):
    """Paints a region, given in shares of the width and height, in the image's usual colour.

    With `outside`, it paints all the rest.
    """

    name = "hide"
    left: float
    top: float
    right: float
    bottom: float
    outside: bool = False

    def apply(self, image: Image.Image) -> Image.Image:
        pixels, (width, height) = np.array(image), image.size
        colour = np.median(pixels[:: height // 64 + 1, :: width // 64 + 1], axis=(0, 1))
        rows = slice(math.floor(self.top * height), math.ceil(self.bottom * height))
        hidden = np.full((height, width), self.outside)
        hidden[rows, math.floor(self.left * width) : math.ceil(self.right * width)] = not self.outside
        pixels[hidden] = colour
        return Image.fromarray(pixels)


@dataclass(frozen=True)
class Expose(Transform):
    """Stretches the contrast, less `cutoff` percent at each end, and takes the mean brightness to `level`."""

    name = "expose"
    level: float = 0.5
    cutoff: float = 0.0

    def apply(self, image: Image.Image) -> Image.Image:
        pixels = np.asarray(image)
        sample = pixels[:: image.height // 256 + 1, :: image.width // 256 + 1]
        low, high = (
            np.percentile(sample, [self.cutoff, 100 - self.cutoff])
            if self.cutoff
            else (pixels.min(), pixels.max())
        )
        levels = np.arange(256) / 255
        if high - low >= 4:
            levels = np.clip((np.arange(256.0) - low) / (float(high) - low), 0, 1)
        mean = float(np.clip(levels[sample].mean(), 0.02, 0.98))
        gamma = float(np.clip(math.log(self.level) / math.log(mean), 0.35, 2.5))
        return Image.fromarray(np.rint(255 * levels**gamma).astype(np.uint8)[pixels])


@dataclass(frozen=True)
class Brighten(Transform):
    """Multiplies every level. A gain under 1 darkens."""

    name = "brighten"
    gain: float

    def apply(self, image: Image.Image) -> Image.Image:
        return image.point(lambda level: min(255, round(level * self.gain)))


@dataclass(frozen=True)
class Dither(Transform):
    """Moves a share of the pixels by one level. Nobody can see it, so it shows how easily an answer moves."""

    name = "dither"
    seed: int
    share: float = 0.01

    def apply(self, image: Image.Image) -> Image.Image:
        pixels = np.array(image)
        count = math.ceil(self.share * image.width * image.height)
        places = np.random.default_rng(self.seed).integers(1, max(2, image.width * image.height), count)
        pixels.reshape(-1, 3)[places % (image.width * image.height)] ^= 1
        return Image.fromarray(pixels)


@dataclass(frozen=True)
class SwapChannels(Transform):
    """RGB read as BGR."""

    name = "swap_channels"

    def apply(self, image: Image.Image) -> Image.Image:
        return Image.merge("RGB", image.split()[::-1])


@dataclass(frozen=True)
class Compress(Transform):
    name = "compress"
    quality: int

    def apply(self, image: Image.Image) -> Image.Image:
        buffer = io.BytesIO()
        image.save(buffer, "JPEG", quality=self.quality)
        return Image.open(buffer).convert("RGB")
