"""Things that are easy to name and to tell apart, even when drawn small."""

from scotoma.suites.patterns.things.animals import CAT, DUCK, FISH
from scotoma.suites.patterns.things.buildings import HOUSE
from scotoma.suites.patterns.things.household import BALLOON, CHAIR, UMBRELLA
from scotoma.suites.patterns.things.plants import APPLE, FLOWER, MUSHROOM, TREE
from scotoma.suites.patterns.things.tableware import BOTTLE, MUG
from scotoma.suites.patterns.things.vehicles import BOAT, CAR, ROCKET

EVERYDAY = (
    *(CAT, DUCK, FISH),
    *(APPLE, FLOWER, MUSHROOM, TREE),
    *(BALLOON, BOTTLE, CHAIR, HOUSE, MUG, UMBRELLA),
    *(BOAT, CAR, ROCKET),
)
