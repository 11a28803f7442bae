"""What state is it in?"""

from collections.abc import Callable
from random import Random

from scotoma.suites.patterns.palette import Colour, bright
from scotoma.suites.patterns.pen import Pen
from scotoma.suites.patterns.placing import centre_stage
from scotoma.suites.patterns.scene import Scene
from scotoma.suites.patterns.stages import Stage, plain, room
from scotoma.suites.patterns.things import household
from scotoma.suites.patterns.things.creatures import Person
from scotoma.suites.patterns.things.objects import doorway, tumbler


def _either(
    rng: Random,
    home: Callable[[Random], Stage],
    name: str,
    states: tuple[str, str],
    draw: Callable[[Pen, Colour, bool], None],
) -> Scene:
    """`draw` is told whether the thing is in the first of the `states`."""
    stage, spot = centre_stage(rng, home, 98)
    colour, mirror, (first, second) = bright(rng), rng.random() < 0.5, rng.sample(states, 2)
    return Scene(
        stage,
        lambda pen, state: draw(spot.on(pen, mirror=mirror), colour, state == states[0]),
        states,
        f"a {name}",
        f"a {name} that is {{}}",
        which=(f"Is the {name} {first} or {second}?", f"Which describes the {name}?"),
        whether=(f"Is the {name} {{}}?", f"Does the {name} look {{}}?"),
    )


def door(rng: Random) -> Scene:
    return _either(rng, plain, "door", ("open", "closed"), doorway)


def lamp(rng: Random) -> Scene:
    def draw(pen: Pen, colour: Colour, lit: bool) -> None:
        household.lamp(pen.at(0, 10, 0.9), colour, lit)  # smaller, to leave room for its rays

    return _either(rng, room, "lamp", ("switched on", "switched off"), draw)


def candle(rng: Random) -> Scene:
    return _either(rng, room, "candle", ("lit", "unlit"), household.candle)


def glass(rng: Random) -> Scene:
    def draw(pen: Pen, drink: Colour, full: bool) -> None:
        tumbler(pen, drink if full else None)

    return _either(rng, room, "glass", ("full", "empty"), draw)


def umbrella(rng: Random) -> Scene:
    lean = rng.uniform(0, 20)

    def draw(pen: Pen, colour: Colour, closed: bool) -> None:
        household.umbrella(pen.at(0, 0, turn=lean), colour, closed=closed)

    return _either(rng, plain, "umbrella", ("closed", "open"), draw)


def padlock(rng: Random) -> Scene:
    return _either(rng, plain, "padlock", ("unlocked", "locked"), household.padlock)


def mood(rng: Random) -> Scene:
    person = Person.random(rng)
    return _either(rng, plain, "face", ("sad", "happy"), lambda pen, _, sad: person.head(pen, sad=sad))


def eyes(rng: Random) -> Scene:
    stage, spot = centre_stage(rng, plain)
    person, states = Person.random(rng), rng.sample(("open", "closed"), 2)
    return Scene(
        stage,
        lambda pen, state: person.head(spot.on(pen), eyes_closed=state == "closed"),
        states,
        "a face",
        "a face with its eyes {}",
        which=(f"Are the eyes {' or '.join(states)}?", "Which describes the eyes?"),
        whether=("Are the eyes {}?", "Does the person have their eyes {}?"),
    )


SCENES = (door, lamp, candle, glass, umbrella, padlock, mood, eyes)
