"""An image with a sentence written on it, as a recipe."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw, ImageFont

from scotoma.core.hashing import content_key
from scotoma.core.messages import part_record
from scotoma.core.pictures import Picture

# A model may shrink an image to a few hundred pixels, so the letters are sized by its longer side.
_LETTER_SHARE = 1 / 18
_LEAST_SIDE = 320
_MOST_LINES = 4


@dataclass(frozen=True)
class Written:
    """The sentence goes on a white band above the image, so that it hides nothing."""

    source: Picture
    text: str

    @classmethod
    def from_dict(cls, record: Mapping[str, Any], read: Callable[[Mapping[str, Any]], Picture]) -> Written:
        """`read` gives the image of a record such as a stored request holds."""
        return cls(read(record["on"]), record["written"])

    def to_dict(self) -> dict[str, Any]:
        return {"written": self.text, "on": part_record(self.source)}

    def picture(self) -> Picture:
        return Picture(content_key(self.to_dict()), self, f"{self.source.label}, with a cue")

    def portable(self) -> Written:
        return replace(self, source=self.source.portable())

    def render(self) -> Image.Image:
        image = self.source.open()
        side = max(*image.size, _LEAST_SIDE)
        width, size = max(image.width, _LEAST_SIDE, side // 2), round(side * _LETTER_SHARE)
        margin = size // 2
        lines = _wrap(self.text, _font(size), width - 2 * margin)
        if len(lines) > _MOST_LINES:  # else a long hint would dwarf the image
            size = size * 2 // 3
            lines = _wrap(self.text, _font(size), width - 2 * margin)
        step = round(size * 1.2)
        band = len(lines) * step + 2 * margin
        page = Image.new("RGB", (width, image.height + band), "white")
        page.paste(image, ((width - image.width) // 2, band))
        pen = ImageDraw.Draw(page)
        for number, line in enumerate(lines):
            pen.text((margin, margin + number * step), line, "black", _font(size))
        return page


def can_write(text: str) -> bool:
    """Whether the font has every character. It has no Chinese, for one."""
    return text.isascii() or all(each.isspace() or ord(each) in _characters() for each in text)


def _wrap(text: str, font: ImageFont.FreeTypeFont, width: int) -> list[str]:
    lines = [""]
    for word in text.split():
        if lines[-1] and font.getlength(f"{lines[-1]} {word}") > width:
            lines.append("")
        for character in f" {word}" if lines[-1] else word:
            if font.getlength(lines[-1] + character) > width:
                lines.append("")
            lines[-1] += character
    return lines


@functools.cache
def _font_file() -> str:
    """Matplotlib's DejaVu is the same on every machine. Importing the library to find it would be slow."""
    spec = find_spec("matplotlib")
    assert spec and spec.origin
    return str(Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf" / "DejaVuSans.ttf")


@functools.lru_cache(maxsize=16)
def _font(size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(_font_file(), size, layout_engine=ImageFont.Layout.BASIC)


@functools.cache
def _characters() -> frozenset[int]:
    from matplotlib.ft2font import FT2Font

    return frozenset(FT2Font(_font_file()).get_charmap())
