"""From where is it seen? Each pair shows one object, in the same colours, from two places."""

from collections.abc import Callable
from random import Random

from scotoma.suites.patterns.palette import Colour, bright
from scotoma.suites.patterns.pen import Pen
from scotoma.suites.patterns.placing import centre_stage, standing
from scotoma.suites.patterns.scene import Scene
from scotoma.suites.patterns.stages import Stage, meadow, plain, room
from scotoma.suites.patterns.things import objects, vehicles
from scotoma.suites.patterns.things.creatures import Person, cat
from scotoma.suites.patterns.things.objects import HOUSE, TREE

_Drawing = Callable[[Pen, Colour], None]


def _seen(
    rng: Random, home: Callable[[Random], Stage], foot: float, name: str, views: dict[str, _Drawing]
) -> Scene:
    stage, spot = centre_stage(rng, home, foot)
    colour, mirror = bright(rng), rng.random() < 0.5
    return Scene(
        stage,
        lambda pen, view: views[view](spot.on(pen, mirror=mirror), colour),
        tuple(views),
        f"a {name}",
        f"a {name} seen {{}}",
        which=(f"How is the {name} seen?", f"From where do we see the {name}?", f"How is the {name} viewed?"),
        whether=(f"Is the {name} seen {{}}?", f"Are we looking at the {name} {{}}?"),
    )


def above_or_side(rng: Random) -> Scene:
    name, above, side = rng.choice(_TOP_AND_SIDE_VIEWS)
    # A horizon would be wrong in the view from above, so the stage has none.
    return _seen(rng, plain, 100, name, {"from above": above, "from the side": side})


def front_or_side(rng: Random) -> Scene:
    thing, front = rng.choice(
        ((vehicles.CAR, vehicles.car_from_front), (vehicles.BUS, vehicles.bus_from_front))
    )
    return _seen(rng, meadow, thing.foot, thing.name, {"from the front": front, "from the side": thing.draw})


def person_front_or_back(rng: Random) -> Scene:
    person = Person.random(rng)
    views: dict[str, _Drawing] = {
        "from the front": lambda pen, _: person.figure(pen),
        "from behind": lambda pen, _: person.figure(pen, from_behind=True),
    }
    return _seen(rng, rng.choice((meadow, room)), 100, "child", views)


def cat_front_or_back(rng: Random) -> Scene:
    def back(pen: Pen, colour: Colour) -> None:
        cat(pen.at(0, 0, mirror=True), colour, from_behind=True)  # from here its tail is on the other side

    return _seen(rng, rng.choice((meadow, room)), 96, "cat", {"from the front": cat, "from behind": back})


def close_or_far(rng: Random) -> Scene:
    thing, colour = rng.choice((HOUSE, TREE, vehicles.BUS, vehicles.CAR, vehicles.TRUCK)), bright(rng)
    horizon, x, mirror = rng.uniform(46, 58), rng.uniform(44, 56), rng.random() < 0.5
    spots = {
        "from close up": standing(x, rng.uniform(92, 97), thing.foot, rng.uniform(0.46, 0.5)),
        "from far away": standing(x, horizon + 3, thing.foot, rng.uniform(0.065, 0.085)),
    }
    return Scene(
        meadow(rng, horizon),
        lambda pen, view: thing.draw(spots[view].on(pen, mirror=mirror), colour),
        tuple(spots),
        f"a {thing.name}",
        f"a {thing.name} seen {{}}",
        which=(f"How is the {thing.name} seen?", f"From what distance do we see the {thing.name}?"),
        whether=(f"Is the {thing.name} seen {{}}?", f"Is the {thing.name} shown {{}}?"),
    )


_TOP_AND_SIDE_VIEWS: tuple[tuple[str, _Drawing, _Drawing], ...] = (
    ("mug", objects.mug_from_above, objects.mug),
    ("cake", objects.cake_from_above, objects.cake_from_side),
    ("car", vehicles.car_from_above, vehicles.car),
)

SCENES = (above_or_side, front_or_side, person_front_or_back, cat_front_or_back, close_or_far)
