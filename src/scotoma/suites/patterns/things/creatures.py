"""Animals and people, as the scenes draw them."""

from __future__ import annotations

from dataclasses import dataclass
from random import Random

from scotoma.suites.patterns.palette import (
    CHARCOAL,
    COFFEE,
    HAIRS,
    INK,
    NAMED,
    SKINS,
    WHITE,
    Colour,
    bright,
    darker,
    lighter,
    mix,
)
from scotoma.suites.patterns.pen import Pen, oval
from scotoma.suites.patterns.stages import meadow, room, sea
from scotoma.suites.patterns.things.thing import Thing

_BEAK = (244, 170, 60)
_SNAIL = (226, 204, 160)
_GREY_FUR, _GINGER_FUR = (164, 168, 178), (240, 168, 92)


def _eye(pen: Pen, x: float, y: float, radius: float) -> None:
    pen.circle(x, y, radius, WHITE)
    pen.flat.circle(x + radius / 5, y, radius / 2, INK)


def fish(pen: Pen, colour: Colour) -> None:
    fin = darker(colour, 0.12)
    pen.shape("M -46 0 L -98 -42 Q -82 0 -98 42", fin)
    pen.shape("M -20 -34 Q -8 -72 40 -40", fin)
    pen.shape("M -6 36 Q -4 68 32 40", fin)
    pen.shape("M -60 0 C -20 -62 66 -62 98 0 C 66 62 -20 62 -60 0", colour)
    pen.shape("M 22 4 Q -4 -10 -10 8 Q -2 26 22 4", fin)
    pen.line("M 42 -28 Q 28 0 42 28")
    pen.line("M 76 14 Q 84 16 91 11")
    _eye(pen, 64, -10, 10)


def bird(pen: Pen, colour: Colour) -> None:
    for x in (-6, 18):
        pen.at(x, 0).line("M 0 40 L 0 76 L 14 76", width=4)
    pen.shape("M -40 -4 L -98 -24 L -88 12 L -40 28", darker(colour, 0.12))
    pen.shape("M 68 -54 L 99 -41 L 68 -29", _BEAK)
    pen.cluster([(0, 6, 48), (-18, 8, 38), (40, -42, 33)], colour)
    pen.shape("M 22 -4 Q -10 -24 -46 2 Q -4 44 22 -4", darker(colour, 0.12))
    _eye(pen, 50, -48, 8)


def duck(pen: Pen, colour: Colour) -> None:
    pen.shape("M -92 -14 Q -60 8 -20 -4 L 46 -6 C 88 16 76 74 20 74 L -24 74 Q -88 68 -92 -14", colour)
    pen.shape("M 62 -46 Q 84 -40 99 -44 Q 96 -20 60 -24", _BEAK)
    pen.circle(34, -38, 36, colour)
    pen.shape("M 26 26 Q -10 10 -52 22 Q -30 62 8 52 Q 28 44 26 26", darker(colour, 0.12))
    _eye(pen, 46, -47, 8)


def snail(pen: Pen, colour: Colour) -> None:
    for x, lean in ((62, -8), (78, 10)):
        pen.rod(f"M {x} -10 L {x + lean} -42", _SNAIL, 4)
        _eye(pen, x + lean, -46, 8)
    pen.shape("M -98 60 Q -70 36 44 32 L 48 0 C 50 -26 92 -26 92 2 Q 94 60 50 60", _SNAIL)
    pen.line("M 72 8 Q 80 14 88 6")
    pen.circle(-14, -6, 54, colour)
    pen.line("M -14 -6 C 0 -16 8 10 -14 12 C -42 12 -40 -32 -12 -32 C 30 -32 32 32 -14 34")


def butterfly(pen: Pen, colour: Colour) -> None:
    for side in pen.both_sides:
        side.shape("M 4 4 C 90 -10 86 84 40 76 Q 10 68 4 4", colour)
        side.shape("M 4 -8 C 30 -90 112 -92 94 -30 Q 80 14 4 6", colour)
        side.flat.circle(62, -36, 13, lighter(colour))
        side.flat.circle(42, 42, 9, lighter(colour))
        side.line("M 2 -40 Q 8 -66 20 -74")
    pen.oval(0, 4, 8, 48, INK)


def cat(pen: Pen, colour: Colour, *, from_behind: bool = False) -> None:
    fur = mix(_GREY_FUR, _GINGER_FUR, colour[0] / 255)  # a green cat would be hard to recognise
    tail = "M 0 82 Q 72 100 72 52 Q 70 32 82 22"
    if not from_behind:
        pen.rod(tail, darker(fur, 0.15), 12)
    pen.shape("M -26 -16 C -62 24 -66 94 -34 94 L 34 94 C 66 94 62 24 26 -16", fur)
    for side in pen.both_sides:
        side.shape("M 12 -74 L 46 -98 L 48 -48", fur)
    pen.oval(0, -42, 51, 41, fur)
    if from_behind:
        for y in (-62, -44, 18, 36, 54):
            pen.at(0, y).line("M -22 0 Q 0 8 22 0", darker(fur, 0.25), 6)
        pen.rod(tail, darker(fur, 0.15), 12)
        return
    pen.flat.oval(0, 30, 20, 26, lighter(fur, 0.6))
    for side in pen.both_sides:
        side.oval(19, 86, 16, 10, lighter(fur, 0.6))
        side.oval(20, -49, 9, 10, WHITE)
        side.flat.oval(20, -49, 4, 8, INK)
        side.line("M 0 -30 Q 4 -16 14 -22")
        side.line("M 66 -38 L 30 -30 L 66 -20")
    pen.shape("M -6 -36 L 6 -36 L 0 -28", NAMED["pink"])


