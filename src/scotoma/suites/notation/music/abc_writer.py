"""A tune in ABC, with nothing that its staff lacks: no title, no chords and no mode."""

from fractions import Fraction
from itertools import count

from scotoma.suites.notation.music.tune import EIGHTH, LETTERS, MIDDLE_C, Bar, Meter, Note, Tune, groups

MAJOR_KEYS = ("Cb", "Gb", "Db", "Ab", "Eb", "Bb", "F", "C", "G", "D", "A", "E", "B", "F#", "C#")  # 7 flats up


def write_abc(tune: Tune) -> str:
    labels = (f'"^{number}"' if tune.numbered else "" for number in count(1))
    lines = [" | ".join(next(labels) + _bar(bar, tune.meter) for bar in line) + " |" for line in tune.lines]
    header = ["X:1", f"M:{tune.meter.upper}/{tune.meter.lower}", "L:1/8", f"K:{MAJOR_KEYS[tune.sharps + 7]}"]
    return "\n".join(header + lines) + "]"


def _bar(bar: Bar, meter: Meter) -> str:
    return " ".join("(3" * group[0].triplet + "".join(map(_note, group)) for group in groups(bar, meter))


def _note(note: Note) -> str:
    eighths = Fraction(note.length, EIGHTH)
    length = "" if eighths == 1 else str(eighths).removeprefix("1") if eighths < 1 else str(eighths)
    if note.pitch is None:
        return "z" + length
    octave, step = divmod(note.pitch - MIDDLE_C, 7)
    name = LETTERS[step].lower() + "'" * (octave - 1) if octave > 0 else LETTERS[step] + "," * -octave
    return note.accidental + name + length
