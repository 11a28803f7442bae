"""Where things go on a stage."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random

from scotoma.suites.patterns.palette import bright
from scotoma.suites.patterns.pen import Pen
from scotoma.suites.patterns.stages import Stage, meadow, room
from scotoma.suites.patterns.things.creatures import SNAIL
from scotoma.suites.patterns.things.household import BALL, GIFT
from scotoma.suites.patterns.things.objects import BOTTLE, FLOWER, MUSHROOM
from scotoma.suites.patterns.things.thing import Thing

_BYSTANDERS: dict[Callable[[Random], Stage], tuple[Thing, ...]] = {
    meadow: (FLOWER, MUSHROOM, SNAIL),  # no ball: under a tree it could pass for an apple
    room: (BALL, GIFT, BOTTLE),
}
_BYSTANDER_SCALE = 0.075


@dataclass(frozen=True)
class Spot:
    """Where a thing is drawn. At scale 0.3 it reaches 30 of the sheet's 100 units from its centre."""

    x: float
    y: float
    scale: float

    def on(self, pen: Pen, *, turn: float = 0, mirror: bool = False) -> Pen:
        return pen.at(self.x, self.y, self.scale, turn=turn, mirror=mirror)


def standing(x: float, floor: float, foot: float, scale: float) -> Spot:
    return Spot(x, floor - foot * scale, scale)


def centre_stage(
    rng: Random, home: Callable[[Random], Stage], foot: float = 100, *, unlike: Thing | None = None
) -> tuple[Stage, Spot]:
    """A stage and a large spot near its middle. A small thing, never an `unlike`, may stand to one side."""
    stage, scale, shift = home(rng), rng.uniform(0.31, 0.39), rng.uniform(-7, 7)
    if stage.floor is None:
        return stage, Spot(50 + shift, 50 + rng.uniform(-6, 6), scale)
    spot = standing(50 + shift, stage.floor, foot, scale)
    has_room = 50 + abs(shift) - 100 * scale > 16
    if not has_room or home not in _BYSTANDERS:
        return stage, spot
    bystander = rng.choice([thing for thing in _BYSTANDERS[home] if thing is not unlike])
    aside = standing(
        8 if shift > 0 else 92, stage.floor - rng.uniform(0, 5), bystander.foot, _BYSTANDER_SCALE
    )
    colour = bright(rng)

    def paint(pen: Pen) -> None:
        stage.paint(pen)
        bystander.draw(aside.on(pen), colour)

    return replace(stage, paint=paint), spot


def at_home(rng: Random, thing: Thing) -> tuple[Stage, Spot]:
    return centre_stage(rng, thing.home, thing.foot, unlike=thing)


def two_abreast(rng: Random) -> list[Spot]:
    """A spot on the left and one on the right."""
    y, scale, apart = rng.uniform(40, 60), rng.uniform(0.17, 0.21), rng.uniform(23, 27)
    return [Spot(50 - apart, y, scale), Spot(50 + apart, y, scale)]


def scattered(rng: Random) -> list[Spot]:
    """Nine spots in a random order. Things drawn on them never touch."""
    scale = rng.uniform(0.115, 0.135)
    slack = 15 - 100 * scale
    cells = rng.sample([(x, y) for x in (18, 50, 82) for y in (18, 50, 82)], 9)
    return [Spot(x + rng.uniform(-slack, slack), y + rng.uniform(-slack, slack), scale) for x, y in cells]
