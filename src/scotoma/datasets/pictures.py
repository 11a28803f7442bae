"""Pictures, from paths, base64, bytes and Pillow images."""

from __future__ import annotations

import base64
import os
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from PIL import Image

from scotoma.core.errors import PictureError
from scotoma.core.limits import MAX_BASE64_BYTES, MAX_PICTURES
from scotoma.core.pictures import Picture
from scotoma.datasets.problems import BadRow, listing, quote
from scotoma.datasets.values import clean, is_blank, is_list, parse_literal, scalar_text, without_decimals

SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".avif", ".jp2", ".ppm")

_URL = re.compile(r"[a-z][a-z0-9+]{1,15}://", re.IGNORECASE)
_DATA_URI = re.compile(r"data:[^,]{0,200};base64,", re.IGNORECASE)
_BASE64 = re.compile(r"[A-Za-z0-9+/_\-\r\n]{32,}+={0,2}")
_LONGEST_PATH = 4096
_LONGEST_NAME = 255


def is_picture_file(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES and not path.name.startswith(".")


def looks_like_picture(value: object) -> bool:
    if isinstance(value, str | Path):
        text = str(value)
        return text[-10:].strip().lower().endswith(SUFFIXES) or text.startswith(
            ("data:image", "/9j/", "iVBOR")
        )
    return isinstance(value, Image.Image | Picture) or (isinstance(value, Mapping) and "bytes" in value)


def picture_list(value: Any) -> list[Any]:
    """The pictures in one cell."""
    value = _unpacked(value)
    return list(value) if is_list(value) else [value]


def pictures_by_name(value: Any) -> dict[str, Any]:
    """The named pictures in one cell. Parquet gives every row all the names, with None for those it lacks."""
    value = _unpacked(value)
    if is_list(value) and all(isinstance(each, tuple) and len(each) == 2 for each in value):
        value = dict(value)  # a Parquet map
    if not isinstance(value, Mapping):
        raise BadRow(
            'image_variants should be an object from names to pictures, as in {"grey": "1-grey.png"}'
        )
    if len(value) > MAX_PICTURES:
        raise BadRow(f"there are {len(value)} image_variants, over the limit of {MAX_PICTURES} an item")
    named = {scalar_text(name) or "": each for name, each in value.items()}
    if "" in named or len(named) < len(value):
        raise BadRow("each of the image_variants needs a name of its own")
    return named


def _unpacked(value: Any) -> Any:
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        _check_base64_size(value)
        if value.count(",") > _LONGEST_PATH:  # too many to be worth parsing
            raise BadRow(f"the list of pictures is over the limit of {MAX_PICTURES} an item")
        return parse_literal(value)
    return value


class PictureFinder:
    """Makes pictures of cells, with relative paths starting at `folder`. Each file is hashed once."""

    def __init__(self, folder: Path, flat: bool = False) -> None:
        self.folder = folder
        self.flat = flat  # a picture may lie in the folder itself, whatever subfolder its path names
        self._files: dict[str, Picture | str] = {}  # a text is the reason why the file is no picture
        self._decoded: dict[str, Picture] = {}

    def from_cell(self, value: Any) -> Picture | None:
        if isinstance(value, Picture):
            return value
        if isinstance(value, Image.Image):
            return Picture.from_image(value)
        if isinstance(value, bytes | bytearray | memoryview):
            return Picture.from_bytes(bytes(value)) if len(value) else None
        if isinstance(value, Mapping) and ("bytes" in value or "path" in value):
            picture = self.from_cell(value.get("bytes"))
            if picture is None:
                return self.from_cell(value.get("path"))
            return replace(picture, name=scalar_text(value.get("path")) or "")
        if is_blank(value):
            return None
        if isinstance(value, str | os.PathLike):
            return self._from_text(os.fsdecode(value).strip())
        raise BadRow(f"a picture should be a path, base64, bytes or a PIL image, not {type(value).__name__}")

    def named(self, stem: str) -> Picture:
        """The picture `<stem>.<any extension>`."""
        found = self.by_stem.get(stem, [])
        if not found:
            raise BadRow(f"there is no picture named {quote(stem)} (.jpg, .png, ...) in {self.folder}")
        pictures = [self._from_file(path, path.name) for path in found]
        if len(set(pictures)) > 1:
            raise BadRow(f"the id fits several pictures: {listing([path.name for path in found])}")
        return pictures[0]

    @cached_property
    def by_stem(self) -> dict[str, list[Path]]:
        found: dict[str, list[Path]] = {}
        for path in sorted(filter(is_picture_file, self.folder.iterdir())):
            found.setdefault(without_decimals(path.stem), []).append(path)
        return found

    def _from_text(self, text: str) -> Picture:
        if uri := _DATA_URI.match(text):
            return self._from_base64(text[uri.end() :])
        if text.startswith("file://"):
            text = unquote(text[:_LONGEST_PATH].removeprefix("file://"))
        if _URL.match(text):
            raise BadRow(
                f"the picture {quote(text)} is a URL, which is not fetched: save it and give its path"
            )
        if len(text) > _LONGEST_PATH:
            return self._from_base64(text)
        if path := self.locate(text):
            return self._from_file(path, clean(text))
        if _BASE64.fullmatch(text):
            try:
                return self._from_base64(text)
            except (BadRow, PictureError):
                if len(text) > _LONGEST_NAME:
                    raise
        where = (
            "" if Path(text).is_absolute() else f" in {self.folder.absolute()} (--images names the folder)"
        )
        raise BadRow(f"there is no picture file {quote(text)}{where}")

    def locate(self, text: str) -> Path | None:
        portable = text.replace("\\", "/")
        spellings = [text, portable, *(unicodedata.normalize(form, portable) for form in ("NFC", "NFD"))]
        # With `--images photos`, the path photos/1.jpg means what it says.
        spellings.append(portable.removeprefix("./").removeprefix(f"{self.folder.name}/"))
        if self.flat:
            spellings.append(portable.rpartition("/")[2])
        paths = (self.folder / spelling for spelling in spellings)
        return next(filter(os.path.isfile, paths), None)  # unlike Path.is_file, false for any unfit name

    def _from_file(self, path: Path, name: str) -> Picture:
        key = os.path.realpath(path)
        if key not in self._files:
            try:
                self._files[key] = Picture.from_path(path, name)
            except PictureError as error:
                self._files[key] = str(error)
        found = self._files[key]
        if isinstance(found, str):
            raise BadRow(found)
        return found if found.name == name else replace(found, name=name)

    def _from_base64(self, text: str) -> Picture:
        _check_base64_size(text)
        if text not in self._decoded:
            bare = "".join(text.split()).rstrip("=")
            try:
                data = base64.b64decode(bare + "=" * (-len(bare) % 4), altchars=b"-_", validate=True)
            except ValueError:
                raise BadRow(f"the picture {quote(text)} is neither a file nor valid base64") from None
            self._decoded[text] = Picture.from_bytes(data)
        return self._decoded[text]


def _check_base64_size(text: str) -> None:
    if len(text) > MAX_BASE64_BYTES:
        raise BadRow(f"the picture is over the limit of {MAX_BASE64_BYTES >> 20} MB of base64 in one field")
