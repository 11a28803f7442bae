"""What colour is it?"""

from collections.abc import Callable
from dataclasses import replace
from random import Random

from scotoma.suites.patterns.palette import (
    CHARCOAL,
    CREAM,
    INK,
    NAMED,
    WOOD,
    Colour,
    contrasting_names,
    nudged,
)
from scotoma.suites.patterns.pen import Pen
from scotoma.suites.patterns.placing import at_home, centre_stage, two_abreast
from scotoma.suites.patterns.scene import Scene
from scotoma.suites.patterns.stages import Stage, meadow, plain, room
from scotoma.suites.patterns.things.creatures import BIRD, BUTTERFLY, FISH, Person
from scotoma.suites.patterns.things.household import BALL, BALLOON, CHAIR, SHIRT, UMBRELLA
from scotoma.suites.patterns.things.objects import HOUSE, MUG, house, post
from scotoma.suites.patterns.things.vehicles import BOAT, BUS, CAR, PLANE, TRUCK

# Each is mostly of the colour that it is given.
_PAINTABLE = (BALL, BALLOON, BIRD, BOAT, BUS, BUTTERFLY, CAR, CHAIR, FISH, MUG, PLANE, SHIRT, TRUCK, UMBRELLA)


def _painted(
    rng: Random, stage: Stage, draw: Callable[[Pen, Colour], None], part: str, subject: str, described: str
) -> Scene:
    shades = {name: nudged(rng, colour, 8) for name, colour in NAMED.items()}
    return Scene(
        stage,
        lambda pen, name: draw(pen, shades[name]),
        contrasting_names(rng),
        subject,
        described,
        which=(
            f"What colour is the {part}?",
            f"Which colour is the {part}?",
            f"Name the colour of the {part}.",
        ),
        whether=(f"Is the {part} {{}}?", f"Is the {part} coloured {{}}?"),
    )


def object_colour(rng: Random) -> Scene:
    thing, mirror = rng.choice(_PAINTABLE), rng.random() < 0.5
    stage, spot = at_home(rng, thing)

    def draw(pen: Pen, colour: Colour) -> None:
        thing.draw(spot.on(pen, mirror=mirror), colour)

    return _painted(rng, stage, draw, thing.name, f"a {thing.name}", f"a {{}} {thing.name}")


def one_of_two(rng: Random) -> Scene:
    thing, other = rng.sample(_PAINTABLE, 2)
    spot, other_spot = rng.sample(two_abreast(rng), 2)
    other_colour = NAMED[rng.choice(list(NAMED))]

    def draw(pen: Pen, colour: Colour) -> None:
        other.draw(other_spot.on(pen), other_colour)
        thing.draw(spot.on(pen), colour)

    both = f"{thing.name} beside a {other.name}"
    return _painted(rng, plain(rng), draw, thing.name, f"a {both}", f"a {{}} {both}")


def house_part(rng: Random) -> Scene:
    stage, spot = at_home(rng, HOUSE)
    part, wall, mirror = rng.choice(("door", "roof")), nudged(rng, CREAM), rng.random() < 0.5

    def draw(pen: Pen, colour: Colour) -> None:
        roof, door = (colour, WOOD) if part == "roof" else (CHARCOAL, colour)
        house(spot.on(pen, mirror=mirror), wall, roof=roof, door=door)

    return _painted(rng, stage, draw, part, "a house", f"a house with a {{}} {part}")


def shirt_colour(rng: Random) -> Scene:
    stage, spot = centre_stage(rng, rng.choice((meadow, room)))
    person = Person.random(rng)

    def draw(pen: Pen, colour: Colour) -> None:
        replace(person, shirt=colour).figure(spot.on(pen))

    return _painted(rng, stage, draw, "shirt", "a child", "a child in a {} shirt")


def traffic_light(rng: Random) -> Scene:
    stage, spot = centre_stage(rng, meadow)
    lamps = {"red": -70, "yellow": -21, "green": 28}

    def draw(pen: Pen, lit: str) -> None:
        pen = spot.on(pen)
        post(pen)
        pen.box(-33, -100, 33, 58, INK, 14)
        for name, y in lamps.items():
            pen.flat.circle(0, y, 22, NAMED[name] if name == lit else CHARCOAL)

    return Scene(
        stage,
        draw,
        rng.sample(list(lamps), 2),
        "a traffic light",
        "a traffic light showing {}",
        which=("What colour is the lit light?", "Which colour is the traffic light showing?"),
        whether=("Is the {} light on?", "Is the traffic light showing {}?"),
    )


SCENES = (object_colour, one_of_two, house_part, shirt_colour, traffic_light)
