"""Things that are easy to name and to tell apart, even when drawn small."""

from scotoma.suites.patterns.things.creatures import CAT, DUCK, FISH
from scotoma.suites.patterns.things.household import BALLOON, CHAIR, UMBRELLA
from scotoma.suites.patterns.things.objects import APPLE, BOTTLE, FLOWER, HOUSE, MUG, MUSHROOM, TREE
from scotoma.suites.patterns.things.vehicles import BOAT, CAR, ROCKET

EVERYDAY = (
    *(CAT, DUCK, FISH),
    *(APPLE, FLOWER, MUSHROOM, TREE),
    *(BALLOON, BOTTLE, CHAIR, HOUSE, MUG, UMBRELLA),
    *(BOAT, CAR, ROCKET),
)
