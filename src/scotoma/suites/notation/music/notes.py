"""How many notes have a given letter name?"""

from collections import defaultdict
from random import Random

from scotoma.suites.notation.music.melody import compose
from scotoma.suites.notation.music.questions import Posed, consecutive_options
from scotoma.suites.notation.music.tune import LETTERS, Passage

TEXT = (
    "How many notes in this tune have the letter name {letter}? Count every {letter}, in any octave and of "
    "any length, whether it is natural, sharp or flat."
)
COUNTS = range(3, 15)
EXCERPT_BARS = range(4, 13)


def composed(random: Random) -> Posed:
    letter = random.choice(LETTERS)
    options = consecutive_options(random, COUNTS)
    assert options
    key = random.randrange(4)
    bars = 8 if options[0] < 7 else 12
    while _count(passage := compose(random, bars), letter) != options[key]:
        pass
    return Posed(TEXT.format(letter=letter), passage.laid_out(random), options, key)


def excerpted(random: Random, passage: Passage) -> Posed | None:
    excerpts = [
        passage.excerpt(start, bars)
        for bars in EXCERPT_BARS
        for start in range(min(len(passage.bars), 32) - bars + 1)
    ]
    for letter in random.sample(LETTERS, len(LETTERS)):
        by_count = defaultdict(list)
        for excerpt in excerpts:
            by_count[_count(excerpt, letter)].append(excerpt)
        if options := consecutive_options(random, by_count.keys() - {0}):
            key = random.randrange(4)
            tune = random.choice(by_count[options[key]]).laid_out(random)
            return Posed(TEXT.format(letter=letter), tune, options, key)
    return None


def _count(passage: Passage, letter: str) -> int:
    return sum(note.letter == letter for bar in passage.bars for note in bar)
