"""A pen that draws outlined, anti-aliased shapes, and can be moved, scaled, turned and mirrored."""

from __future__ import annotations

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from PIL import Image, ImageDraw, ImageFont

from scotoma.suites.patterns import paths
from scotoma.suites.patterns.palette import INK, WHITE, Colour

SIDE = 384
# Pillow draws hard edges, so the sheet is larger than the picture and is shrunk at the end.
_OVERSAMPLING = 3
_SHEET = SIDE * _OVERSAMPLING


@dataclass(frozen=True)
class Pen:
    """On a blank sheet, x runs rightwards and y downwards, both from 0 to 100."""

    _sheet: Image.Image
    _canvas: ImageDraw.ImageDraw
    _origin: complex = 0j
    _unit: complex = _SHEET / 100
    _mirrored: bool = False
    _outlined: bool = True

    @classmethod
    def on_blank_sheet(cls) -> Pen:
        sheet = Image.new("RGB", (_SHEET, _SHEET), WHITE)
        return cls(sheet, ImageDraw.Draw(sheet))

    def picture(self) -> Image.Image:
        return self._sheet.reduce(_OVERSAMPLING)

    def at(self, x: float, y: float, scale: float = 1, *, turn: float = 0, mirror: bool = False) -> Pen:
        """A pen with its origin at (x, y), turned clockwise by `turn` degrees."""
        change = cmath.rect(scale, math.radians(-turn if self._mirrored else turn))
        origin = self._on_sheet(complex(x, y))
        return replace(self, _origin=origin, _unit=self._unit * change, _mirrored=self._mirrored != mirror)

    @property
    def flat(self) -> Pen:
        """A pen that leaves its shapes without an outline."""
        return replace(self, _outlined=False)

    @property
    def both_sides(self) -> tuple[Pen, Pen]:
        """This pen and its mirror image, for symmetrical things."""
        return self, self.at(0, 0, mirror=True)

    def shape(self, path: str | paths.Points, fill: Colour) -> None:
        points = self._placed(path)
        self._canvas.polygon([(point.real, point.imag) for point in points], fill)
        if self._outlined:
            self._stroke([*points, *points[:2]], INK, self._outline_width)

    def box(
        self, left: float, top: float, right: float, bottom: float, fill: Colour, radius: float = 0
    ) -> None:
        self.shape(paths.box(left, top, right, bottom, radius), fill)

    def oval(self, x: float, y: float, half_width: float, half_height: float, fill: Colour) -> None:
        self.shape(paths.oval(x, y, half_width, half_height), fill)

    def circle(self, x: float, y: float, radius: float, fill: Colour) -> None:
        self.cluster([(x, y, radius)], fill)

    def cluster(self, circles: Sequence[tuple[float, float, float]], fill: Colour) -> None:
        """Overlapping circles, each (x, y, radius), with one outline round them all."""
        edge = self._outline_width / 2
        for colour, margin in ((INK, edge), (fill, -edge)) if self._outlined else ((fill, 0),):
            for x, y, radius in circles:
                self._dot(self._on_sheet(complex(x, y)), radius * abs(self._unit) + margin, colour)

    def line(self, path: str | paths.Points, colour: Colour = INK, width: float | None = None) -> None:
        pixels = self._outline_width if width is None else width * abs(self._unit)
        self._stroke(self._placed(path), colour, pixels)

    def rod(self, path: str | paths.Points, colour: Colour, width: float) -> None:
        """A thick line with an outline."""
        self.line(path, INK, width + 2 * self._outline_width / abs(self._unit))
        self.line(path, colour, width)

    def text(self, x: float, y: float, words: str, size: float, colour: Colour = INK) -> None:
        """Bold, centred text. It is never turned or mirrored."""
        centre, pixels = self._on_sheet(complex(x, y)), round(size * abs(self._unit))
        where = (round(centre.real), round(centre.imag))
        self._canvas.text(where, words, colour, _font(pixels), anchor="mm", stroke_width=pixels // 36)

    @property
    def _outline_width(self) -> float:
        return min(9, max(4, 2.4 * abs(self._unit)))

    def _on_sheet(self, point: complex) -> complex:
        return self._origin + self._unit * (-point.conjugate() if self._mirrored else point)

    def _placed(self, path: str | paths.Points) -> list[complex]:
        return [self._on_sheet(point) for point in (paths.traced(path) if isinstance(path, str) else path)]

    def _stroke(self, points: list[complex], colour: Colour, width: float) -> None:
        self._canvas.line([(point.real, point.imag) for point in points], colour, round(width))
        for point in points:  # round joints and ends
            self._dot(point, width / 2 - 0.5, colour)

    def _dot(self, centre: complex, radius: float, colour: Colour) -> None:
        x, y = centre.real, centre.imag
        if radius > 0:
            self._canvas.ellipse((x - radius, y - radius, x + radius, y + radius), colour)


@lru_cache(maxsize=64)
def _font(pixels: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(pixels)
