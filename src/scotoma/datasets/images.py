"""Pictures, from paths, URLs, base64, bytes and Pillow images."""

from __future__ import annotations

import base64
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from PIL import Image

from scotoma.core.errors import PictureError
from scotoma.core.inputs import note_input, note_unread
from scotoma.core.limits import MAX_BASE64_BYTES, MAX_PICTURES
from scotoma.core.pictures import Picture
from scotoma.core.signed_urls import bare_url
from scotoma.core.spool import spool, unspool
from scotoma.datasets.dataset import AbsentImage, BadRow, listing, quote
from scotoma.datasets.pages import Document, split_choice
from scotoma.datasets.urls import Downloads, is_url, is_web_url
from scotoma.datasets.values import clean, is_blank, is_list, parse_literal, scalar_text, without_decimals

SUFFIXES = (
    ".jpg",
    ".jpeg",
    ".png",
    ".webp",
    ".gif",
    ".bmp",
    ".tif",
    ".tiff",
    ".avif",
    ".jp2",
    ".ppm",
    ".pdf",
)

_DATA_URI = re.compile(r"data:[^,]{0,200};base64,", re.IGNORECASE)
_BASE64 = re.compile(r"[A-Za-z0-9+/_\-\r\n]{32,}+={0,2}")
# What JSON makes of the lone backslash in photos\new.png.
_UNESCAPED = str.maketrans({"\\": "/", "\b": "/b", "\f": "/f", "\n": "/n", "\r": "/r", "\t": "/t"})
_LONGEST_PATH = 4096
_LONGEST_NAME = 255
_COCO_NAME = re.compile(r"(?:\w+_)?([0-9]{12})")  # COCO_val2014_000000000042, or only the digits
_DRIVE = re.compile("[A-Za-z]:/")


