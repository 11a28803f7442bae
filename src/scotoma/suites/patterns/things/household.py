"""Things found about the house."""

from scotoma.suites.patterns.palette import (
    CHARCOAL,
    CREAM,
    GLOW,
    INK,
    NAMED,
    STEEL,
    WHITE,
    WOOD,
    Colour,
    darker,
    lighter,
    mix,
)
from scotoma.suites.patterns.pen import Pen, spokes
from scotoma.suites.patterns.stages import plain, room, sky
from scotoma.suites.patterns.things.thing import Thing


def chair(pen: Pen, colour: Colour) -> None:
    for side in pen.both_sides:
        side.box(28, -90, 39, 80, darker(colour, 0.15), 3)
        side.box(42, 24, 54, 98, colour, 3)
    for top in (-96, -56):
        pen.box(-44, top, 44, top + 26, colour, 6)
    pen.shape("M -40 -2 L 40 -2 L 57 20 L -57 20", lighter(colour, 0.15))
    pen.box(-58, 19, 58, 33, colour, 3)


def table(pen: Pen, colour: Colour) -> None:
    """Its top is at y = -46, and its feet at 46."""
    for side in pen.both_sides:
        side.box(72, -38, 85, 46, darker(colour, 0.12), 2)
    pen.box(-98, -46, 98, -33, colour, 4)


def umbrella(pen: Pen, colour: Colour, *, closed: bool = False) -> None:
    pen.rod("M 0 -96 L 0 76 C 0 102 -32 102 -32 76", CHARCOAL, 5)
    if closed:
        pen.shape("M -3 -86 L 3 -86 L 19 42 L 7 35 L 0 46 L -7 35 L -19 42", colour)
        pen.line("M 0 -70 L -7 35")
        pen.box(-16, -2, 16, 8, darker(colour), 2)
        return
    hem = "Q 72 -22 48 -4 Q 24 -22 0 -4 Q -24 -22 -48 -4 Q -72 -22 -96 -4"
    pen.shape(f"M -96 -4 Q -84 -82 0 -84 Q 84 -82 96 -4 {hem}", colour)
    for side in pen.both_sides:
        side.line("M 0 -4 L 0 -84 Q 44 -62 48 -4")


def shirt(pen: Pen, colour: Colour) -> None:
    right = "M -26 -84 Q 0 -58 26 -84 L 60 -74 L 99 -32 L 74 -6 L 56 -24 L 58 84"
    pen.shape(f"{right} L -58 84 L -56 -24 L -74 -6 L -99 -32 L -60 -74", colour)
    pen.line("M -34 -81 Q 0 -44 34 -81")


def balloon(pen: Pen, colour: Colour) -> None:
    pen.line("M 0 40 Q -12 60 0 74 Q 10 86 0 100")
    pen.shape("M 0 28 L 9 44 L -9 44", colour)
    pen.shape("M 0 34 C -66 14 -76 -98 0 -98 C 76 -98 66 14 0 34", colour)
    pen.line("M -34 -52 Q -30 -74 -14 -80", lighter(colour, 0.6), 6)


def ball(pen: Pen, colour: Colour) -> None:
    pen.circle(0, 0, 80, colour)
    pen.line("M -80 0 L 80 0")
    for side in pen.both_sides:
        side.line("M 0 80 L 0 -80")
        side.line("M 56 -56 Q 14 0 56 56")


def gift(pen: Pen, colour: Colour) -> None:
    for side in pen.both_sides:
        side.shape("M 0 -44 C 20 -104 84 -64 0 -44", CREAM)
    pen.box(-68, -20, 68, 80, colour, 3)
    pen.box(-78, -46, 78, -16, colour, 4)
    pen.box(-11, -46, 11, 80, CREAM)


def pencil(pen: Pen, colour: Colour) -> None:
    pen.box(-98, -14, -70, 14, NAMED["pink"], 7)
    pen.shape("M 58 -14 L 98 0 L 58 14", lighter(WOOD, 0.5))
    pen.shape("M 85 -4.5 L 98 0 L 85 4.5", INK)
    pen.box(-70, -14, 58, 14, colour)
    pen.flat.box(-69, -4, 57, 4, darker(colour, 0.15))
    pen.box(-80, -14, -66, 14, STEEL)


def flame(pen: Pen) -> None:
    """It rises from the origin."""
    pen.shape("M 0 0 C -32 -4 -18 -40 0 -64 C 18 -40 32 -4 0 0", NAMED["orange"])
    pen.flat.shape("M 0 -4 C -16 -8 -10 -24 0 -40 C 10 -24 16 -8 0 -4", GLOW)


def candle(pen: Pen, colour: Colour, lit: bool) -> None:
    if lit:
        pen.flat.circle(0, -60, 42, lighter(GLOW, 0.45))
        flame(pen.at(0, -32))
    pen.line("M 0 -22 L 0 -40", width=4)
    pen.box(-24, -24, 24, 86, colour, 5)
    pen.shape("M -60 80 L 60 80 Q 52 98 34 98 L -34 98 Q -52 98 -60 80", STEEL)


def lamp(pen: Pen, colour: Colour, lit: bool) -> None:
    if lit:
        pen.flat.circle(0, -36, 72, lighter(GLOW, 0.4))
        for ray in spokes(12, 1):
            pen.at(0, -36).line((ray * 78, ray * 92), mix(GLOW, NAMED["orange"], 0.5), 5)
    pen.box(-5, 0, 5, 88, colour)
    pen.shape("M -40 98 Q -38 76 0 76 Q 38 76 40 98", colour)
    pen.circle(0, -4, 17, WHITE if lit else STEEL)
    pen.shape("M -30 -80 L 30 -80 L 54 -6 L -54 -6", GLOW if lit else darker(STEEL, 0.25))


def padlock(pen: Pen, colour: Colour, unlocked: bool) -> None:
    if unlocked:
        pen.rod("M 14 16 L 14 -50 C 14 -104 88 -104 88 -50 L 88 -28", STEEL, 15)
    else:
        pen.rod("M 14 16 L 14 -28 C 14 -82 -60 -82 -60 -28 L -60 16", STEEL, 15)
    pen.box(-84, 0, 38, 96, colour, 12)
    pen.flat.circle(-23, 38, 12, INK)
    pen.flat.shape("M -27 40 L -19 40 L -14 72 L -32 72", INK)


CHAIR = Thing("chair", chair, 98, room)
UMBRELLA = Thing("umbrella", umbrella, 98, plain)
SHIRT = Thing("T-shirt", shirt, 84, plain)
BALLOON = Thing("balloon", balloon, 100, sky)
BALL = Thing("ball", ball, 80, room)
GIFT = Thing("gift", gift, 80, room)
PENCIL = Thing("pencil", pencil, 14, plain)
