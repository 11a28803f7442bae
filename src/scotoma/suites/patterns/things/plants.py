"""Things that grow."""

from scotoma.suites.patterns.palette import COFFEE, CREAM, GLOW, LEAF, NAMED, WHITE, WOOD, Colour, mix
from scotoma.suites.patterns.paths import spokes
from scotoma.suites.patterns.pen import Pen
from scotoma.suites.patterns.stages import meadow, room
from scotoma.suites.patterns.things.thing import Thing

# Where apples can hang on `tree` without touching.
BOUGHS = ((-54, -14), (-38, -54), (2, -72), (40, -52), (54, -12), (0, -30), (-22, 12), (22, 12))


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
