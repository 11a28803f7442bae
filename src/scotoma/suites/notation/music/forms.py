"""In what pattern do the phrases recur? The tune is built to the pattern, so no one's label is needed."""

from collections.abc import Sequence
from random import Random

from scotoma.suites.notation.music.melody import Key, phrase
from scotoma.suites.notation.music.questions import Posed
from scotoma.suites.notation.music.rhythms import METERS, Character
from scotoma.suites.notation.music.tune import MOST_SIGNS, Bar, Meter, Passage, Tune, signs

TEXT = (
    "This tune has four phrases of {bars} bars, one phrase to a line. What is its form? A form gives "
    "each phrase a letter, in order. Phrases have the same letter if they are the same note for note, and "
    "different letters otherwise."
)
# Every way for four phrases to recur, but for all alike. Small letters are not taken for an option's letter.
FORMS = (
    *("aaab", "aaba", "aabb", "abaa", "abab", "abba", "abbb"),
    *("aabc", "abac", "abbc", "abca", "abcb", "abcc", "abcd"),
)

Phrase = Sequence[Bar]


def composed(random: Random) -> Posed:
    meter, key = random.choice(METERS), Key.drawn(random)
    character = Character.drawn(random, meter)
    rhythms = [character.bars(random, 4) for _ in range(2)]  # shared, so that a glance does not settle it
    options, right = _options(random, 4)
    form = options[right]
    phrases: list[Phrase] = []
    while len(phrases) < len(set(form)):
        rhythm = random.choice(rhythms)
        alike = phrases and rhythm[0] == tuple(note.length for note in phrases[0][0])
        opening = phrases[0][:1] if alike and random.random() < 0.4 else ()
        closed = "abcd"[len(phrases)] == form[-1] or random.random() < 0.3
        if _is_new(candidate := phrase(random, meter, key, rhythm, closed, opening), phrases):
            phrases.append(candidate)
    return _pose(meter, key.sharps, phrases, options, right)


def excerpted(random: Random, passage: Passage) -> Posed | None:
    """The passage's own phrases, put in the order of the form."""
    for bars in (4, 2):
        phrases: list[Phrase] = []
        for start in range(0, len(passage.bars) - bars + 1, bars):
            if _is_new(candidate := passage.bars[start : start + bars], phrases[:4]):
                phrases.append(candidate)
        if len(phrases) >= 3:
            return _pose(passage.meter, passage.sharps, phrases, *_options(random, len(phrases)))
    return None


def _options(random: Random, phrases: int) -> tuple[list[str], int]:
    return random.sample([form for form in FORMS if len(set(form)) <= phrases], 4), random.randrange(4)


def _is_new(candidate: Phrase, phrases: Sequence[Phrase]) -> bool:
    """It fits a line, and differs from each of the others in two bars or more, by more than accidentals."""

    def differences(other: Phrase) -> int:
        pairs = zip(candidate, other, strict=True)
        return sum(_outline(one) != _outline(another) for one, another in pairs)

    return signs(candidate) <= MOST_SIGNS and all(differences(other) >= 2 for other in phrases)


def _outline(bar: Bar) -> list[tuple[int | None, int]]:
    return [(note.pitch, note.time) for note in bar]


def _pose(meter: Meter, sharps: int, phrases: list[Phrase], options: list[str], key: int) -> Posed:
    lines = tuple(tuple(phrases["abcd".index(letter)]) for letter in options[key])
    text = TEXT.format(bars={2: "two", 4: "four"}[len(lines[0])])
    return Posed(text, Tune(meter, sharps, lines), ["-".join(form) for form in options], key)
