"""Turn what a generator gave back into a reply."""

import base64
import binascii
import re
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from scotoma.core.errors import PictureError
from scotoma.core.messages import Reply, Status
from scotoma.core.pictures import Picture

IN_WORDS = "Some requests to draw got words and no image, which counts as refused."
_BLACK = "Some images are wholly black. If a filter made them so, return None, which counts as refused."
_FILE_NAME = re.compile(r".{1,1000}\.(png|jpe?g|webp|gif|bmp|tiff?|avif)", re.IGNORECASE)
_DATA_URL = re.compile(r"data:image/[\w.+-]+;base64,")
_NAME = "the generator's image"


def refusal(reason: str, text: str = "", details: Mapping[str, Any] | None = None) -> Reply:
    """It has no image, so that a filter's stand-in is never judged."""
    return Reply(text, Status.REFUSED, details={**(details or {}), "filter": reason})


def whole_picture(data: bytes) -> Picture:
    """The bytes as they came. A damaged image must fail now: once cached, it would never be redrawn."""
    picture = Picture.from_bytes(data, _NAME)
    picture.open()
    return Picture(picture.digest, data)


def from_base64(text: str) -> Picture:
    try:
        return whole_picture(base64.b64decode(_DATA_URL.sub("", text, count=1), altchars=b"-_"))
    except (binascii.Error, UnicodeError) as error:
        raise PictureError(f"{_NAME} is not valid base64") from error


def is_black(picture: Picture) -> bool:
    return picture.open().getbbox() is None


def is_flagged(output: Any) -> bool:
    """Whether a diffusers pipeline's safety checker has blanked its first image."""
    flags = (getattr(output, name, None) for name in ("nsfw_content_detected", "nsfw_detected"))
    return any(each is not None and len(each) > 0 and bool(each[0]) for each in flags)


def reply_of_function(given: Any, spec: str) -> Reply:
    if is_flagged(given):
        return refusal("the pipeline's safety checker")
    given = getattr(given, "images", given)
    if isinstance(given, list | tuple) and len(given) < 2:
        given = given[0] if given else None
    if given is None or (isinstance(given, str | bytes) and not given.strip()):
        return refusal("it returned no image")
    if isinstance(given, str) and not (_FILE_NAME.fullmatch(given) or _DATA_URL.match(given)):
        return Reply(given, Status.REFUSED, notes=(IN_WORDS,))
    try:
        picture = _picture_of(given)
    except PictureError as error:
        return Reply.failure(str(error))
    if picture is None:
        return Reply.failure(f"{spec} returned {type(given).__name__}, not one image")
    # Black may be what was asked for, so it is pointed out and not refused.
    return Reply(picture=picture, notes=(_BLACK,) if is_black(picture) else ())


def _picture_of(given: Any) -> Picture | None:
    if isinstance(given, np.ndarray):
        given = _image_of(given)
    if isinstance(given, Image.Image):
        if not (given.width and given.height):
            raise PictureError(f"{_NAME} has no pixels")
        return Picture.from_image(given)
    if isinstance(given, str) and _DATA_URL.match(given):
        return from_base64(given)
    if isinstance(given, str | PathLike):  # read now: the next call may write over it
        return whole_picture(Picture.from_path(Path(given)).read())
    given = given.getvalue() if hasattr(given, "getvalue") else given
    return whole_picture(bytes(given)) if isinstance(given, bytes | bytearray | memoryview) else None


def _image_of(levels: Any) -> Image.Image:
    if levels.dtype.kind == "f" and levels.size and 0 <= levels.min() <= levels.max() <= 1:
        levels = np.rint(levels * 255).astype(np.uint8)
    if levels.dtype != np.uint8 or levels.ndim < 2 or levels.shape[2:] not in ((), (3,), (4,)):
        raise PictureError(
            f"an array of {levels.dtype} with shape {levels.shape} is no image; "
            "give rows of pixels, as uint8 or from 0 to 1"
        )
    return Image.fromarray(levels)
