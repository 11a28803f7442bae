"""Things to eat and to drink from."""

from collections.abc import Sequence

from scotoma.suites.patterns.palette import COFFEE, CREAM, GLASS, NAMED, STEEL, WHITE, Colour, darker, lighter
from scotoma.suites.patterns.paths import spokes
from scotoma.suites.patterns.pen import Pen
from scotoma.suites.patterns.stages import room
from scotoma.suites.patterns.things.household import flame
from scotoma.suites.patterns.things.thing import Thing

_CHERRIES = spokes(8, 54)


def mug(pen: Pen, colour: Colour) -> None:
    pen.rod("M 42 -38 C 104 -48 104 46 42 36", colour, 15)
    pen.shape("M -80 -66 L 48 -66 L 48 46 Q 48 70 24 70 L -56 70 Q -80 70 -80 46", colour)
    pen.box(-83, -72, 51, -60, lighter(colour, 0.2), 6)


def mug_from_above(pen: Pen, colour: Colour) -> None:
    pen.box(40, -11, 97, 11, colour, 9)
    pen.circle(-16, 0, 68, colour)
    pen.circle(-16, 0, 57, lighter(colour, 0.7))
    pen.circle(-16, 0, 49, COFFEE)
    pen.line("M -52 -8 Q -46 -32 -22 -37", lighter(COFFEE), 5)


def bottle(pen: Pen, colour: Colour) -> None:
    neck = "M -12 -88 L 12 -88 L 13 -52 C 16 -32 36 -34 36 -6"
    pen.shape(
        f"{neck} L 36 88 Q 36 98 26 98 L -26 98 Q -36 98 -36 88 L -36 -6 C -36 -34 -16 -32 -13 -52", colour
    )
    pen.box(-15, -99, 15, -84, STEEL, 3)
    pen.box(-36, 20, 36, 54, CREAM)


def tumbler(pen: Pen, drink: Colour | None, straw: Colour | None = None) -> None:
    """The background shows through it, so that an empty one does not seem to hold milk or water."""
    pen.line("M -54 -64 Q 0 -80 54 -64")
    if straw:
        pen.rod("M 12 -38 L 22 -80 L 58 -94", straw, 9)
    if drink:
        pen.flat.shape("M -53 -54 L 53 -54 L 43 86 L -43 86", drink)
        pen.flat.oval(0, -55, 53, 8, lighter(drink, 0.3))
    pen.shape("M -43 82 Q 0 90 43 82 L 42 92 Q 0 102 -42 92", GLASS)
    pen.line("M -38 -36 L -31 62", WHITE, 5)
    pen.line("M -42 92 L -54 -64 Q 0 -48 54 -64 L 42 92")


def cake(pen: Pen, colour: Colour, candles: Sequence[tuple[float, Colour]] = ()) -> None:
    """`candles` gives the x and the colour of each."""
    for x, wax in candles:
        pen.box(x - 5.5, -48, x + 5.5, 0, wax, 2)
        flame(pen.at(x, -50, 0.5))
    pen.box(-84, -4, 84, 72, lighter(colour, 0.25), 8)
    pen.flat.box(-82.5, 42, 82.5, 52, darker(colour, 0.15))
    drips = " ".join(f"Q {x + 14} 40 {x} 16" for x in range(56, -85, -28))
    pen.shape(f"M -84 4 Q -84 -6 -74 -6 L 74 -6 Q 84 -6 84 4 L 84 16 {drips}", CREAM)
    pen.box(-98, 70, 98, 80, WHITE, 5)


def cake_from_side(pen: Pen, colour: Colour) -> None:
    pen = pen.at(0, -28)
    for cherry in sorted(_CHERRIES, key=lambda place: place.imag):
        pen.circle(cherry.real, -14, 10, NAMED["red"])
    cake(pen, colour)


def cake_from_above(pen: Pen, colour: Colour) -> None:
    pen.circle(0, 0, 98, WHITE)
    pen.circle(0, 0, 84, lighter(colour, 0.25))
    pen.cluster([(0, 0, 70), *((drip.real, drip.imag, 14) for drip in spokes(16, 65))], CREAM)
    for cherry in _CHERRIES:
        pen.circle(cherry.real, cherry.imag, 10, NAMED["red"])


MUG = Thing("mug", mug, 70, room)
BOTTLE = Thing("bottle", bottle, 98, room)
CAKE = Thing("cake", cake, 80, room)
