"""What shape is it?"""

import math
from collections.abc import Callable, Sequence
from random import Random

from scotoma.suites.patterns.palette import (
    CHARCOAL,
    COFFEE,
    GLASS,
    INK,
    WHITE,
    WOOD,
    bright,
    bright_colours,
    lighter,
    nudged,
)
from scotoma.suites.patterns.pen import Pen, Points, spokes
from scotoma.suites.patterns.placing import at_home, centre_stage
from scotoma.suites.patterns.scene import Scene
from scotoma.suites.patterns.stages import Stage, meadow, plain
from scotoma.suites.patterns.things.figures import ADJECTIVES, FIGURES
from scotoma.suites.patterns.things.objects import HOUSE, gable, post, walls


def _shaped(
    stage: Stage,
    draw: Callable[[Pen, Points], None],
    adjectives: Sequence[str],
    name: str,
    scene: str = "a {}",
) -> Scene:
    """`scene` has a `{}` for the thing whose shape is asked."""
    return Scene(
        stage,
        lambda pen, adjective: draw(pen, FIGURES[ADJECTIVES[adjective]]),
        adjectives,
        scene.format(name),
        scene.format(f"{{}} {name}"),
        which=(f"What shape is the {name}?", f"What is the shape of the {name}?"),
        whether=(f"Is the {name} {{}}?", f"Is there a {{}} {name}?"),
    )


def plain_figure(rng: Random) -> Scene:
    stage, spot = centre_stage(rng, plain)
    colour, turn = bright(rng), rng.uniform(-10, 10)
    return Scene(
        stage,
        lambda pen, name: spot.on(pen, turn=turn).shape(FIGURES[name], colour),
        rng.sample(list(FIGURES), 2),
        "one large shape",
        "one large {}",
        which=("What shape is this?", "Which shape is shown?", "What shape do you see?"),
        whether=("Is this a {}?", "Is the shape a {}?"),
    )


def road_sign(rng: Random) -> Scene:
    stage, spot = centre_stage(rng, meadow)
    colour = bright(rng)

    def draw(pen: Pen, outline: Points) -> None:
        post(spot.on(pen))
        face = spot.on(pen).at(0, -36, 0.68)
        face.shape(outline, colour)
        face.at(0, 4 if len(outline) == 3 else 0, 0.74).flat.shape(outline, WHITE)
        face.line("M 0 -18 L 0 16", width=13)
        face.flat.circle(0, 40, 8, INK)

    return _shaped(stage, draw, rng.sample(("round", "square", "triangular"), 2), "sign")


def house_window(rng: Random) -> Scene:
    stage, spot = at_home(rng, HOUSE)
    (wall, roof), mirror = bright_colours(rng, 2), rng.random() < 0.5

    def draw(pen: Pen, outline: Points) -> None:
        pen = spot.on(pen, mirror=mirror)
        walls(pen, lighter(wall, 0.25))
        gable(pen, roof)
        pen.box(-66, 26, -30, 92, WOOD, 2)
        pen.circle(-38, 62, 3, WHITE)
        pane = pen.at(24, 28, 0.44)
        pane.shape(outline, GLASS)
        pane.line("M -16 26 L 10 -10", WHITE, 8)
        pane.line("M 4 34 L 20 12", WHITE, 8)

    return _shaped(
        stage, draw, rng.sample(("round", "square", "triangular"), 2), "window", "a house with a {}"
    )


def clock(rng: Random) -> Scene:
    stage, spot = centre_stage(rng, plain)
    colour, minutes = bright(rng), rng.randrange(12 * 60)

    def draw(pen: Pen, outline: Points) -> None:
        pen = spot.on(pen)
        pen.at(0, 0, 1.1).shape(outline, colour)
        pen.at(0, 0, 0.94).shape(outline, WHITE)
        for hour, place in enumerate(spokes(4, 58)):
            pen.text(place.real, place.imag, str(3 * hour or 12), 24)
        pen.at(0, 0, turn=minutes / 2).line("M 0 0 L 0 -30", width=7)
        pen.at(0, 0, turn=minutes * 6).line("M 0 0 L 0 -44", width=4)

    return _shaped(stage, draw, ("round", "square"), "clock")


def cookie(rng: Random) -> Scene:
    stage, spot = centre_stage(rng, plain)
    dough, turn = nudged(rng, (226, 176, 108)), rng.uniform(-10, 10)
    chips = [chip + complex(rng.uniform(-4, 4), rng.uniform(4, 12)) for chip in (0j, *spokes(5, 29))]

    def draw(pen: Pen, outline: Points) -> None:
        pen = spot.on(pen, turn=turn)
        pen.shape(outline, dough)
        pen.flat.cluster([(chip.real, chip.imag, 6.5) for chip in chips], COFFEE)

    return _shaped(stage, draw, rng.sample(list(ADJECTIVES), 2), "cookie")


def road(rng: Random) -> Scene:
    horizon = rng.uniform(34, 44)
    x, swing, bends = rng.uniform(42, 58), rng.choice((-1, 1)) * rng.uniform(17, 24), rng.uniform(1.4, 1.9)

    def draw(pen: Pen, course: str) -> None:
        left, middle, right = [], [], []
        for step in range(49):
            near = step / 48
            sway = swing * (0.3 + 0.7 * near) * math.sin(math.tau * bends * near**0.75)
            centre = complex(x + (sway if course == "winding" else 0), horizon + (102 - horizon) * near)
            left.append(centre - 2 - 19 * near)
            middle.append(centre)
            right.append(centre + 2 + 19 * near)
        pen.flat.shape((*left, *reversed(right)), lighter(CHARCOAL, 0.12))
        for step in range(4, 47, 5):
            pen.line(tuple(middle[step : step + 3]), WHITE, 0.3 + step / 45)

    return Scene(
        meadow(rng, horizon),
        draw,
        ("straight", "winding"),
        "a road",
        "a {} road",
        which=("What shape is the road?", "Which describes the road?"),
        whether=("Is the road {}?", "Is this a {} road?"),
    )


SCENES = (plain_figure, road_sign, house_window, clock, cookie, road)
