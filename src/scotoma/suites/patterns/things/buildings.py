"""Houses, doors and street signs."""

from scotoma.suites.patterns.palette import CHARCOAL, GLASS, GLOW, INK, STEEL, WHITE, WOOD, Colour, lighter
from scotoma.suites.patterns.pen import Pen
from scotoma.suites.patterns.stages import meadow
from scotoma.suites.patterns.things.thing import Thing

BRICK = (176, 92, 72)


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
