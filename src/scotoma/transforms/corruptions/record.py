"""One kind of corruption, and the checks around a call to it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from numbers import Integral

import numpy as np
from PIL import Image

from scotoma.core.errors import InputError, PictureError
from scotoma.core.hashing import derive_seed
from scotoma.core.pictures import to_rgb

Function = Callable[[Image.Image, int, np.random.Generator], Image.Image]

SEVERITIES = (1, 2, 3, 4, 5)


@dataclass(frozen=True)
class Corruption:
    name: str
    family: str  # noise, blur, weather, digital, document, benign, framing, or "own" for a user's
    version: str  # changes whenever the pixels may
    built_in: bool
    function: Function = field(compare=False, repr=False)

    def apply(self, image: Image.Image, severity: int, seed: int = 0) -> Image.Image:
        if not _is_whole(severity) or severity not in (0, *SEVERITIES):
            raise InputError(f"a severity is a whole number from 0 to 5, not {severity!r}")
        if not _is_whole(seed):
            raise InputError(f"a seed is a whole number, not {seed!r}")
        clean = _decoded(image)
        if severity == 0:
            return clean
        rng = np.random.Generator(np.random.PCG64(derive_seed("corruption", int(seed))))
        call = self.function if self.built_in else self._checked
        return call(clean, int(severity), rng)

    def _checked(self, image: Image.Image, severity: int, rng: np.random.Generator) -> Image.Image:
        which = f'the corruption "{self.name}" at severity {severity}'
        size = image.size
        try:
            result = self.function(image, severity, rng)
        except (Exception, SystemExit) as error:
            raise PictureError(f"{which} failed: {type(error).__name__}: {error}") from error
        if not isinstance(result, Image.Image):
            hint = "; use Image.fromarray" if isinstance(result, np.ndarray) else ""
            raise PictureError(f"{which} returned {type(result).__name__}, not a PIL image{hint}")
        if result.size != size:
            raise PictureError(
                f"{which} changed the size from {size[0]}x{size[1]} to {result.width}x{result.height}"
            )
        return to_rgb(result)


def _is_whole(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def _decoded(image: Image.Image) -> Image.Image:
    if not isinstance(image, Image.Image):
        how = "Image.fromarray" if isinstance(image, np.ndarray) else "Image.open"
        raise InputError(f"a corruption takes a PIL image, not {type(image).__name__}; use {how}")
    if 0 in image.size:
        raise PictureError("the image has no pixels")
    try:
        return to_rgb(image)
    except (OSError, ValueError) as error:
        raise PictureError(f"the image is damaged: {error}") from error
