"""The melody of an ABC tune, as passages of full bars.

Whatever could make a key doubtful is left out: repeat signs, ties, slurs, grace notes, ornaments, chord
names, words and the opening upbeat. A bar split by a repeat sign is joined, and a short last bar is filled
with a rest. A bar that cannot be kept exactly, such as one with a chord, ends a passage.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby

from scotoma.suites.notation.music.tune import (
    LETTERS,
    MIDDLE_C,
    MOST_SIGNS,
    VALUES,
    WHOLE,
    Bar,
    Meter,
    Note,
    Passage,
    signs,
)

COMPASS = range(MIDDLE_C - 4, MIDDLE_C + 17)  # three ledger lines each way
MODES = {
    "lyd": 1,
    "maj": 0,
    "ion": 0,
    "mix": -1,
    "dor": -2,
    "min": -3,
    "aeo": -3,
    "phr": -4,
    "loc": -5,
    "m": -3,
}

_FIELD_LINE = re.compile(r"\s*([A-Za-z+]):(?![|:])(.*)")
_TOKEN = re.compile(
    r"""\[(?P<field>[A-Za-z]):(?P<value>[^\]]*)\]
    | (?P<bar> \[?:*\|[|:\]]* (?:\d(?:[,-]\d)*)? | ::+ )
    | (?P<triplet> \(3(?::2?(?::3)?)?(?![\d:]) )
    | (?P<ignored> "[^"]*" | ![^!\s|]*! | \+[a-z]+\+ | \{[^}]*\} | \[\d(?:[,-]\d)* | \((?!\d)
        | [\s~.HLMOPSTuvy)`$!\\-] )
    | (?P<accidental> \^\^?|__?|= )? (?P<name>[A-Ga-gzx]) (?P<octave>[,']*)
        (?P<times>\d{0,2}) (?P<slashes>/{0,4}) (?P<over>\d{0,2})
    | (?P<broken> [<>] )
    | .""",
    re.VERBOSE,
)


class Unfit(Exception):
    """Says why, in words that follow a count: "3 with several voices"."""


@dataclass
class _Setting:
    meter: Meter | None = None
    sharps: int | None = None
    unit: Fraction | None = None

    def change(self, field: str, value: str) -> None:
        if field == "M":
            self.meter = _meter(value)
        elif field == "L":
            found = re.fullmatch(r"(\d{1,2})(?:/([1-9]\d{0,2}))?", value.replace(" ", ""))
            self.unit = WHOLE * Fraction(int(found[1]), int(found[2] or 1)) if found else Fraction(0)
        elif field == "K":
            self.sharps = _sharps(value)
            if self.unit is None and self.meter:  # the standard's default, fixed where the header ends
                self.unit = Fraction(WHOLE, 16 if self.meter.bar < WHOLE * 3 // 4 else 8)


def read_passages(text: str) -> list[Passage]:
    """The longest first."""
    music = "".join(map(_inline, text.splitlines()))
    if "[K:" not in music:
        raise Unfit("with no K: line")
    if len(set(re.findall(r"\[V:\s*([^\s\]]+)", music))) > 1:
        raise Unfit("with several voices")
    passages = [
        Passage(meter, sharps, bars)
        for (meter, sharps), written in groupby(_written_bars(music), lambda each: each[:2])
        if meter and sharps is not None
        for bars in _full_bars([bar for _, _, bar in written], meter)
        if len(bars) >= 4
    ]
    if not passages:
        raise Unfit("without four plain bars in a row, in a usual meter and key")
    return sorted(passages, key=lambda passage: -len(passage.bars))


def _inline(line: str) -> str:
    line = line.partition("%")[0]
    if not (field := _FIELD_LINE.match(line)):
        return line + ('"' if line.count('"') % 2 else "") + " "  # an open quote ends with its line
    return f"[{field[1]}:{field[2].replace(']', '')}]" if field[1] in "KLMV" else ""


def _written_bars(music: str) -> Iterator[tuple[Meter | None, int | None, Bar | None]]:
    setting = _Setting()
    tokens: list[tuple[re.Match[str], Fraction]] = []
    for token in _TOKEN.finditer(music + "|"):
        if token["field"]:
            setting.change(token["field"], token["value"].strip())
        elif token["bar"]:
            if tokens:
                yield setting.meter, setting.sharps, _bar(tokens)
            tokens = []
        elif not token["ignored"] and setting.sharps is not None:
            tokens.append((token, setting.unit or Fraction(0)))


def _bar(tokens: list[tuple[re.Match[str], Fraction]]) -> Bar | None:
    notes: list[Note] = []
    lengths: list[Fraction] = []
    share, in_triplet = Fraction(1), 0
    for token, unit in tokens:
        if token["triplet"] and not in_triplet:
            in_triplet = 3
        elif token["broken"] and notes and share == 1:
            share = Fraction(1, 2) if token[0] == ">" else Fraction(3, 2)
            lengths[-1] *= 2 - share
        elif token["name"] and (over := int(token["over"] or 2 ** len(token["slashes"]))):
            notes.append(Note(_pitch(token), 0, token["accidental"] or "", in_triplet > 0))
            lengths.append(unit * share * Fraction(int(token["times"] or 1), over))
            share, in_triplet = Fraction(1), max(0, in_triplet - 1)
        else:
            return None
    if in_triplet or share != 1 or any(length not in VALUES for length in lengths):
        return None
    bar = tuple(note._replace(length=int(length)) for note, length in zip(notes, lengths, strict=True))
    return bar if all(map(_is_plain, bar)) and _has_even_triplets(bar) else None


def _pitch(token: re.Match[str]) -> int | None:
    name, marks = token["name"], token["octave"]
    if name in "zx":
        return None
    return MIDDLE_C + LETTERS.index(name.upper()) + 7 * (name.islower() + marks.count("'") - marks.count(","))


def _is_plain(note: Note) -> bool:
    if note.pitch is None:
        return not note.accidental and not note.triplet
    return note.pitch in COMPASS


def _has_even_triplets(bar: Bar) -> bool:
    lengths = [note.length for note in bar if note.triplet]
    return lengths[0::3] == lengths[1::3] == lengths[2::3] and not any(VALUES[each][1] for each in lengths)


def _full_bars(written: list[Bar | None], meter: Meter) -> Iterator[tuple[Bar, ...]]:
    run: list[Bar] = []
    short: Bar = ()
    for bar in [*written, None]:
        if short and bar and _time(short + bar) == meter.bar:
            bar = short + bar
        elif short and run and 2 * _time(short) >= meter.bar and meter.bar - _time(short) in VALUES:
            run.append((*short, Note(None, meter.bar - _time(short))))
        short = ()
        if bar is None or _time(bar) > meter.bar or signs([bar]) > MOST_SIGNS // 2:
            yield tuple(run)
            run = []
        elif _time(bar) == meter.bar:
            run.append(bar)
        else:
            short = bar


def _time(bar: Bar) -> int:
    return sum(note.time for note in bar)


def _meter(value: str) -> Meter | None:
    value = {"C": "4/4", "C|": "2/2"}.get(value, value)
    found = re.fullmatch(r"([1-9]|1[0-2])/([248])", value.replace(" ", ""))
    return Meter(int(found[1]), int(found[2])) if found else None


def _sharps(value: str) -> int | None:
    """None for a signature with accidentals of its own."""
    value = re.sub(r"\b\w+=\S+|\b(treble|alto|tenor|bass)\S*", "", value).strip()
    if value.lower() in ("", "none"):
        return 0
    found = re.fullmatch(r"([A-G])([#b]?)\s*([A-Za-z]*)", value)
    if not found or (mode := MODES.get(found[3][:3].lower() or "maj")) is None:
        return None
    sharps = "FCGDAEB".index(found[1]) - 1 + {"#": 7, "b": -7, "": 0}[found[2]] + mode
    return sharps if abs(sharps) <= 7 else None
