"""Where is it? Left and right are the viewer's."""

from collections.abc import Callable
from random import Random

from scotoma.suites.patterns.palette import WHITE, WOOD, bright, bright_colours, darker, nudged
from scotoma.suites.patterns.pen import Pen
from scotoma.suites.patterns.placing import Spot, standing, two_abreast
from scotoma.suites.patterns.scene import Scene
from scotoma.suites.patterns.stages import Stage, plain, room
from scotoma.suites.patterns.things.creatures import CAT, DUCK
from scotoma.suites.patterns.things.everyday import EVERYDAY
from scotoma.suites.patterns.things.household import BALL, GIFT, table
from scotoma.suites.patterns.things.objects import APPLE, CAKE, MUG

_ROOM_FLOOR = 90


def _relation(
    stage: Stage, draw: Callable[[Pen, str], None], values: tuple[str, str], name: str, landmark: str
) -> Scene:
    """The values are prepositions, and `draw` is given one of them."""
    phrases = {f"{value} the {landmark}": value for value in values}
    return Scene(
        stage,
        lambda pen, phrase: draw(pen, phrases[phrase]),
        tuple(phrases),
        f"a {name} and a {landmark}",
        f"a {name} and a {landmark}, with the {name} {{}}",
        which=(f"Where is the {name}?", f"Where do you see the {name}?"),
        whether=(f"Is the {name} {{}}?",),
    )


def _swapped(rng: Random, spots: list[Spot], values: tuple[str, str]) -> Scene:
    (thing, landmark), (colour, landmark_colour) = rng.sample(EVERYDAY, 2), bright_colours(rng, 2)

    def draw(pen: Pen, where: str) -> None:
        place = values.index(where)
        thing.draw(spots[place].on(pen), colour)
        landmark.draw(spots[1 - place].on(pen), landmark_colour)

    return _relation(plain(rng), draw, values, thing.name, landmark.name)


def left_or_right(rng: Random) -> Scene:
    return _swapped(rng, two_abreast(rng), ("left of", "right of"))


def above_or_below(rng: Random) -> Scene:
    return _swapped(rng, [Spot(spot.y, spot.x, spot.scale) for spot in two_abreast(rng)], ("above", "below"))


def on_or_under(rng: Random) -> Scene:
    thing, colour = rng.choice((APPLE, BALL, CAKE, CAT, DUCK, GIFT, MUG)), bright(rng)
    desk = standing(rng.uniform(46, 54), _ROOM_FLOOR, 46, rng.uniform(0.4, 0.45))
    x, scale, wood = desk.x + rng.uniform(-11, 11), rng.uniform(0.125, 0.145), nudged(rng, WOOD, 20)
    levels = {"on": desk.y - 46 * desk.scale, "under": _ROOM_FLOOR}

    def draw(pen: Pen, where: str) -> None:
        table(desk.on(pen), wood)
        thing.draw(standing(x, levels[where], thing.foot, scale).on(pen), colour)

    return _relation(room(rng), draw, ("on", "under"), thing.name, "table")


def inside_or_outside(rng: Random) -> Scene:
    thing, (colour, edge) = rng.choice(EVERYDAY), bright_colours(rng, 2)
    figure, (across, down) = rng.choice(("circle", "square")), rng.choices((-1, 1), k=2)
    x, y = 50 + across * rng.uniform(15, 19), 50 + down * rng.uniform(8, 19)
    spots = {
        "inside": Spot(x, y, 0.14),
        "outside": Spot(50 - across * 31, 50 - down * rng.uniform(8, 30), 0.14),
    }

    def draw(pen: Pen, where: str) -> None:
        for reach, fill in ((27, darker(edge, 0.1)), (24.5, WHITE)):
            if figure == "circle":
                pen.flat.circle(x, y, reach, fill)
            else:
                pen.flat.box(x - reach, y - reach, x + reach, y + reach, fill)
        thing.draw(spots[where].on(pen), colour)

    return _relation(plain(rng), draw, ("inside", "outside"), thing.name, figure)


def in_front_or_behind(rng: Random) -> Scene:
    thing, colour = rng.choice((APPLE, BALL, CAT)), bright(rng)
    side, cardboard = rng.choice((-1, 1)), nudged(rng, (206, 160, 104))
    crate, scale = Spot(50 - side * rng.uniform(8, 14), 63, 0.25), rng.uniform(0.2, 0.23)
    floors = {"in front of": 96, "behind": 82}

    def draw(pen: Pen, where: str) -> None:
        spot = standing(crate.x + side * 27, floors[where], thing.foot, scale)
        if where == "behind":
            thing.draw(spot.on(pen), colour)
        box = crate.on(pen)
        box.box(-100, -70, 100, 100, cardboard)
        box.shape("M -100 -70 L -84 -96 L 84 -96 L 100 -70", darker(cardboard, 0.1))
        box.shape("M -14 -24 L -14 -70 L -11 -96 L 11 -96 L 14 -70 L 14 -24", darker(cardboard, 0.25))
        if where != "behind":
            thing.draw(spot.on(pen), colour)

    return _relation(room(rng), draw, ("in front of", "behind"), thing.name, "box")


def side_of_picture(rng: Random) -> Scene:
    thing = rng.choice(EVERYDAY)
    colour, (near, far) = bright(rng), two_abreast(rng)
    spots = rng.choice(
        (
            {"on the left": near, "on the right": far},
            {"at the top": Spot(near.y, near.x, near.scale), "at the bottom": Spot(far.y, far.x, far.scale)},
        )
    )
    return Scene(
        plain(rng),
        lambda pen, where: thing.draw(spots[where].on(pen), colour),
        tuple(spots),
        f"a small {thing.name}",
        f"a small {thing.name} {{}} of the picture",
        which=(f"Where is the {thing.name}?", f"Where in the picture is the {thing.name}?"),
        whether=(f"Is the {thing.name} {{}} of the picture?",),
    )


SCENES = (left_or_right, above_or_below, on_or_under, inside_or_outside, in_front_or_behind, side_of_picture)
