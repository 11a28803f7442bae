"""What does it say?"""

from collections.abc import Callable
from random import Random

from scotoma.suites.patterns.palette import CREAM, GLASS, WHITE, WOOD, bright, bright_colours, darker, lighter
from scotoma.suites.patterns.pen import Pen
from scotoma.suites.patterns.placing import at_home, centre_stage
from scotoma.suites.patterns.scene import Scene
from scotoma.suites.patterns.stages import Stage, meadow, plain
from scotoma.suites.patterns.things.household import SHIRT, shirt
from scotoma.suites.patterns.things.objects import MUG, board_on_post, mug
from scotoma.suites.patterns.things.vehicles import BUS, bus

# No word is given away by what it is written on, and each list fits the space that it is for.
_SIGNS = "STOP SLOW EXIT PARK FARM LAKE CAMP TOWN EAST WEST ZOO BEACH HOTEL TRAIL RIVER"
_SHOPS = "BOOKS TOYS SHOES CAFE BANK PIZZA MUSIC FRUIT BREAD HATS BIKES GIFTS PETS DELI"
_MUGS = "DAD MUM BOSS LOVE HOME STAR JOY HERO COOL CHEF WORK PLAY SUN BEST"
_TITLES = "MAPS CATS DOGS SPACE BIRDS POEMS SHIPS TREES MAGIC CHESS STARS ART SONGS TALES"


def _written(rng: Random, stage: Stage, draw: Callable[[Pen, str], None], words: str, name: str) -> Scene:
    return Scene(
        stage,
        draw,
        rng.sample(words.split(), 2),
        f"a {name} with one word on it",
        f'a {name} with the word "{{}}" on it',
        which=(f"What word is on the {name}?", f"What is written on the {name}?", "Which word can you read?"),
        whether=(f'Is the word on the {name} "{{}}"?', f'Is "{{}}" written on the {name}?'),
    )


def _numbered(rng: Random, stage: Stage, draw: Callable[[Pen, str], None], name: str) -> Scene:
    return Scene(
        stage,
        draw,
        [str(number) for number in rng.sample(range(10, 100), 2)],
        f"a {name} with a number on it",
        f"a {name} with the number {{}} on it",
        which=(f"What number is on the {name}?", f"Which number does the {name} show?"),
        whether=(f"Is the number on the {name} {{}}?", f"Does the {name} show the number {{}}?"),
    )


def sign_word(rng: Random) -> Scene:
    stage, spot = centre_stage(rng, meadow)
    colour = bright(rng)

    def draw(pen: Pen, word: str) -> None:
        board_on_post(spot.on(pen), colour)
        spot.on(pen).text(0, -34, word, 48)

    return _written(rng, stage, draw, _SIGNS, "sign")


def shop_name(rng: Random) -> Scene:
    stage, spot = centre_stage(rng, meadow, 90)
    wall, awning = bright_colours(rng, 2)

    def draw(pen: Pen, word: str) -> None:
        pen = spot.on(pen)
        pen.box(-92, -92, 92, 90, lighter(wall))
        pen.box(-76, 10, 16, 68, GLASS)
        pen.box(34, 10, 76, 90, WOOD)
        pen.circle(43, 56, 3.5, WHITE)
        for stripe, left in enumerate(range(-98, 98, 28)):
            pen.box(left, -18, left + 28, 16, WHITE if stripe % 2 else awning, 5)
        pen.box(-84, -84, 84, -26, WHITE, 5)
        pen.text(0, -55, word, 44)

    return _written(rng, stage, draw, _SHOPS, "shop")


def mug_word(rng: Random) -> Scene:
    stage, spot = at_home(rng, MUG)
    colour = bright(rng)

    def draw(pen: Pen, word: str) -> None:
        mug(spot.on(pen), lighter(colour, 0.55))
        spot.on(pen).text(-16, 2, word, 38)

    return _written(rng, stage, draw, _MUGS, "mug")


def book_title(rng: Random) -> Scene:
    stage, spot = centre_stage(rng, plain)
    colour = darker(bright(rng), 0.3)

    def draw(pen: Pen, word: str) -> None:
        pen = spot.on(pen)
        pen.box(-84, -98, 84, 100, colour, 10)
        pen.box(-76, 80, 84, 94, CREAM, 3)
        pen.line("M -66 -98 L -66 80")
        for y in (-62, 6):
            pen.flat.box(-50, y, 68, y + 4, CREAM)
        pen.text(9, -26, word, 36, WHITE)

    return _written(rng, stage, draw, _TITLES, "book")


def shirt_number(rng: Random) -> Scene:
    stage, spot = at_home(rng, SHIRT)
    colour = darker(bright(rng), 0.2)

    def draw(pen: Pen, number: str) -> None:
        shirt(spot.on(pen), colour)
        spot.on(pen).text(0, 4, number, 78, WHITE)

    return _numbered(rng, stage, draw, "shirt")


def bus_number(rng: Random) -> Scene:
    stage, spot = at_home(rng, BUS)
    colour, mirror = bright(rng), rng.random() < 0.5

    def draw(pen: Pen, number: str) -> None:
        pen = spot.on(pen, mirror=mirror)
        bus(pen, colour)
        pen.box(-36, -11, 36, 35, WHITE, 6)
        pen.text(0, 11, number, 46)

    return _numbered(rng, stage, draw, "bus")


SCENES = (sign_word, shop_name, mug_word, book_title, shirt_number, bus_number)
