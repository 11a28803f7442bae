"""An image by what it shows, whatever file holds it."""

import hashlib

from PIL import Image

from scotoma.core.errors import PictureError
from scotoma.core.pictures import Picture


def pixel_digest(picture: Picture) -> str:
    """The same for equal pixels, however they were saved. An unreadable image keeps its file's digest."""
    try:
        return image_digest(picture.open())
    except PictureError:
        return picture.digest


def image_digest(image: Image.Image) -> str:
    return hashlib.sha256(repr(image.size).encode() + image.tobytes()).hexdigest()
