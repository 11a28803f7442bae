"""Draw shapes and paths, with smooth edges."""

from __future__ import annotations

import cmath
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

from PIL import Image, ImageDraw, ImageFont

from scotoma.suites.patterns.palette import INK, WHITE, Colour

Points = tuple[complex, ...]

_CURVE_STEP = 7  # the length of the straight pieces that stand for a curve

SIDE = 384
# Pillow draws hard edges, so the sheet is larger than the image and is shrunk at the end.
_OVERSAMPLING = 3
_SHEET = SIDE * _OVERSAMPLING


@lru_cache(maxsize=1024)
def traced(path: str) -> Points:
    """The points of a path in SVG's notation, using M, L, Q and C, one segment a letter."""
    points: list[complex] = []
    for letter, text in re.findall(r"([MLQC])([^MLQC]+)", path):
        numbers = [float(number) for number in text.split()]
        given = [complex(x, y) for x, y in zip(numbers[::2], numbers[1::2], strict=True)]
        if letter in "ML":
            points += given
        else:
            controls = [points[-1], *given]
            steps = max(8, round(sum(abs(b - a) for a, b in pairwise(controls)) / _CURVE_STEP))
            points += [_bezier(controls, step / steps) for step in range(1, steps + 1)]
    return tuple(points)


def _bezier(controls: list[complex], along: float) -> complex:
    while len(controls) > 1:
        controls = [a + (b - a) * along for a, b in pairwise(controls)]
    return controls[0]


def spokes(count: int, radius: float) -> Points:
    """Points spread evenly round the origin, clockwise from the top."""
    return tuple(cmath.rect(radius, math.tau * (step / count - 0.25)) for step in range(count))


_RING = spokes(48, 1)


def oval(x: float, y: float, half_width: float, half_height: float) -> Points:
    return tuple(complex(x + point.real * half_width, y + point.imag * half_height) for point in _RING)


def box(left: float, top: float, right: float, bottom: float, radius: float = 0) -> Points:
    centres = (
        complex(right - radius, top + radius),
        complex(right - radius, bottom - radius),
        complex(left + radius, bottom - radius),
        complex(left + radius, top + radius),
    )
    if not radius:
        return centres
    return tuple(
        centre + radius * _RING[(12 * corner + step) % 48]
        for corner, centre in enumerate(centres)
        for step in range(0, 13, 3)
    )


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

    def shape(self, path: str | Points, fill: Colour) -> None:
        points = self._placed(path)
        self._canvas.polygon([(point.real, point.imag) for point in points], fill)
        if self._outlined:
            self._stroke([*points, *points[:2]], INK, self._outline_width)

    def box(
        self, left: float, top: float, right: float, bottom: float, fill: Colour, radius: float = 0
    ) -> None:
        self.shape(box(left, top, right, bottom, radius), fill)

    def oval(self, x: float, y: float, half_width: float, half_height: float, fill: Colour) -> None:
        self.shape(oval(x, y, half_width, half_height), fill)

    def circle(self, x: float, y: float, radius: float, fill: Colour) -> None:
        self.cluster([(x, y, radius)], fill)

    def cluster(self, circles: Sequence[tuple[float, float, float]], fill: Colour) -> None:
        """Overlapping circles, each (x, y, radius), with one outline round them all."""
        edge = self._outline_width / 2
        for colour, margin in ((INK, edge), (fill, -edge)) if self._outlined else ((fill, 0),):
            for x, y, radius in circles:
                self._dot(self._on_sheet(complex(x, y)), radius * abs(self._unit) + margin, colour)

    def line(self, path: str | Points, colour: Colour = INK, width: float | None = None) -> None:
        pixels = self._outline_width if width is None else width * abs(self._unit)
        self._stroke(self._placed(path), colour, pixels)

    def rod(self, path: str | Points, colour: Colour, width: float) -> None:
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

    def _placed(self, path: str | Points) -> list[complex]:
        return [self._on_sheet(point) for point in (traced(path) if isinstance(path, str) else path)]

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
