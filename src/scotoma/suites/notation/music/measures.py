"""How many bars? Every bar is full and none is repeated by a sign, so there is one way to count."""

from random import Random

from scotoma.suites.notation.music.melody import compose
from scotoma.suites.notation.music.questions import Posed, consecutive_options
from scotoma.suites.notation.music.tune import Passage

TEXT = "How many bars (measures) does this tune have? Count every bar once, from the first to the last."
BARS = range(9, 25)
FEWEST_IN_EXCERPT = 4
PER_LINE = (3, 4, 5)  # with four to every line, the last line alone would pick the option


def composed(random: Random) -> Posed:
    options = consecutive_options(random, BARS)
    assert options
    key = random.randrange(4)
    return Posed(TEXT, compose(random, options[key]).laid_out(random, PER_LINE), options, key)


def excerpted(random: Random, passage: Passage) -> Posed | None:
    """The opening bars only: whole tunes have 16 or 32 so often that the options would tell."""
    most = min(len(passage.bars), BARS[-1])
    if not (options := consecutive_options(random, range(max(FEWEST_IN_EXCERPT, most - 9), most + 1))):
        return None
    key = random.randrange(4)
    return Posed(TEXT, passage.excerpt(0, options[key]).laid_out(random, PER_LINE), options, key)