def is_picture_file(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES and not path.name.startswith(".")


def looks_like_picture(value: object) -> bool:
    if isinstance(value, str | Path):
        text = str(value)
        ending = split_choice(text[-40:].strip().lower())[0]
        return ending.endswith(SUFFIXES) or text.startswith(("data:image", "/9j/", "iVBOR"))
    return isinstance(value, Image.Image | Picture) or (isinstance(value, Mapping) and "bytes" in value)


def picture_list(value: Any) -> list[Any]:
    """The images in one cell."""
    value = _unpacked(value)
    return list(value) if is_list(value) else [value]


def written_name(value: Any) -> str:
    """The name by which a cell refers to an image, without reading it. Empty for an embedded one."""
    if isinstance(value, Mapping):
        value = value.get("path")
    text = value.name if isinstance(value, Picture) else scalar_text(value) or ""
    if len(text) > _LONGEST_PATH or _DATA_URI.match(text) or text.startswith(("/9j/", "iVBOR")):
        return ""
    if is_url(text) and not text.startswith("file://"):
        return bare_url(text)
    return _name(text)


def pictures_by_name(value: Any) -> dict[str, Any]:
    """The named images in one cell. Parquet gives every row all the names, with None for those it lacks."""
    value = _unpacked(value)
    if is_list(value) and all(isinstance(each, tuple) and len(each) == 2 for each in value):
        value = dict(value)  # a Parquet map
    if not isinstance(value, Mapping):
        raise BadRow('image_variants should be an object from names to images, as in {"grey": "1-grey.png"}')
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
            raise BadRow(f"the list of images is over the limit of {MAX_PICTURES} an item")
        return parse_literal(value)
    return value


class PictureFinder:
    """Makes images of cells, with relative paths starting at `folder`. Each file is hashed once."""

    def __init__(
        self, folder: Path, flat: bool = False, downloads: Downloads | None = None, left_off: str = ""
    ) -> None:
        self.folder = folder
        self.left_off = left_off  # the start of every path, which the folder itself stands for
        self.flat = flat  # an image may lie in the folder itself, whatever subfolder its path names
        self.downloads = downloads  # None where URLs are not allowed
        self._files: dict[str, Document | str] = {}  # a text is the reason why the file is no image
        self._decoded: dict[str, Document] = {}
        self._open: Document | None = None  # the last that was drawn from, as the next row may want it too

    def close(self) -> None:
        if self._open:
            self._open.close()

    def from_cell(self, value: Any) -> Picture | None:
        """The cell's one image."""
        pages = self.pages(value)
        if len(pages) > 1:
            raise BadRow(f"one image is wanted, not {len(pages)} pages; name one, as in a.pdf#page=1")
        return pages[0] if pages else None

    def pages(self, value: Any) -> list[Picture]:
        """The cell's image, or one for each page of its document."""
        if isinstance(value, Picture):
            return [value]
        if isinstance(value, Image.Image):
            return [Picture.from_image(value)]
        if isinstance(value, bytes | bytearray | memoryview):
            return Document(bytes(value), "").pictures("") if len(value) else []
        if isinstance(value, Mapping) and ("bytes" in value or "path" in value):
            data, name = value.get("bytes"), scalar_text(value.get("path")) or ""
            if isinstance(data, bytes) and data:
                return Document(data, name).pictures(name)
            pages = [replace(page, name=name) for page in self.pages(data)]
            return pages or self.pages(value.get("path"))
        if is_blank(value):
            return []
        if isinstance(value, str | os.PathLike):
            return self._from_text(os.fsdecode(value).strip())
        raise BadRow(f"an image should be a path, base64, bytes or a PIL image, not {type(value).__name__}")

    def fetch_ahead(self, cells: Iterable[Any]) -> None:
        """Fetch the cells' URLs together, since one by one would be slow."""
        if self.downloads:
            self.downloads.fetch(split_choice(url)[0] for cell in cells for url in _urls(cell))

    def named(self, stem: str) -> list[Picture]:
        """The pages of `<stem>.<any extension>`, or of the file that COCO names by this id."""
        found = self._named(stem)
        if not found:
            raise AbsentImage(f"there is no image named {quote(stem)} (.jpg, .png, ...) in {self.folder}")
        found = [path for path in found if path.suffix.lower() != ".pdf"] or found
        each = [self._from_file(path, path.name) for path in found]
        if any(pages != each[0] for pages in each):
            raise BadRow(f"the id fits several images: {listing([path.name for path in found])}")
        return each[0]

    def spare(self, value: Any, is_id: bool) -> None:
        """Keep the file of a cell that is not opened from being written over."""
        if is_id:
            for path in self._named(value):
                note_input(path)
        elif name := written_name(value):
            note_unread(self._real_folder, split_choice(name)[0])

    @cached_property
    def _real_folder(self) -> str:
        return os.path.realpath(self.folder)

    def stands_for(self, stems: Iterable[str]) -> Iterator[str]:
        """Those of these ids that name a file here."""
        return filter(self._named, stems)

    def _named(self, stem: str) -> list[Path]:
        if is_picture_file(Path(stem)) and (path := self.locate(stem)):
            return [path]
        return self.by_stem.get(stem) or self._by_coco_id.get(stem.lstrip("0"), [])

    @cached_property
    def _by_coco_id(self) -> dict[str, list[Path]]:
        found: dict[str, list[Path]] = {}
        for stem, paths in self.by_stem.items():
            if match := _COCO_NAME.fullmatch(stem):
                found.setdefault(match[1].lstrip("0"), []).extend(paths)
        return found

    @cached_property
    def by_stem(self) -> dict[str, list[Path]]:
        found: dict[str, list[Path]] = {}
        for path in sorted(filter(is_picture_file, self.folder.iterdir())):
            found.setdefault(without_decimals(path.stem), []).append(path)
        return found

    def _from_text(self, text: str) -> list[Picture]:
        if uri := _DATA_URI.match(text):
            return self._from_base64(text[uri.end() :])
        if text.startswith("file://"):
            text = unquote(text[:_LONGEST_PATH].removeprefix("file://"))
        if is_url(text):
            return self._from_url(*split_choice(text))
        if len(text) > _LONGEST_PATH:
            return self._from_base64(text)
        if path := self.locate(text):
            return self._from_file(path, _name(text))
        text, choice = split_choice(text)
        if choice is not None and (path := self.locate(text)):
            return self._from_file(path, _name(text), choice)
        if _BASE64.fullmatch(text):
            try:
                return self._from_base64(text)
            except (BadRow, PictureError):
                if len(text) > _LONGEST_NAME:
                    raise
        where = (
            "" if Path(text).is_absolute() else f" in {self.folder.absolute()} (--images names the folder)"
        )
        raise AbsentImage(f"there is no image file {quote(text)}{where}")

    def locate(self, text: str) -> Path | None:
        portable = text.translate(_UNESCAPED)
        spellings = [text, portable, *(unicodedata.normalize(form, portable) for form in ("NFC", "NFD"))]
        # With `--images photos`, the path photos/1.jpg means what it says.
        spellings.append(portable.removeprefix("./").removeprefix(f"{self.folder.name}/"))
        if _DRIVE.match(portable):  # a path of the machine that the file was saved on
            spellings.append(portable.partition(f"/{self.folder.absolute().name}/")[2])
        if self.left_off:
            spellings.append(portable.removeprefix(self.left_off))
        inner, _, name = portable.rpartition("/")
        if inner:  # some of MME's tasks keep theirs one folder further in
            spellings.append(f"{inner}/images/{name}")
        if self.flat:
            spellings.append(name)
        paths = (self.folder / spelling for spelling in spellings)
        return next(filter(os.path.isfile, paths), None)  # unlike Path.is_file, false for any unfit name

    def _from_url(self, url: str, choice: str | None) -> list[Picture]:
        name = clean(bare_url(url))
        if not is_web_url(url):
            raise BadRow(f"the image {quote(name)} is a URL, but only http and https ones can be fetched")
        if not self.downloads:
            raise BadRow(f"the image {quote(name)} is a URL, which is not fetched without --allow-urls")
        return self._from_file(self.downloads.path(url), name, choice)

    def _from_file(self, path: Path, name: str, choice: str | None = None) -> list[Picture]:
        key = os.path.realpath(path)
        if key not in self._files:
            try:
                self._files[key] = Document(path, name)
            except PictureError as error:
                self._files[key] = str(error)
        found = self._files[key]
        if isinstance(found, str):
            raise BadRow(found)
        if found is not self._open:
            self.close()
            self._open = found
        return found.pictures(name, choice, keep_open=True)

    def _from_base64(self, text: str) -> list[Picture]:
        _check_base64_size(text)
        if text not in self._decoded:
            whole = unspool(text.encode()).decode() if text.isascii() else text
            _check_base64_size(whole)
            bare = "".join(whole.split()).rstrip("=")
            try:
                data = base64.b64decode(bare + "=" * (-len(bare) % 4), altchars=b"-_", validate=True)
            except ValueError:
                raise BadRow(f"the image {quote(text)} is neither a file nor valid base64") from None
            self._decoded[text] = Document(data if whole == text else spool(data), "")
        return self._decoded[text].pictures("")


def _name(path: str) -> str:
    return clean(path.translate(_UNESCAPED))


def _urls(cell: Any) -> list[str]:
    with suppress(BadRow):
        cell = _unpacked(cell)
    if isinstance(cell, Mapping):
        cell = [] if cell.get("bytes") else list(cell.values())
    texts = [each for each in (cell if is_list(cell) else [cell]) if isinstance(each, str)]
    return [text.strip() for text in texts[:MAX_PICTURES] if is_web_url(text[:_LONGEST_PATH].strip())]


def _check_base64_size(text: str) -> None:
    if len(text) > MAX_BASE64_BYTES:
        raise BadRow(f"the image is over the limit of {MAX_BASE64_BYTES >> 20} MB of base64 in one field")
