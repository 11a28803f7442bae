"""Images as they are sent: with no metadata, and never compressed lossily."""

import base64
import io
import os
import re
import threading
from collections.abc import Callable
from dataclasses import dataclass

from PIL import Image

from scotoma.core.messages import Request
from scotoma.core.pictures import Picture, Size
from scotoma.models.hosted.image_tokens import within
from scotoma.models.local.lru import Lru

_KEPT_BYTES = 512 * 2**20
_KEPT_PICTURES = 2048
_LOCKS = 256
# What a file may say of itself and still look the same to every decoder: no orientation, profile or gamma.
_HARMLESS = {
    "dpi",
    "jfif",
    "jfif_version",
    "jfif_unit",
    "jfif_density",
    "progressive",
    "progression",
    "adobe",
    "adobe_transform",
}
_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
_SCAN, _END, _METADATA = 0xDA, b"\xff\xd9", (*range(0xE0, 0xF0), 0xFE)
_ABOUT_COLOURS = (b"JFIF\0", b"Adobe")  # these say how to decode it
_PNG_DEPTH = 24  # the place of the bit depth in a PNG file


@dataclass(frozen=True)
class Limits:
    """What a provider refuses. Bytes are counted in base64."""

    picture_bytes: int
    request_bytes: int
    side: int | None = None
    side_among_many: int | None = None
    many: int = 20


@dataclass(frozen=True)
class Encoded:
    media_type: str
    data: str  # base64
    original: Size
    size: Size


class Encoder:
    """Encodes for any number of threads, a few images at a time, and keeps the latest."""

    def __init__(self, limits: Limits, seen_size: Callable[[Size], Size | None]) -> None:
        self._limits = limits
        self._seen_size = seen_size
        self._kept: Lru[Encoded] = Lru(_KEPT_BYTES, _KEPT_PICTURES)
        self._keeping = threading.Lock()
        self._by_picture = [threading.Lock() for _ in range(_LOCKS)]
        self._room = threading.Semaphore(min(os.cpu_count() or 1, 8))

    def encode(self, request: Request) -> dict[Picture, Encoded]:
        limits, count = self._limits, len(request.pictures)
        most_bytes = min(limits.picture_bytes, int(0.95 * limits.request_bytes) // max(count, 1))
        side = limits.side_among_many if count > limits.many else limits.side
        return {picture: self._once(picture, most_bytes, side) for picture in request.pictures}

    def _once(self, picture: Picture, most_bytes: int, side: int | None) -> Encoded:
        key = (picture.digest, most_bytes, side)
        with self._by_picture[hash(picture.digest) % _LOCKS]:
            with self._keeping:
                encoded = self._kept.get(key)
            if encoded is None:
                with self._room:
                    encoded = self._encode(picture, most_bytes, side)
                with self._keeping:
                    self._kept.put(key, encoded, len(encoded.data))
        return encoded

    def _encode(self, picture: Picture, most_bytes: int, side: int | None) -> Encoded:
        def fitted(size: Size) -> Size:
            return within(self._seen_size(size) or size, side)

        room = most_bytes // 4 * 3
        if not picture.recipe and picture.orientation() == 1:
            data = _without_metadata(picture.read())
            kind, size = _plain(data) or ("", (0, 0))
            if kind and len(data) <= room and fitted(size) == size:
                return _encoded(kind, data, size, size)
        image = picture.open()
        size = fitted(image.size)
        shown = image.resize(size, Image.Resampling.LANCZOS)
        for effort in (1, 6):
            data = _saved(shown, "PNG", compress_level=effort)
            if len(data) <= room:
                return _encoded("PNG", data, image.size, size)
            if len(data) > 2 * room:
                break
        while len(data) > room:
            shorter = int(max(shown.size) * min(0.95 * (room / len(data)) ** 0.5, 0.9))
            shown = image.resize(within(image.size, shorter), Image.Resampling.LANCZOS)
            data = _saved(shown, "PNG", compress_level=1)
        return _encoded("PNG", data, image.size, shown.size)


def _without_metadata(data: bytes) -> bytes:
    """A JPEG's own image data, less EXIF, profiles, comments and whatever follows it. Any other file,
    whole.
    """
    if not data.startswith(b"\xff\xd8"):
        return data
    kept, at = [data[:2]], 2
    while (marker := _MARKER.search(data, at)) and marker[0] != _END:
        start, kind = marker.start(), marker[0][1]
        end = start + 2 + int.from_bytes(data[start + 2 : start + 4])
        if kind == _SCAN:  # its data runs on to the next marker
            end = following.start() if (following := _MARKER.search(data, end)) else len(data)
        if kind not in _METADATA or data[start + 4 : start + 9] in _ABOUT_COLOURS:
            kept.append(data[start:end])
        at = end
    return b"".join([*kept, _END]) if marker else data


def _plain(data: bytes) -> tuple[str, Size] | None:
    """The format and size of a sound file that every decoder shows as `Picture.open` does, else None."""
    try:
        image = Image.open(io.BytesIO(data), formats=("PNG", "JPEG"))
        kind, size, mode = image.format, image.size, image.mode
        image.draft(None, (1, 1))  # damage shows at an eighth of a JPEG's size too
        image.load()
    except Exception:  # Pillow's decoders raise many kinds, and `Picture.open` will name the cause
        return None
    usual = mode in ("RGB", "L") if kind == "JPEG" else mode == "RGB" and data[_PNG_DEPTH] == 8
    return (str(kind), size) if usual and image.info.keys() <= _HARMLESS else None


def _saved(image: Image.Image, kind: str, **settings: int) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, kind, icc_profile=None, **settings)
    return buffer.getvalue()


def _encoded(kind: str, data: bytes, original: Size, size: Size) -> Encoded:
    return Encoded(f"image/{kind.lower()}", base64.b64encode(data).decode(), original, size)
