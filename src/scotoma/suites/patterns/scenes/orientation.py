"""Which way does it point? Left and right are the viewer's."""

from collections.abc import Sequence
from random import Random

from scotoma.suites.patterns.palette import bright, darker
from scotoma.suites.patterns.pen import Pen
from scotoma.suites.patterns.placing import at_home, centre_stage
from scotoma.suites.patterns.scene import Scene
from scotoma.suites.patterns.stages import meadow, plain
from scotoma.suites.patterns.things.creatures import BIRD, CAT, DUCK, FISH, SNAIL
from scotoma.suites.patterns.things.figures import ARROW
from scotoma.suites.patterns.things.household import CHAIR, PENCIL, UMBRELLA
from scotoma.suites.patterns.things.objects import BOTTLE, HOUSE, TREE, board_on_post
from scotoma.suites.patterns.things.thing import Thing
from scotoma.suites.patterns.things.vehicles import BOAT, CAR, PLANE, ROCKET, TRUCK

_TURNS = {"right": 0, "down": 90, "left": 180, "up": 270}


def arrow(rng: Random) -> Scene:
    on_sign, colour = rng.random() < 0.5, bright(rng)
    stage, spot = centre_stage(rng, meadow if on_sign else plain)
    subject = "a sign with an arrow" if on_sign else "an arrow"

    def draw(pen: Pen, way: str) -> None:
        if on_sign:
            board_on_post(spot.on(pen), colour)
            spot.on(pen).at(0, -34, 0.45, turn=_TURNS[way]).shape(ARROW, darker(colour))
        else:
            spot.on(pen, turn=_TURNS[way]).shape(ARROW, colour)

    return Scene(
        stage,
        draw,
        rng.choice((("left", "right"), ("up", "down"))),
        subject,
        f"{subject} pointing {{}}",
        which=("Which way does the arrow point?", "Where is the arrow pointing?"),
        whether=("Does the arrow point {}?", "Is the arrow pointing {}?"),
    )


def _facing(rng: Random, things: Sequence[Thing], verb: str) -> Scene:
    thing, colour = rng.choice(things), bright(rng)
    stage, spot = at_home(rng, thing)
    return Scene(
        stage,
        lambda pen, way: thing.draw(spot.on(pen, mirror=way == "left"), colour),
        ("left", "right"),
        f"a {thing.name}",
        f"a {thing.name} {verb} {{}}",
        which=(f"Which way is the {thing.name} {verb}?", f"In which direction is the {thing.name} {verb}?"),
        whether=(f"Is the {thing.name} {verb} {{}}?", f"Is the {thing.name} {verb} to the {{}}?"),
    )


def animal_facing(rng: Random) -> Scene:
    return _facing(rng, (BIRD, DUCK, FISH, SNAIL), "facing")


def vehicle_heading(rng: Random) -> Scene:
    return _facing(rng, (CAR, PLANE, TRUCK), "heading")


def _turned(rng: Random, thing: Thing, turns: dict[str, float], question: str) -> Scene:
    stage, spot = centre_stage(rng, plain)
    colour, subject = bright(rng), f"a {thing.name}"
    return Scene(
        stage,
        lambda pen, way: thing.draw(spot.on(pen, turn=turns[way]), colour),
        tuple(turns),
        subject,
        subject + " that is {}",
        which=(question, f"How is the {thing.name} oriented?"),
        whether=(f"Is the {thing.name} {{}}?",),
    )


def upside_down(rng: Random) -> Scene:
    thing = rng.choice((BOAT, BOTTLE, CAR, CAT, CHAIR, HOUSE, TREE, UMBRELLA))
    return _turned(rng, thing, {"upright": 0, "upside down": 180}, f"Which way up is the {thing.name}?")


def vertical_or_horizontal(rng: Random) -> Scene:
    thing, to_vertical = rng.choice(((PENCIL, 90), (BOTTLE, 0), (ROCKET, 0)))
    turns = {"vertical": to_vertical, "horizontal": to_vertical + rng.choice((-90.0, 90.0))}
    return _turned(rng, thing, turns, f"What is the {thing.name}'s orientation?")


SCENES = (arrow, animal_facing, vehicle_heading, upside_down, vertical_or_horizontal)
