"""Things that drive, sail and fly."""

from scotoma.suites.patterns.palette import CHARCOAL, GLASS, GLOW, NAMED, STEEL, WHITE, Colour, darker
from scotoma.suites.patterns.pen import Pen
from scotoma.suites.patterns.stages import meadow, plain, sky
from scotoma.suites.patterns.things.thing import Thing


def _wheels(pen: Pen, y: float, *xs: float) -> None:
    for x in xs:
        pen.circle(x, y, 20, CHARCOAL)
        pen.circle(x, y, 9, STEEL)


def car(pen: Pen, colour: Colour) -> None:
    cabin = "M -96 30 L -96 -4 L -78 -42 Q -75 -48 -66 -48 L 4 -48 Q 12 -48 17 -42 L 42 -13"
    pen.shape(f"{cabin} L 82 -6 Q 98 -3 98 12 L 98 30", colour)
    pen.shape("M -80 -13 L -68 -39 L -33 -39 L -33 -13", GLASS)
    pen.shape("M -25 -13 L -25 -39 L 7 -39 L 29 -13", GLASS)
    pen.line("M -20 -2 L -10 -2")
    pen.oval(89, 6, 6, 5, WHITE)
    _wheels(pen, 28, -56, 58)


def truck(pen: Pen, colour: Colour) -> None:
    pen.box(-96, 18, 96, 36, CHARCOAL, 4)
    pen.box(-98, -56, 28, 22, colour, 4)
    pen.shape("M 34 30 L 34 -34 L 70 -34 L 88 -4 L 98 2 L 98 30", colour)
    pen.shape("M 44 -25 L 65 -25 L 78 -3 L 44 -3", GLASS)
    pen.oval(92, 12, 4, 5, WHITE)
    _wheels(pen, 36, -58, 62)


def bus(pen: Pen, colour: Colour) -> None:
    pen.box(-98, -56, 98, 40, colour, 12)
    for left in (-88, -52, -16, 20):
        pen.box(left, -44, left + 29, -16, GLASS, 4)
    pen.box(60, -44, 88, 6, GLASS, 4)
    _wheels(pen, 38, -62, 62)


def bus_from_front(pen: Pen, colour: Colour) -> None:
    for side in pen.both_sides:
        side.box(24, 30, 42, 58, CHARCOAL, 5)
        side.box(50, -36, 59, -14, CHARCOAL, 3)
    pen.box(-48, -56, 48, 40, colour, 10)
    pen.box(-39, -44, 39, -2, GLASS, 5)
    _nose(pen.at(0, 17, 0.72))


def car_from_front(pen: Pen, colour: Colour) -> None:
    for side in pen.both_sides:
        side.box(36, 20, 58, 48, CHARCOAL, 5)
        side.oval(62, -19, 9, 6, colour)
    pen.shape("M -54 -10 L -42 -43 Q -40 -48 -33 -48 L 33 -48 Q 40 -48 42 -43 L 54 -10", colour)
    pen.shape("M -44 -14 L -35 -40 L 35 -40 L 44 -14", GLASS)
    pen.box(-63, -12, 63, 30, colour, 11)
    _nose(pen.at(0, 5))


def _nose(pen: Pen) -> None:
    for side in pen.both_sides:
        side.circle(45, 0, 10, WHITE)
    pen.box(-25, -7, 25, 9, CHARCOAL, 4)
    pen.box(-66, 17, 66, 28, STEEL, 5)


def car_from_above(pen: Pen, colour: Colour) -> None:
    for side in pen.at(0, 0, turn=90).both_sides:
        for y in (-76, 38):
            side.box(34, y, 51, y + 36, CHARCOAL, 5)
        side.oval(50, -26, 9, 5, colour)
    pen.box(-96, -44, 98, 44, colour, 26)
    pen.shape("M 14 -28 L 40 -35 Q 54 0 40 35 L 14 28 Q 20 0 14 -28", GLASS)
    pen.shape("M -58 -27 L -76 -31 Q -86 0 -76 31 L -58 27", GLASS)
    for side in pen.at(0, 0, turn=90).both_sides:
        side.shape("M 32 -8 L 39 -24 L 39 62 L 32 50", GLASS)
        side.oval(26, -87, 9, 5, WHITE)


def boat(pen: Pen, colour: Colour) -> None:
    pen.line("M 0 -90 L 0 50", width=5)
    pen.shape("M -3 -86 L -3 32 L -78 32", colour)
    pen.shape("M 3 -66 L 66 32 L 3 32", colour)
    pen.shape("M -92 46 L 92 46 Q 80 82 56 90 L -60 90 Q -84 80 -92 46", colour)


def plane(pen: Pen, colour: Colour) -> None:
    pen.shape("M -8 -12 L -30 -46 L -14 -46 L 30 -12", darker(colour, 0.12))
    pen.shape("M -88 -8 L -98 -52 L -80 -52 L -52 -12", colour)
    pen.shape("M -94 -16 L 56 -16 Q 90 -14 99 6 Q 96 18 60 18 L -40 18 Q -80 12 -94 -16", colour)
    pen.shape("M 66 -9 Q 80 -7 86 1 L 66 1", GLASS)
    for x in range(-44, 56, 18):
        pen.circle(x, -4, 4.5, GLASS)
    pen.shape("M -14 8 L -44 54 L -24 54 L 32 8", darker(colour, 0.12))


def rocket(pen: Pen, colour: Colour) -> None:
    pen.shape("M -17 56 Q -22 80 0 100 Q 22 80 17 56", NAMED["orange"])
    pen.flat.shape("M -8 56 Q -10 72 0 84 Q 10 72 8 56", GLOW)
    for side in pen.both_sides:
        side.shape("M 26 4 Q 58 26 54 72 L 20 48", darker(colour, 0.15))
    pen.shape("M 0 -100 C 42 -62 38 10 22 56 L -22 56 C -38 10 -42 -62 0 -100", colour)
    pen.circle(0, -26, 17, STEEL)
    pen.circle(0, -26, 11, GLASS)


CAR = Thing("car", car, 48, meadow)
TRUCK = Thing("truck", truck, 56, meadow)
BUS = Thing("bus", bus, 58, meadow)
BOAT = Thing("boat", boat, 90, plain)
PLANE = Thing("plane", plane, 54, sky)
ROCKET = Thing("rocket", rocket, 100, sky)
