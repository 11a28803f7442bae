"""The pages of a PDF or TIFF file, each as an image."""

from __future__ import annotations

import io
import re
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from PIL import ExifTags, Image

from scotoma.core.errors import PictureError
from scotoma.core.inputs import note_input
from scotoma.core.limits import MAX_PAGES, MAX_PICTURES
from scotoma.core.pictures import Picture, read_file
from scotoma.core.spool import spool, unspool
from scotoma.datasets.pdf import Pdf

_TIFF = (b"II*\x00", b"MM\x00*", b"II+\x00", b"MM\x00+")
_PDF = re.compile(rb"[\s\xef\xbb\xbf\x00]{0,1024}%PDF-")
_PAGES_IN_MEMORY = 16
_PREVIEW_OR_MASK = 0b101  # in a TIFF frame's NewSubfileType
_CHOICE = re.compile(r"#page=([^#/]*)\Z", re.IGNORECASE)
_RANGE = re.compile(r"([0-9]{1,9})(?:-([0-9]{1,9}))?")


def split_choice(text: str) -> tuple[str, str | None]:
    """`a.pdf#page=2-3` is the file `a.pdf` and the choice `2-3`."""
    match = _CHOICE.search(text)
    return (text[: match.start()], match[1]) if match else (text, None)


def is_pdf(data: bytes) -> bool:
    return _PDF.match(data) is not None


class Document:
    """A file's pages, each drawn when it is first wanted. An image in any other format is one page."""

    def __init__(self, source: Path | bytes, name: str) -> None:
        self._source = source.absolute() if isinstance(source, Path) else source
        self._label = name or "the embedded document"
        self._pages: dict[int, Picture] = {}
        self._frames: list[int] = []  # of a TIFF file
        self._opened: Any = None
        data = self._read()
        if isinstance(source, Path):
            note_input(source)
        self._pdf = Pdf(self._read, self._label) if is_pdf(data) else None
        if self._pdf:
            self.total = self._pdf.count_pages(data)
        else:
            self._frames = _tiff_frames(data, self._label)
            self.total = len(self._frames)
            if self.total == 1:  # it keeps its own bytes
                self._pages[1] = replace(Picture.from_bytes(data, name), source=self._source)
        if self.total > MAX_PAGES:
            raise PictureError(f"{self._label} is over the limit of {MAX_PAGES:,} pages a file")

    def numbers(self, choice: str | None) -> range:
        """The chosen pages, counted from 1."""
        if choice is None:
            return range(1, self.total + 1)
        match = _RANGE.fullmatch(choice)
        first, last = (int(match[1]), int(match[2] or match[1])) if match else (0, 0)
        if not 1 <= first <= last:
            raise PictureError(f"{self._label}: name its pages from 1, as in #page=2 or #page=2-4")
        if last > self.total:
            raise PictureError(f"{self._label} has no page {last}; its last is page {self.total}")
        return range(first, last + 1)

    def pictures(self, name: str, choice: str | None = None, *, keep_open: bool = False) -> list[Picture]:
        """Opening costs time for every page, so `keep_open` serves a caller that will ask for more."""
        numbers = self.numbers(choice)
        if len(numbers) > MAX_PICTURES:
            raise PictureError(
                f"{self._label} gives {len(numbers)} pages, over the limit of {MAX_PICTURES} images "
                "an item; name fewer, as in #page=2 or #page=2-4"
            )
        try:
            self._pages |= {number: self._draw(number) for number in numbers if number not in self._pages}
        finally:
            if not keep_open:
                self.close()
        return [
            replace(self._pages[number], name=f"{name}#page={number}" if name and self.total > 1 else name)
            for number in numbers
        ]

    def close(self) -> None:
        self._opened = None

    def _read(self) -> bytes:
        return (
            unspool(self._source) if isinstance(self._source, bytes) else read_file(self._source, self._label)
        )

    def _draw(self, number: int) -> Picture:
        """As a PNG, so that nothing after the reader needs to know of documents."""
        label = f"page {number} of {self._label}"
        page = (
            self._pdf.draw(number, label) if self._pdf else self._draw_tiff(self._frames[number - 1], label)
        )
        return replace(page, source=spool(page.read())) if self.total > _PAGES_IN_MEMORY else page

    def _draw_tiff(self, frame: int, label: str) -> Picture:
        try:
            if self._opened is None:
                self._opened = Image.open(io.BytesIO(self._read()), formats=["TIFF"])
            self._opened.seek(frame)
            return Picture.from_image(self._opened, label)
        except Exception as error:  # Pillow's decoders raise many kinds
            self.close()
            if isinstance(error, PictureError):
                raise
            raise PictureError(f"{label} is damaged: {error}") from error


def _tiff_frames(data: bytes, name: str) -> list[int]:
    """The frames that are pages. What is no readable TIFF is one page, and fails as any image does."""
    frames: list[int] = []
    try:
        image: Any = Image.open(io.BytesIO(data), formats=["TIFF"]) if data.startswith(_TIFF) else None
    except Exception:  # Pillow's decoders raise many kinds
        image = None
    for frame in count() if image else ():
        try:
            image.seek(frame)
            if not frame or not image.tag_v2.get(ExifTags.Base.NewSubfileType, 0) & _PREVIEW_OR_MASK:
                frames.append(frame)
        except EOFError:
            break
        except Exception as error:
            raise PictureError(f"{name} is damaged after page {len(frames)}: {error}") from error
        if frame > MAX_PAGES:
            break
    return frames or [0]
