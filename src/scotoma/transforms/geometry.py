"""Transforms that move what an image shows. Places are shares of its width and height."""

from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageOps

from scotoma.core.boxes import Frame
from scotoma.core.pictures import Size
from scotoma.transforms.base import Transform


@dataclass(frozen=True)
class Mirror(Transform):
    name = "mirror"

    def apply(self, image: Image.Image) -> Image.Image:
        return ImageOps.mirror(image)

    def frame(self, size: Size) -> Frame:
        return Frame(x_scale=-1, x_shift=size[0])


@dataclass(frozen=True)
class Resize(Transform):
    name = "resize"
    factor: float

    def apply(self, image: Image.Image) -> Image.Image:
        return image.resize(self.size_of(image.size), Image.Resampling.LANCZOS)

    def size_of(self, size: Size) -> Size:
        return max(1, round(size[0] * self.factor)), max(1, round(size[1] * self.factor))

    def frame(self, size: Size) -> Frame:
        width, height = self.size_of(size)
        return Frame(width / size[0], height / size[1])


@dataclass(frozen=True)
class Pad(Transform):
    """Margins in the usual colour of the image's edge, which add nothing to look at."""

    name = "pad"
    left: float
    top: float
    right: float
    bottom: float

    def apply(self, image: Image.Image) -> Image.Image:
        pixels = np.asarray(image)
        edge = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
        colour = tuple(np.median(edge, axis=0).astype(int).tolist())
        return ImageOps.expand(image, self._margins(image.size), colour)

    def size_of(self, size: Size) -> Size:
        left, top, right, bottom = self._margins(size)
        return left + size[0] + right, top + size[1] + bottom

    def frame(self, size: Size) -> Frame:
        return Frame(1, 1, *self._margins(size)[:2])

    def _margins(self, size: Size) -> tuple[int, int, int, int]:
        return _in_pixels(size, self.left, self.top, self.right, self.bottom)


@dataclass(frozen=True)
class Crop(Transform):
    """With `enlarge`, the region grows until it fills the image's width or height."""

    name = "crop"
    left: float
    top: float
    right: float
    bottom: float
    enlarge: bool = False

    def apply(self, image: Image.Image) -> Image.Image:
        part = image.crop(self._region(image.size))
        return part.resize(self.size_of(image.size), Image.Resampling.BICUBIC) if self.enlarge else part

    def size_of(self, size: Size) -> Size:
        left, top, right, bottom = self._region(size)
        width, height = right - left, bottom - top
        factor = min(size[0] / width, size[1] / height) if self.enlarge else 1
        return round(width * factor), round(height * factor)

    def frame(self, size: Size) -> Frame:
        return Frame.between(self._region(size), (0, 0, *self.size_of(size)))

    def _region(self, size: Size) -> tuple[int, int, int, int]:
        left, top, right, bottom = _in_pixels(size, self.left, self.top, self.right, self.bottom)
        left, top = min(left, size[0] - 1), min(top, size[1] - 1)
        return left, top, max(right, left + 1), max(bottom, top + 1)


@dataclass(frozen=True)
class Rotate(Transform):
    """By quarter turns, anticlockwise. No frame can follow it, so it is not for items with a box."""

    name = "rotate"
    degrees: int

    def apply(self, image: Image.Image) -> Image.Image:
        return image.rotate(self.degrees, expand=True)

    def size_of(self, size: Size) -> Size:
        return size[::-1] if self.degrees % 180 else size


def _in_pixels(size: Size, left: float, top: float, right: float, bottom: float) -> tuple[int, int, int, int]:
    width, height = size
    return round(left * width), round(top * height), round(right * width), round(bottom * height)