FISH = Thing("fish", fish, 56, sea)
BIRD = Thing("bird", bird, 78, meadow)
DUCK = Thing("duck", duck, 74, meadow)
SNAIL = Thing("snail", snail, 60, meadow)
BUTTERFLY = Thing("butterfly", butterfly, 76, meadow)
CAT = Thing("cat", cat, 96, room)


@dataclass(frozen=True)
class Person:
    skin: Colour
    hair: Colour
    shirt: Colour
    long_hair: bool

    @classmethod
    def random(cls, rng: Random) -> Person:
        return cls(rng.choice(SKINS), rng.choice(HAIRS), bright(rng), rng.random() < 0.4)

    def head(self, pen: Pen, *, eyes_closed: bool = False, sad: bool = False) -> None:
        self._skull(pen)
        pen.oval(0, 6, 62, 68, self.skin)
        pen.shape("M -63 -4 C -76 -98 76 -98 63 -4 Q 52 -34 24 -44 Q -36 -26 -52 -32", self.hair)
        for side in pen.both_sides:
            if eyes_closed:
                side.line("M 12 0 Q 26 13 40 0", width=4)
            else:
                side.oval(26, 0, 13, 13, WHITE)
                side.flat.circle(26, 1, 7, INK)
        pen.line("M 0 12 Q 10 26 -2 27", darker(self.skin, 0.35), 3)
        pen.line("M -24 56 Q 0 30 24 56" if sad else "M -26 42 Q 0 68 26 42", width=4.5)

    def figure(self, pen: Pen, *, from_behind: bool = False) -> None:
        for side in pen.both_sides:
            side.box(2, 30, 25, 92, CHARCOAL)
            side.box(1, 88, 31, 99, COFFEE, 5)
            side.rod("M 34 -8 L 46 32", self.skin, 11)
        right = "M -24 -30 L 24 -30 Q 40 -26 49 2 L 31 9 L 29 42"
        pen.shape(f"{right} L -29 42 L -31 9 L -49 2 Q -40 -26 -24 -30", self.shirt)
        head = pen.at(0, -60, 0.5)
        if from_behind:
            head.box(-20, 40, 20, 72, self.skin, 8)
            self._skull(head)
            if not self.long_hair:
                head.shape("M -63 -4 C -76 -98 76 -98 63 -4 Q 60 56 0 56 Q -60 56 -63 -4", self.hair)
        else:
            self.head(head)

    def _skull(self, pen: Pen) -> None:
        if self.long_hair:
            pen.shape("M -78 84 L -76 -4 C -78 -102 78 -102 76 -4 L 78 84 Q 0 96 -78 84", self.hair)
        else:
            for side in pen.both_sides:
                side.circle(63, 10, 13, self.skin)


def glasses(pen: Pen, colour: Colour) -> None:
    for side in pen.both_sides:
        rim = oval(28, 1, 22, 20)
        side.line((*rim, rim[0]), darker(colour, 0.55), 6)
        side.line("M 0 -4 L 7 -2", darker(colour, 0.55), 6)
        side.line("M 50 -2 L 64 -6", darker(colour, 0.55), 6)


def hat(pen: Pen, colour: Colour) -> None:
    """It fits a `Person.head` drawn with the same pen."""
    pen.shape("M -60 -46 L -52 -104 Q 0 -120 52 -104 L 60 -46", colour)
    pen.shape("M -60 -46 L -57 -66 L 57 -66 L 60 -46", darker(colour, 0.45))
    pen.box(-96, -50, 96, -34, colour, 8)


def snowman(pen: Pen) -> None:
    for side in pen.both_sides:
        side.line("M 30 10 L 72 -14 L 86 -12 L 72 -14 L 76 -30", COFFEE, 4)
    pen.circle(0, 56, 44, WHITE)
    pen.circle(0, 8, 35, WHITE)
    pen.circle(0, -44, 28, WHITE)
    for x, y in ((-10, -51), (10, -51), (0, 6), (0, 22), (0, 58)):
        pen.flat.circle(x, y, 3.8, INK)
    pen.line("M -11 -32 Q 0 -24 11 -32")
    pen.shape("M -2 -46 L 24 -40 L -2 -37", NAMED["orange"])


def scarf(pen: Pen, colour: Colour) -> None:
    """It fits a `snowman` drawn with the same pen."""
    pen.shape("M 10 -14 L 26 -16 L 34 30 L 15 33", colour)
    pen.box(-31, -23, 31, -7, colour, 7)
