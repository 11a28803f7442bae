"""Faces, figures and what they wear."""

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
)
from scotoma.suites.patterns.paths import oval
from scotoma.suites.patterns.pen import Pen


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
