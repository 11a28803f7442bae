"""A tune: one voice in full bars. Its ABC and its staff are both written from this record, so they agree."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby
from random import Random
from typing import NamedTuple

LETTERS = "CDEFGAB"
MIDDLE_C = 4 * 7  # a pitch is a place on the staff: seven to an octave

# Lengths are in ticks, enough of them for a triplet to be a whole number.
WHOLE, HALF, QUARTER, EIGHTH, SIXTEENTH = 192, 96, 48, 24, 12
# Each length that one note can show: its value (4 for a quarter note) and its dots.
VALUES = {
    WHOLE // value * (2 + dots) // 2: (value, dots) for value in (1, 2, 4, 8, 16, 32) for dots in (0, 1)
}

MOST_SIGNS = 42  # notes, rests and accidentals in one line; more would be cramped


class Note(NamedTuple):
    pitch: int | None  # None for a rest
    length: int  # as written
    accidental: str = ""  # as written, in ABC's signs
    triplet: bool = False

    @property
    def letter(self) -> str | None:
        return None if self.pitch is None else LETTERS[self.pitch % 7]

    @property
    def time(self) -> int:
        return self.length * 2 // 3 if self.triplet else self.length


Bar = tuple[Note, ...]


class Meter(NamedTuple):
    upper: int
    lower: int

    @property
    def bar(self) -> int:
        return WHOLE * self.upper // self.lower

    @property
    def beat(self) -> int:
        return 3 * EIGHTH if self.lower == 8 and self.upper % 3 == 0 else QUARTER


@dataclass(frozen=True)
class Passage:
    meter: Meter
    sharps: int  # in the key signature; flats are negative
    bars: tuple[Bar, ...]

    def excerpt(self, start: int, count: int) -> "Passage":
        return Passage(self.meter, self.sharps, self.bars[start : start + count])

    def laid_out(self, random: Random, per_line: Sequence[int] = (4,), numbered: bool = False) -> "Tune":
        """Each line holds one of those numbers of bars, or fewer if they would be cramped."""
        lines: list[tuple[Bar, ...]] = []
        rest = self.bars
        while rest:
            even = [count for count in per_line if len(rest) - count not in (1, 2)]
            count = random.choice(even or per_line)
            while count > 1 and signs(rest[:count]) > MOST_SIGNS:
                count -= 1
            if count > 2 and len(rest) == count + 1:  # leave no bar alone in the last line
                count -= 1
            lines.append(rest[:count])
            rest = rest[count:]
        return Tune(self.meter, self.sharps, tuple(lines), numbered)


@dataclass(frozen=True)
class Tune:
    meter: Meter
    sharps: int
    lines: tuple[tuple[Bar, ...], ...]
    numbered: bool = False


def signs(bars: Sequence[Bar]) -> int:
    return sum(2 if note.accidental else 1 for bar in bars for note in bar)


def groups(bar: Bar, meter: Meter) -> list[Bar]:
    """The bar cut into triplets, notes that share a beam, and notes that stand alone."""
    starts = [0, *accumulate(note.time for note in bar)]
    in_triplets = list(accumulate(note.triplet for note in bar))

    def group_of(at: int) -> tuple[str, int]:
        if bar[at].triplet:
            return "triplet", (in_triplets[at] - 1) // 3
        if bar[at].pitch is None or bar[at].length >= QUARTER:
            return "alone", at
        half = starts[at] // HALF
        lengths = [note.time for note, start in zip(bar, starts, strict=False) if start // HALF == half]
        if meter.beat == QUARTER and meter.bar == WHOLE and lengths == [EIGHTH] * 4:
            return "half bar", half
        return "beat", starts[at] // meter.beat

    return [tuple(bar[at] for at in places) for _, places in groupby(range(len(bar)), group_of)]
