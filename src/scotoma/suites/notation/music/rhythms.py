"""The rhythms of composed tunes: bars filled with the figures of dances and airs."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from scotoma.suites.notation.music.tune import EIGHTH, QUARTER, Meter

Rhythm = tuple[int, ...]  # one bar's lengths; a rest's is negative


def _figures(text: str) -> list[Rhythm]:
    """From lengths in eighth notes."""
    return [tuple(round(float(length) * EIGHTH) for length in each.split()) for each in text.split(",")]


# Every tune has the plain figures, and a few of the others to give it a character.
SIMPLE_PLAIN = _figures("2, 2, 1 1, 1 1, 1 1")
SIMPLE_OTHERS = _figures("1.5 .5, 1.5 .5, 3 1, 3 1, 4, 6, 1 .5 .5, .5 .5 1, .5 .5 .5 .5")
ORNAMENTS = _figures("1 .75 .25, .75 .25 1")  # too fussy for a whole tune, so only where asked for
COMPOUND_PLAIN = _figures("1 1 1, 1 1 1, 1 1 1, 2 1, 2 1")
COMPOUND_OTHERS = _figures("3, 3, 1.5 .5 1, 1.5 .5 1, 2 .5 .5, 1 .5 .5 1, 6")
CADENCES = {
    Meter(4, 4): _figures("2 2 4, 1 1 1 1 4, 2 1 1 4, 3 1 4, 6 -2, 2 2 2 -2, 8"),
    Meter(3, 4): _figures("6, 4 -2, 2 4, 1 1 4"),
    Meter(2, 4): _figures("4, 2 2, 1 1 2, 2 -2, 3 -1"),
    Meter(6, 8): _figures("1 1 1 3, 2 1 3, 3 2 -1, 1 1 1 2 -1, 6"),
}
METERS = (Meter(4, 4), *CADENCES)
MOST_NOTES = 9  # in a bar, so that four bars fit a line


@dataclass(frozen=True)
class Character:
    """One tune's figures. It never uses the length that it avoids."""

    meter: Meter
    figures: list[Rhythm]
    avoided: int = 0

    @classmethod
    def drawn(cls, random: Random, meter: Meter, avoided: int = 0) -> "Character":
        simple = meter.beat == QUARTER
        plain, others = (SIMPLE_PLAIN, SIMPLE_OTHERS) if simple else (COMPOUND_PLAIN, COMPOUND_OTHERS)
        return cls(meter, plain + random.sample(others, 3), avoided)

    def bar(self, random: Random) -> Rhythm:
        return _fill(random, self.meter, self.figures, lambda rhythm: self.avoided not in rhythm)

    def bar_with(self, random: Random, length: int) -> Rhythm:
        figures = self.figures + _figures_with(self.meter, length)
        unwanted = self.avoided if length != self.avoided else 0
        return _fill(random, self.meter, figures, lambda rhythm: length in rhythm and unwanted not in rhythm)

    def cadence(self, random: Random) -> Rhythm:
        return random.choice([each for each in CADENCES[self.meter] if self.avoided not in each])

    def bars(self, random: Random, count: int) -> list[Rhythm]:
        """Phrases that open with a recurring motif and end on a cadence."""
        motif = [self.bar(random), self.bar(random)]
        bars: list[Rhythm] = []
        for length in phrase_lengths(count):
            bars += [motif[at % 2] if random.random() < 0.6 else self.bar(random) for at in range(length - 1)]
            bars.append(self.cadence(random))
        return bars


def phrase_lengths(bars: int) -> list[int]:
    """Four bars each, but for the last, which takes from three to six."""
    whole = (bars - 3) // 4
    return [4] * whole + [bars - 4 * whole]


def can_hold(meter: Meter, length: int) -> bool:
    return bool(_figures_with(meter, length))


def _figures_with(meter: Meter, length: int) -> list[Rhythm]:
    figures = SIMPLE_OTHERS + ORNAMENTS if meter.beat == QUARTER else COMPOUND_OTHERS
    return [figure for figure in figures if length in figure and sum(figure) <= meter.bar]


def _fill(random: Random, meter: Meter, figures: list[Rhythm], wanted: Callable[[Rhythm], bool]) -> Rhythm:
    while True:
        rhythm: Rhythm = ()
        while (time := sum(rhythm)) < meter.bar:
            # A figure longer than a beat starts on a strong beat.
            fitting = [each for each in figures if time % sum(each) == 0 and time + sum(each) <= meter.bar]
            rhythm += random.choice(fitting)
        if len(rhythm) <= MOST_NOTES and wanted(rhythm):
            return rhythm
