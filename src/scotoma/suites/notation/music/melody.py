"""Melodies for given rhythms: chord notes on the beat, steps between them, and a close on the key note."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from random import Random

from scotoma.suites.notation.music.rhythms import METERS, Character, Rhythm, phrase_lengths
from scotoma.suites.notation.music.tune import EIGHTH, LETTERS, MIDDLE_C, Bar, Meter, Note, Passage

COMPASS = range(MIDDLE_C + 1, MIDDLE_C + 13)  # from the D under the staff to the A over it
SIGNATURES = (-3, -2, -1, -1, 0, 0, 1, 1, 1, 2, 2, 2, 3)
# How readily a melody moves by a unison, a second, a third and so on.
INTERVALS = (0.5, 8, 5, 1.5, 0.6, 0.25)


@dataclass(frozen=True)
class Key:
    sharps: int
    minor: bool

    @classmethod
    def drawn(cls, random: Random) -> "Key":
        return cls(random.choice(SIGNATURES), minor=random.random() < 0.3)

    def degree(self, pitch: int) -> int:
        """0 for the key note."""
        return (pitch - 4 * self.sharps + 2 * self.minor) % 7

    def chords(self, random: Random, count: int, closed: bool) -> list[int]:
        """A phrase's roots, one a bar, as degrees. Minor tunes are modal, as folk tunes are."""
        dominant, others = (6, (0, 2, 3, 6)) if self.minor else (4, (0, 1, 3, 3, 5))
        ending = [dominant, 0] if closed else [dominant]
        return [0, *random.choices(others, k=count - 1 - len(ending)), *ending]

    def raising(self, pitch: int) -> str:
        """The accidental that makes it lead to the note above, if it needs one and is not the key note."""
        letter = LETTERS[pitch % 7]
        leads = (pitch - 4 * self.sharps) % 7 in (2, 6)
        if leads or not self.degree(pitch) or letter in "FCGDAEB"[: max(self.sharps, 0)]:
            return ""
        return "=" if letter in "BEADGCF"[: max(-self.sharps, 0)] else "^"


def compose(random: Random, bars: int) -> Passage:
    meter = random.choice(METERS)
    return set_to_melody(random, meter, Character.drawn(random, meter).bars(random, bars))


def set_to_melody(random: Random, meter: Meter, rhythms: Sequence[Rhythm]) -> Passage:
    key = Key.drawn(random)
    bars: list[Bar] = []
    lengths = phrase_lengths(len(rhythms))
    for at, length in enumerate(lengths):
        start = len(bars)
        # An answering phrase opens as the one before it did, where the rhythm lets it.
        opening = bars[start - 4 : start - 3] if at % 2 and rhythms[start] == rhythms[start - 4] else []
        closed = bool(at % 2) or at == len(lengths) - 1
        bars += phrase(random, meter, key, rhythms[start : start + length], closed, opening)
    return Passage(meter, key.sharps, tuple(bars))


def phrase(
    random: Random,
    meter: Meter,
    key: Key,
    rhythms: Sequence[Rhythm],
    closed: bool,
    opening: Sequence[Bar] = (),
) -> list[Bar]:
    chords = key.chords(random, len(rhythms), closed)
    sung = [note.pitch for bar in opening for note in bar if note.pitch] or [random.choice(COMPASS[2:-3])]
    opened = len(sung)
    rest = list(zip(rhythms, chords, strict=True))[len(opening) :]
    for rhythm, chord in rest:
        for length, start in zip(rhythm, accumulate(rhythm, initial=0), strict=False):
            if length > 0:
                on_chord = start % meter.beat == 0 or (length >= EIGHTH and random.random() < 0.3)
                sung.append(_next(random, key, sung, chord if on_chord else None))
    if closed:
        sung[-1] = min(
            (each for each in COMPASS if not key.degree(each)), key=lambda each: abs(each - sung[-3])
        )
        sung[-2] = sung[-1] + (1 if sung[-3] >= sung[-1] else -1)
    pitches = iter(sung[opened:])
    bars = [tuple(Note(next(pitches) if n > 0 else None, abs(n)) for n in rhythm) for rhythm, _ in rest]
    return [*opening, *(_coloured(random, key, bar) for bar in bars)]


def _next(random: Random, key: Key, sung: list[int], chord: int | None) -> int:
    last = sung[-1]
    moved = last - sung[-2] if len(sung) > 1 else 0
    if chord is None:
        choices = [pitch for pitch in (last - 1, last + 1) if pitch in COMPASS]
    else:
        tones = [pitch for pitch in COMPASS if (key.degree(pitch) - chord) % 7 in (0, 2, 4)]
        choices = [pitch for pitch in tones if abs(pitch - last) < len(INTERVALS)]

    def weight(pitch: int) -> float:
        # A scale tends to run on, and a leap to turn back.
        onward = (pitch - last) * moved > 0
        return INTERVALS[abs(pitch - last)] * ((3 if abs(moved) <= 2 else 0.2) if onward else 1)

    return random.choices(choices, [weight(pitch) for pitch in choices])[0]


def _coloured(random: Random, key: Key, bar: Bar) -> Bar:
    """Now and then, a short note that dips below its neighbours is raised."""
    pitches = [note.pitch for note in bar]
    for at, note in enumerate(bar[1:-1], 1):
        dips = note.pitch and pitches[at - 1] == pitches[at + 1] == note.pitch + 1
        alone = [each.letter for each in bar[at:]].count(note.letter) == 1  # an accidental lasts the bar
        if note.pitch and dips and alone and note.length <= EIGHTH and random.random() < 0.35:
            return (*bar[:at], note._replace(accidental=key.raising(note.pitch)), *bar[at + 1 :])
    return bar
