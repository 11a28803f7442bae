"""Buildings, plants and tableware, as the scenes draw them."""

from collections.abc import Sequence

from scotoma.suites.patterns.palette import (
    CHARCOAL,
    COFFEE,
    CREAM,
    GLASS,
    GLOW,
    INK,
    LEAF,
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
from scotoma.suites.patterns.stages import meadow, room
from scotoma.suites.patterns.things.household import flame
from scotoma.suites.patterns.things.thing import Thing

BRICK = (176, 92, 72)

# Where apples can hang on `tree` without touching.
BOUGHS = ((-54, -14), (-38, -54), (2, -72), (40, -52), (54, -12), (0, -30), (-22, 12), (22, 12))

_CHERRIES = spokes(8, 54)


def walls(pen: Pen, colour: Colour) -> None:
    pen.box(-76, -22, 76, 92, colour)


def gable(pen: Pen, colour: Colour) -> None:
    pen.shape("M -96 -20 L 0 -92 L 96 -20", colour)


def chimney(pen: Pen) -> None:
    pen.box(42, -88, 68, -30, BRICK)
    pen.box(37, -98, 73, -86, BRICK, 2)


def window(pen: Pen, x: float, y: float, reach: float) -> None:
    pen.box(x - reach, y - reach, x + reach, y + reach, GLASS)
    pen.line((complex(x - reach, y), complex(x + reach, y)))
    pen.line((complex(x, y - reach), complex(x, y + reach)))


def house(pen: Pen, colour: Colour, *, roof: Colour = CHARCOAL, door: Colour = WOOD) -> None:
    walls(pen, colour)
    gable(pen, roof)
    window(pen, 38, 24, 21)
    pen.box(-56, 4, -4, 92, door, 2)
    pen.circle(-14, 52, 4, WHITE)


def doorway(pen: Pen, colour: Colour, is_open: bool) -> None:
    pen.box(-58, -98, 58, 92, WHITE)
    pen.box(-48, -88, 48, 92, INK if is_open else colour)
    if is_open:
        pen.flat.box(-47, 62, 47, 91, CHARCOAL)
        pen.shape("M -48 -88 L -8 -102 L -8 108 L -48 92", colour)
        pen.shape("M -40 -74 L -18 -80 L -18 -14 L -40 -13", lighter(colour, 0.2))
        pen.shape("M -40 22 L -18 24 L -18 86 L -40 78", lighter(colour, 0.2))
    else:
        pen.box(-32, -72, 32, -14, lighter(colour, 0.2))
        pen.box(-32, 22, 32, 76, lighter(colour, 0.2))
    pen.circle(-15 if is_open else 36, 5, 6, GLOW)


def post(pen: Pen) -> None:
    pen.box(-6, 0, 6, 100, STEEL, 2)


def board_on_post(pen: Pen, colour: Colour) -> None:
    """Its white face is centred on (0, -34)."""
    post(pen)
    pen.box(-98, -92, 98, 24, colour, 12)
    pen.flat.box(-88, -82, 88, 14, WHITE, 6)


HOUSE = Thing("house", house, 92, meadow)


def tree(pen: Pen, colour: Colour) -> None:
    pen.shape("M -12 20 L 12 20 Q 12 80 24 100 L -24 100 Q -12 80 -12 20", WOOD)
    crown = [(-50, -12, 36), (-34, -52, 36), (2, -64, 36), (36, -50, 36), (50, -10, 36), (-20, 4, 36)]
    pen.cluster([*crown, (20, 4, 36), (0, -24, 40)], mix(LEAF, colour, 0.08))


def apple(pen: Pen, colour: Colour = NAMED["red"]) -> None:
    pen.line("M 0 -44 Q -2 -72 -12 -86", COFFEE, 9)
    pen.shape("M 0 -62 Q 14 -96 52 -86 Q 40 -54 0 -62", LEAF)
    pen.shape("M 0 -46 C 96 -92 104 52 36 86 Q 18 92 0 82 Q -18 92 -36 86 C -104 52 -96 -92 0 -46", colour)


def flower(pen: Pen, colour: Colour) -> None:
    pen.rod("M 0 0 L 0 96", LEAF, 6)
    for side in pen.both_sides:
        side.shape("M 2 78 Q 12 40 48 42 Q 42 78 2 78", LEAF)
    for petal in spokes(6, 38):
        pen.circle(petal.real, petal.imag - 36, 24, colour)
    pen.circle(0, -36, 21, mix(GLOW, WHITE, 0.5))


def mushroom(pen: Pen, colour: Colour) -> None:
    pen.shape("M -22 0 L 22 0 Q 40 80 22 82 L -22 82 Q -40 80 -22 0", CREAM)
    pen.shape("M -90 8 C -86 -108 86 -108 90 8 Q 0 30 -90 8", colour)
    for x, y, radius in ((-48, -16, 12), (-6, -48, 14), (44, -20, 13), (0, -6, 8)):
        pen.flat.circle(x, y, radius, WHITE)


TREE = Thing("tree", tree, 100, meadow)
APPLE = Thing("apple", lambda pen, _: apple(pen), 88, room)
FLOWER = Thing("flower", flower, 100, meadow)
MUSHROOM = Thing("mushroom", mushroom, 82, meadow)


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
