"""Pictures, known by the hash of their bytes and decoded one way for every consumer."""

from __future__ import annotations

import hashlib
import io
import os
import warnings
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Protocol, cast

import numpy as np
from PIL import ExifTags, Image, ImageOps

from scotoma.core.errors import PictureError
from scotoma.core.limits import MAX_PIXELS
from scotoma.core.spool import unspool

# Pillow warns from 89 megapixels and refuses from twice that, both under our own limit.
if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)

# Left out on purpose: formats such as EPS, whose decoder starts another program.
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "JPEG2000", "PPM", "ICO")
_SIGNATURES = (b"\xff\xd8\xff", b"\x89PNG", b"GIF8", b"RIFF", b"II*\x00", b"MM\x00*")


Size = tuple[int, int]  # width, height


class Recipe(Protocol):
    """How to make an image from another. It is stored in the image's place."""

    def render(self) -> Image.Image: ...

    def portable(self) -> Recipe | None:
        """The same recipe for another machine, or None if only this process can follow it."""

    def to_dict(self) -> dict[str, Any]: ...


@dataclass(frozen=True)
class Picture:
    """An encoded image. Two are equal when their bytes are, wherever they lie and whatever their name.

    One that is made on demand is known by the hash of its recipe.
    """

    digest: str
    source: Path | bytes | Recipe = field(compare=False, repr=False)
    name: str = field(default="", compare=False)

    @classmethod
    def from_bytes(cls, data: bytes, name: str = "") -> Picture:
        _check_header(data, name or "the embedded image")
        return cls(hashlib.sha256(data).hexdigest(), data, name)

    @classmethod
    def from_path(cls, path: Path, name: str = "") -> Picture:
        name = name or str(path)
        digest = cls.from_bytes(read_file(path, name), name).digest
        return cls(digest, path.absolute(), name)

    @classmethod
    def from_image(cls, image: Image.Image, name: str = "") -> Picture:
        check_size(image.size, name or "the image")
        _refuse_animation(image, name or "the image")
        try:
            data = _as_png(to_rgb(image))
        except OSError as error:
            raise PictureError(f"{name or 'the picture'} is damaged: {error}") from error
        return cls.from_bytes(data, name)

    @property
    def label(self) -> str:
        return self.name or f"picture {self.digest[:12]}"

    @property
    def recipe(self) -> Recipe | None:
        return None if isinstance(self.source, Path | bytes) else self.source

    def portable(self) -> Picture:
        """The same image for a machine that does not share our files."""
        return replace(self, source=(self.recipe and self.recipe.portable()) or self.read())

    def read(self) -> bytes:
        if isinstance(self.source, bytes):
            return unspool(self.source)
        if not isinstance(self.source, Path):
            return _as_png(self.source.render())
        is_stored = self.source.name == self.digest
        data = b"" if is_stored and not os.path.lexists(self.source) else read_file(self.source, self.label)
        if hashlib.sha256(data).hexdigest() == self.digest:
            return data
        if is_stored:
            raise PictureError(
                f"the workspace's copy of {self.label} is missing or damaged; "
                "the run's own command puts an item's image back"
            )
        raise PictureError(f"{self.label} has changed since it was read")

    def open(self) -> Image.Image:
        """The image as a viewer shows it: upright, 8-bit RGB, with transparency on white."""
        if self.recipe:
            return self.recipe.render()
        data = self.read()
        try:
            return to_rgb(_identify(data))
        except Exception as error:  # Pillow's decoders raise many kinds
            raise PictureError(f"{self.label} is damaged: {_cause(error)}") from error

    def size(self) -> Size:
        """The size that `open` gives, from the header alone."""
        if size := getattr(self.source, "final_size", None):
            return cast(Size, size())
        data = self.read()
        try:
            image = _identify(data)
            turned = image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
        except Exception as error:
            raise PictureError(f"{self.label} is damaged: {_cause(error)}") from error
        return (image.height, image.width) if turned else image.size

    def orientation(self) -> int:
        """The file's EXIF orientation, which `open` has applied. 1 is upright."""
        data = None if self.recipe else self.read()
        try:
            found = data and _identify(data).getexif().get(ExifTags.Base.Orientation)
        except Exception as error:
            raise PictureError(f"{self.label} is damaged: {_cause(error)}") from error
        return found if isinstance(found, int) and 1 < found <= 8 else 1

    def media_type(self) -> str:
        """The type of the bytes themselves, whatever the file's name says."""
        data = self.read()
        try:
            kind = _identify(data).format or ""
        except Exception as error:
            raise PictureError(f"{self.label} is damaged: {_cause(error)}") from error
        return Image.MIME["JPEG" if kind == "MPO" else kind]


