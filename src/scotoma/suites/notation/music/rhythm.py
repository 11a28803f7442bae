"""Which bar has a note of a given dotted length? Bars are numbered in both forms."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from random import Random

from scotoma.suites.notation.music.melody import set_to_melody
from scotoma.suites.notation.music.questions import Posed
from scotoma.suites.notation.music.rhythms import METERS, Character, can_hold
from scotoma.suites.notation.music.tune import EIGHTH, HALF, QUARTER, SIXTEENTH, Passage

TEXT = (
    "Which of these bars contains a dotted {0} note, that is, a single note as long as three {1} notes? "
    "Each bar's number is written at its start."
)
DOTTED = {
    HALF * 3 // 2: ("half", "quarter"),
    QUARTER * 3 // 2: ("quarter", "eighth"),
    EIGHTH * 3 // 2: ("eighth", "sixteenth"),
    SIXTEENTH * 3 // 2: ("sixteenth", "thirty-second"),
}
BARS = 12
FEWEST_IN_EXCERPT = 5
PLACES = list(combinations(range(9), 4))  # of the options in an excerpt


def composed(random: Random) -> Posed:
    length = random.choice(list(DOTTED))
    meter = random.choice([each for each in METERS if can_hold(each, length)])
    character = Character.drawn(random, meter, avoided=length)
    rhythms = character.bars(random, BARS)
    places = sorted(random.sample(range(len(rhythms) - 1), 4))  # the last bar keeps its cadence
    key = random.randrange(4)
    # The wrong bars have dotted notes too, so that seeing a dot is not enough.
    others = [other for other in DOTTED if other != length and can_hold(meter, other)]
    for place in places:
        rhythms[place] = character.bar_with(random, length if place == places[key] else random.choice(others))
    return _pose(random, set_to_melody(random, meter, rhythms), length, places, key)


def excerpted(random: Random, passage: Passage) -> Posed | None:
    """Options for which, by moving the excerpt's ends, any one of the four bars can be the right one."""
    for length in random.sample(list(DOTTED), len(DOTTED)):
        having = [any(note.pitch and note.length == length for note in bar) for bar in passage.bars]
        for places in random.sample(PLACES, len(PLACES)) if any(having) else ():
            starts = defaultdict(list)
            for start in range(len(having) - max(places[-1] + 1, FEWEST_IN_EXCERPT) + 1):
                hits = [key for key, place in enumerate(places) if having[start + place]]
                if len(hits) == 1:
                    starts[hits[0]].append(start)
            if len(starts) == 4:
                key = random.randrange(4)
                return _pose(random, passage.excerpt(random.choice(starts[key]), BARS), length, places, key)
    return None


def _pose(random: Random, passage: Passage, length: int, places: Sequence[int], key: int) -> Posed:
    tune = passage.laid_out(random, numbered=True)
    return Posed(TEXT.format(*DOTTED[length]), tune, [f"Bar {place + 1}" for place in places], key)
