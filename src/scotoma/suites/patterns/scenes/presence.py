"""Is it there?"""

from collections.abc import Callable
from random import Random

from scotoma.suites.patterns.palette import bright, bright_colours, lighter
from scotoma.suites.patterns.pen import Pen
from scotoma.suites.patterns.placing import at_home, centre_stage, scattered
from scotoma.suites.patterns.scene import Scene
from scotoma.suites.patterns.stages import Stage, plain, room
from scotoma.suites.patterns.things import creatures
from scotoma.suites.patterns.things.everyday import EVERYDAY
from scotoma.suites.patterns.things.objects import BOUGHS, HOUSE, TREE, apple, chimney, house, tree, tumbler


def _feature(
    stage: Stage, draw: Callable[[Pen, bool], None], owner: str, feature: str, *questions: str
) -> Scene:
    """`feature` is worded as in "a hat" or "glasses", and each question is true when it is there."""
    values = (f"with {feature}", f"without {feature}")
    return Scene(
        stage,
        lambda pen, value: draw(pen, value == values[0]),
        values,
        f"a {owner}",
        f"a {owner} {{}}",
        which=(f"How is the {owner} shown?",),
        whether=(*questions, f"Can you see {feature}?"),
        yes_no_share=0.75,
    )


def face_accessory(rng: Random) -> Scene:
    stage, spot = centre_stage(rng, plain)
    person, colour = creatures.Person.random(rng), bright(rng)
    feature, put_on = rng.choice((("glasses", creatures.glasses), ("a hat", creatures.hat)))

    def draw(pen: Pen, present: bool) -> None:
        pen = spot.on(pen).at(0, 10)
        person.head(pen)
        if present:
            put_on(pen, colour)

    return _feature(stage, draw, "person", feature, f"Is the person wearing {feature}?")


def snowman_clothes(rng: Random) -> Scene:
    stage, spot = centre_stage(rng, plain)
    feature, colour = rng.choice(("a hat", "a scarf")), bright(rng)

    def draw(pen: Pen, present: bool) -> None:
        pen = spot.on(pen)
        creatures.snowman(pen)
        if present and feature == "a hat":
            creatures.hat(pen.at(0, -47, 0.45), colour)
        elif present:
            creatures.scarf(pen, colour)

    return _feature(stage, draw, "snowman", feature, f"Is the snowman wearing {feature}?")


def house_chimney(rng: Random) -> Scene:
    stage, spot = at_home(rng, HOUSE)
    (wall, roof), mirror = bright_colours(rng, 2), rng.random() < 0.5

    def draw(pen: Pen, present: bool) -> None:
        pen = spot.on(pen, mirror=mirror)
        if present:
            chimney(pen)
        house(pen, lighter(wall, 0.6), roof=roof)

    return _feature(
        stage, draw, "house", "a chimney", "Does the house have a chimney?", "Is there a chimney?"
    )


def tree_fruit(rng: Random) -> Scene:
    stage, spot = at_home(rng, TREE)
    tint, boughs = bright(rng), rng.sample(BOUGHS, rng.randint(4, 7))

    def draw(pen: Pen, present: bool) -> None:
        tree(spot.on(pen), tint)
        for x, y in boughs if present else ():
            apple(spot.on(pen).at(x, y, 0.18))

    return _feature(
        stage, draw, "tree", "apples", "Are there apples on the tree?", "Does the tree have fruit?"
    )


def drink_straw(rng: Random) -> Scene:
    stage, spot = centre_stage(rng, room, 96)
    (drink, straw), mirror = bright_colours(rng, 2), rng.random() < 0.5

    def draw(pen: Pen, present: bool) -> None:
        tumbler(spot.on(pen, mirror=mirror), lighter(drink, 0.2), straw if present else None)

    return _feature(stage, draw, "drink", "a straw", "Is there a straw in the glass?", "Is there a straw?")


def among_others(rng: Random) -> Scene:
    things = rng.sample(EVERYDAY, rng.randint(3, 5))
    placed = list(zip(things, scattered(rng), bright_colours(rng, 5), strict=False))
    name = things[0].name
    wanted = f"an {name}" if name[0] in "aeiou" else f"a {name}"
    values = (f"with {wanted}", f"without {wanted}")

    def draw(pen: Pen, value: str) -> None:
        for thing, spot, colour in placed if value == values[0] else placed[1:]:
            thing.draw(spot.on(pen), colour)

    others = ", ".join(f"a {thing.name}" for thing in things[1:-1]) + f" and a {things[-1].name}"
    return Scene(
        plain(rng),
        draw,
        values,
        others,
        f"{others}, {{}}",
        which=(),
        whether=(f"Is there {wanted}?", f"Can you see {wanted}?", f"Does the picture show {wanted}?"),
    )


SCENES = (face_accessory, snowman_clothes, house_chimney, tree_fruit, drink_straw, among_others)