def read_file(path: Path, name: str) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise PictureError(f"{name} is not a file")
        return path.read_bytes()
    except PictureError:
        raise
    except (OSError, ValueError) as error:
        raise PictureError(f"cannot read {name}: {getattr(error, 'strerror', None) or error}") from error


def _identify(data: bytes) -> Image.Image:
    Image.init()
    return Image.open(io.BytesIO(data), formats=[kind for kind in _FORMATS if kind in Image.OPEN])


def _cause(error: Exception) -> str:
    return "its header cannot be read" if isinstance(error, Image.UnidentifiedImageError) else str(error)


def _check_header(data: bytes, name: str) -> None:
    """Refuse what is no image, or too large. A damaged image fails later, as its own item's error."""
    check_size(_webp_size(data), name)
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = _identify(data)
    except Image.DecompressionBombError as error:
        raise PictureError(f"{name} is over the limit of {MAX_PIXELS // 10**6} megapixels") from error
    except Exception as error:
        if data.startswith(_SIGNATURES):
            return
        raise PictureError(f"{name} is not an image in a known format") from error
    check_size(image.size, name)
    _refuse_animation(image, name)


def _refuse_animation(image: Image.Image, name: str) -> None:
    """Only its first frame would be seen. A TIFF's frames are pages, and a JPEG's are previews."""
    try:
        is_animated = image.format not in ("TIFF", "MPO") and getattr(image, "is_animated", False)
    except Exception:  # damage shows when it is decoded
        return
    if is_animated:
        raise PictureError(
            f"{name} is an animated {image.format}: save the frames to be shown as still images"
        )


def _webp_size(data: bytes) -> Size:
    """Pillow takes the memory for a WebP's pixels before it tells their number. Any other file is 0 by 0."""
    bits = int.from_bytes(data[21:30], "little")
    match data[8:16]:
        case b"WEBPVP8X":
            return (bits >> 24 & 0xFFFFFF) + 1, (bits >> 48) + 1
        case b"WEBPVP8L":
            return (bits & 0x3FFF) + 1, (bits >> 14 & 0x3FFF) + 1
        case b"WEBPVP8 ":
            return bits >> 40 & 0x3FFF, bits >> 56 & 0x3FFF
    return 0, 0


def check_size(size: Size, name: str) -> None:
    width, height = size
    if width * height > MAX_PIXELS:
        raise PictureError(f"{name} is {width}x{height}, over the limit of {MAX_PIXELS // 10**6} megapixels")


def _as_png(image: Image.Image) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=1, icc_profile=None)
    return buffer.getvalue()


def to_rgb(image: Image.Image) -> Image.Image:
    """A new image: upright, 8-bit RGB, with transparency on white."""
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I") or image.mode == "F":
        image = _to_8_bit(image)
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white, image.convert("RGBA"))
    image = image.convert("RGB")
    image.info.clear()  # so that no later step applies an orientation or profile again
    return image


def _to_8_bit(image: Image.Image) -> Image.Image:
    """Scale deep grey levels down. Pillow's own conversion clips them, which gives a white image."""
    levels = np.nan_to_num(np.asarray(image, dtype=np.float32))
    peak = float(levels.max(initial=0))
    if image.mode.startswith("I;16"):
        white = 65535.0
    else:  # 32-bit modes declare no range, so take the smallest usual one that holds the values
        usual = (1.0, 255.0, 65535.0) if image.mode == "F" else (255.0, 65535.0)
        white = next((top for top in usual if peak <= top), peak)
    grey = np.clip(np.rint(levels * (255 / white)), 0, 255).astype(np.uint8)
    if isinstance(image.info.get("transparency"), int):
        grey[levels == image.info["transparency"]] = 255
    return Image.fromarray(grey)
