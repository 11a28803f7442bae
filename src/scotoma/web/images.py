"""Images by their content: the workspace's own by hash, and changed ones by the request that holds them."""

import io
import re
from functools import lru_cache
from pathlib import Path

from PIL import Image

from scotoma.core.errors import PictureError
from scotoma.core.messages import Request
from scotoma.core.pictures import Picture
from scotoma.store.browsing import find_request
from scotoma.store.workspace import open_workspace

SIDES = {"tiny": 144, "small": 400, "large": 1600, "full": 2**16}
_KEY = re.compile("[0-9a-f]{32,64}")


def address(picture: Picture) -> str:
    return f"/pictures/{picture.digest}"


def addresses(key: str | None, request: Request | None) -> list[str]:
    """Of the images that the model was shown in the request stored under `key`."""
    return [
        f"/pictures/{key}/{place}" if picture.recipe else address(picture)
        for place, picture in enumerate(request.pictures if request else ())
    ]


def encode(folder: Path, key: str, place: int | None, size: str, trust_code: bool) -> tuple[bytes, str]:
    """The image and its media type. It is always decoded and encoded again, so it is only ever pixels."""
    if not _KEY.fullmatch(key) or size not in SIDES:
        raise PictureError("there is no such image")
    if size in ("tiny", "small"):
        return _thumbnail(folder, key, place, size, trust_code), "image/jpeg"
    buffer = io.BytesIO()
    # Without loss, since a corruption may itself be a fine grain or a JPEG's blocks.
    _open(folder, key, place, size, trust_code).save(buffer, "PNG", compress_level=1)
    return buffer.getvalue(), "image/png"


@lru_cache(maxsize=2048)
def _thumbnail(folder: Path, key: str, place: int | None, size: str, trust_code: bool) -> bytes:
    buffer = io.BytesIO()
    _open(folder, key, place, size, trust_code).save(buffer, "JPEG", quality=86, subsampling=0)
    return buffer.getvalue()


forget_thumbnails = _thumbnail.cache_clear


def _open(folder: Path, key: str, place: int | None, size: str, trust_code: bool) -> Image.Image:
    with open_workspace(folder, trust_code=trust_code) as workspace:
        if place is None:
            picture = workspace.picture(key)
        elif (request := find_request(workspace, key)) and 0 <= place < len(request.pictures):
            picture = request.pictures[place]
        else:
            raise PictureError("there is no such image")
    image = picture.open().copy()  # a recipe may hand out an image that it keeps
    image.thumbnail((SIDES[size], SIDES[size]))
    return image
