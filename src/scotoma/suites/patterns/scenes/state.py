"""What state is it in?"""

from collections.abc import Callable
from random import Random

from scotoma.suites.patterns.palette import bright
from scotoma.suites.patterns.pen import Pen
from scotoma.suites.patterns.placing import centre_stage
from scotoma.suites.patterns.scene import Scene
from scotoma.suites.patterns.stages import Stage, plain, room
from scotoma.suites.patterns.things import household
from scotoma.suites.patterns.things.buildings import doorway
from scotoma.suites.patterns.things.people import Person
from scotoma.suites.patterns.things.tableware import tumbler


def _either(
    rng: Random,
    home: Callable[[Random], Stage],
    name: str,
    states: tuple[str, str],
    draw: Callable[[Pen, str], None],
) -> Scene:
    stage, spot = centre_stage(rng, home, 98)
    mirror, (first, second) = rng.random() < 0.5, rng.sample(states, 2)
    return Scene(
        stage,
        lambda pen, state: draw(spot.on(pen, mirror=mirror), state),
        states,
        f"a {name}",
        f"a {name} that is {{}}",
        which=(f"Is the {name} {first} or {second}?", f"Which describes the {name}?"),
        whether=(f"Is the {name} {{}}?", f"Does the {name} look {{}}?"),
    )


def door(rng: Random) -> Scene:
    colour = bright(rng)

    def draw(pen: Pen, state: str) -> None:
        doorway(pen, colour, is_open=state == "open")

    return _either(rng, plain, "door", ("open", "closed"), draw)


def lamp(rng: Random) -> Scene:
    colour = bright(rng)

    def draw(pen: Pen, state: str) -> None:
        household.lamp(pen.at(0, 10, 0.9), colour, lit=state == "switched on")

    return _either(rng, room, "lamp", ("switched on", "switched off"), draw)


def candle(rng: Random) -> Scene:
    colour = bright(rng)

    def draw(pen: Pen, state: str) -> None:
        household.candle(pen, colour, lit=state == "lit")

    return _either(rng, room, "candle", ("lit", "unlit"), draw)


def glass(rng: Random) -> Scene:
    drink = bright(rng)

    def draw(pen: Pen, state: str) -> None:
        tumbler(pen, drink if state == "full" else None)

    return _either(rng, room, "glass", ("full", "empty"), draw)


def umbrella(rng: Random) -> Scene:
    colour, lean = bright(rng), rng.uniform(0, 20)

    def draw(pen: Pen, state: str) -> None:
        household.umbrella(pen.at(0, 0, turn=lean), colour, closed=state == "closed")

    return _either(rng, plain, "umbrella", ("open", "closed"), draw)


def padlock(rng: Random) -> Scene:
    colour = bright(rng)

    def draw(pen: Pen, state: str) -> None:
        household.padlock(pen, colour, unlocked=state == "unlocked")

    return _either(rng, plain, "padlock", ("locked", "unlocked"), draw)


def mood(rng: Random) -> Scene:
    person = Person.random(rng)
    return _either(
        rng, plain, "face", ("happy", "sad"), lambda pen, state: person.head(pen, sad=state == "sad")
    )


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
