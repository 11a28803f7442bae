"""How many are there? Except on a die, the image with more has all of the other's in the same places."""

from collections.abc import Callable
from random import Random

from scotoma.suites.patterns.palette import GLASS, INK, WHITE, WOOD, bright, bright_colours, darker, lighter
from scotoma.suites.patterns.pen import Pen
from scotoma.suites.patterns.placing import at_home, centre_stage, scattered
from scotoma.suites.patterns.scene import Scene
from scotoma.suites.patterns.stages import Stage, plain
from scotoma.suites.patterns.things.everyday import EVERYDAY
from scotoma.suites.patterns.things.objects import BOUGHS, CAKE, HOUSE, TREE, apple, cake, gable, tree, walls

# From two, so that every noun is plural.
_NUMBERS = {"two": 2, "three": 3, "four": 4, "five": 5, "six": 6}


def _counted(rng: Random, stage: Stage, draw: Callable[[Pen, int], None], plural: str, scene: str) -> Scene:
    """`scene` has a `{}` for the things counted."""
    return Scene(
        stage,
        lambda pen, number: draw(pen, _NUMBERS[number]),
        rng.sample(list(_NUMBERS), 2),
        scene.format(plural),
        scene.format(f"exactly {{}} {plural}"),
        which=(f"How many {plural} are there?", f"How many {plural} can you see?", f"Count the {plural}."),
        whether=(f"Are there exactly {{}} {plural}?", f"Can you see exactly {{}} {plural}?"),
    )


def scattered_things(rng: Random) -> Scene:
    thing, spots = rng.choice(EVERYDAY), scattered(rng)
    colours = bright_colours(rng, 6) if rng.random() < 0.5 else [bright(rng)] * 6

    def draw(pen: Pen, number: int) -> None:
        for spot, colour in zip(spots, colours[:number], strict=False):
            thing.draw(spot.on(pen), colour)

    return _counted(rng, plain(rng), draw, thing.plural, "{}")


def one_kind_of_two(rng: Random) -> Scene:
    (thing, other), (colour, other_colour) = rng.sample(EVERYDAY, 2), bright_colours(rng, 2)
    spots, others = scattered(rng), rng.randint(2, 3)

    def draw(pen: Pen, number: int) -> None:
        for spot in spots[:number]:
            thing.draw(spot.on(pen), colour)
        for spot in spots[-others:]:
            other.draw(spot.on(pen), other_colour)

    return _counted(rng, plain(rng), draw, thing.plural, f"{{}} and some {other.plural}")


def die_dots(rng: Random) -> Scene:
    stage, spot = centre_stage(rng, plain)
    turn, colour = rng.uniform(-20, 20), bright(rng)
    face, dot = rng.choice(((WHITE, INK), (WHITE, darker(colour)), (darker(colour, 0.25), WHITE)))

    def draw(pen: Pen, number: int) -> None:
        pen = spot.on(pen, turn=turn)
        pen.box(-84, -84, 84, 84, face, 24)
        # A die's dots come in opposite pairs, with one in the middle for an odd number.
        for x, y in ((46, -46), (46, 46), (46, 0))[: number // 2]:
            pen.flat.cluster([(x, y, 16), (-x, -y, 16)], dot)
        if number % 2:
            pen.flat.circle(0, 0, 16, dot)

    return _counted(rng, stage, draw, "dots", "one face of a die with {}")


def cake_candles(rng: Random) -> Scene:
    stage, spot = at_home(rng, CAKE)
    icing, candles = (
        bright(rng),
        list(zip(rng.sample(range(-70, 71, 28), 6), bright_colours(rng, 6), strict=True)),
    )

    def draw(pen: Pen, number: int) -> None:
        cake(spot.on(pen), icing, candles[:number])

    return _counted(rng, stage, draw, "candles", "a cake with {}")


def tree_apples(rng: Random) -> Scene:
    stage, spot = at_home(rng, TREE)
    tint, boughs = bright(rng), rng.sample(BOUGHS, 6)

    def draw(pen: Pen, number: int) -> None:
        tree(spot.on(pen), tint)
        for x, y in boughs[:number]:
            apple(spot.on(pen).at(x, y, 0.19))

    return _counted(rng, stage, draw, "apples", "a tree with {}")


def house_windows(rng: Random) -> Scene:
    stage, spot = at_home(rng, HOUSE)
    wall, roof = bright_colours(rng, 2)
    places = rng.sample([(-54, 8), (-18, 8), (18, 8), (54, 8), (-48, 56), (48, 56)], 6)

    def draw(pen: Pen, number: int) -> None:
        pen = spot.on(pen)
        walls(pen, lighter(wall, 0.25))
        gable(pen, darker(roof))
        pen.box(-17, 40, 17, 92, WOOD, 2)
        pen.circle(9, 68, 3, WHITE)
        for x, y in places[:number]:  # one pane each, so that panes cannot be counted instead
            pen.box(x - 12, y - 15, x + 12, y + 15, GLASS)
            pen.box(x - 14.5, y + 15, x + 14.5, y + 20, WHITE)

    return _counted(rng, stage, draw, "windows", "a house with {}")


SCENES = (scattered_things, one_kind_of_two, die_dots, cake_candles, tree_apples, house_windows)
