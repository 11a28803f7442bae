"""The colours of the drawings."""

from itertools import combinations
from random import Random

Colour = tuple[int, int, int]

INK = (44, 48, 64)
WHITE = (255, 255, 255)
CREAM = (252, 243, 220)
GLASS = (205, 234, 250)
STEEL = (176, 184, 196)
CHARCOAL = (72, 77, 92)
WOOD = (190, 136, 84)
COFFEE = (104, 64, 40)
LEAF = (76, 166, 84)
GLOW = (255, 226, 92)
SKINS = ((255, 219, 186), (240, 192, 148), (208, 152, 106), (172, 118, 80))
HAIRS = ((58, 44, 40), (112, 70, 40), (224, 176, 72), (184, 84, 40))

NAMED = {
    "red": (224, 44, 44),
    "orange": (250, 140, 28),
    "yellow": (252, 218, 40),
    "green": (44, 168, 72),
    "blue": (40, 108, 228),
    "purple": (142, 62, 196),
    "pink": (252, 146, 194),
}

# People draw the line between these in different places, so a question never sets one against the other.
_NEIGHBOURS = (
    {"red", "orange"},
    {"red", "pink"},
    {"orange", "yellow"},
    {"blue", "purple"},
    {"purple", "pink"},
)
_CONTRASTS = [pair for pair in combinations(NAMED, 2) if set(pair) not in _NEIGHBOURS]


def mix(colour: Colour, other: Colour, share: float) -> Colour:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(colour, other, strict=True))
    return red, green, blue


def darker(colour: Colour, share: float = 0.2) -> Colour:
    return mix(colour, (0, 0, 0), share)


def lighter(colour: Colour, share: float = 0.4) -> Colour:
    return mix(colour, WHITE, share)


def nudged(rng: Random, colour: Colour, by: int = 10) -> Colour:
    red, green, blue = (min(255, max(0, channel + rng.randint(-by, by))) for channel in colour)
    return red, green, blue


def bright_colours(rng: Random, count: int) -> list[Colour]:
    """Colours that all have different names."""
    return [nudged(rng, colour) for colour in rng.sample(list(NAMED.values()), count)]


def bright(rng: Random) -> Colour:
    return bright_colours(rng, 1)[0]


def pastel(rng: Random) -> Colour:
    return lighter(bright(rng), rng.uniform(0.78, 0.9))


def contrasting_names(rng: Random) -> tuple[str, str]:
    return rng.choice(_CONTRASTS)
