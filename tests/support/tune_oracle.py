"""The music tasks' right options, from music21's reading of the ABC and the question alone."""

import re

from music21 import converter, stream

QUARTERS = {"half": 2, "quarter": 1, "eighth": 0.5, "sixteenth": 0.25}


def right_options(task, question):
    """The places of all the options that are right."""
    bars = read_bars(question.notation)
    if task == "notes":
        letter = re.search(r"letter name ([A-G])", question.text)[1]
        right = [str(sum(note.isNote and note.step == letter for bar in bars for note in bar))]
    elif task == "measures":
        right = [str(len(bars))]
    elif task == "forms":
        size = {"two": 2, "four": 4}[re.search(r"phrases of (\w+) bars", question.text)[1]]
        spelt = [[(note.isNote and note.nameWithOctave, note.quarterLength) for note in bar] for bar in bars]
        phrases = [spelt[at : at + size] for at in range(0, len(spelt), size)]
        distinct = [phrase for at, phrase in enumerate(phrases) if phrase not in phrases[:at]]
        right = ["-".join("abcd"[distinct.index(phrase)] for phrase in phrases)]
    else:
        length = 1.5 * QUARTERS[re.search(r"dotted (\w+) note", question.text)[1]]
        having = [any(note.isNote and note.quarterLength == length for note in bar) for bar in bars]
        right = [f"Bar {number}" for number, has in enumerate(having, 1) if has]
    return [at for at, option in enumerate(question.options) if option in right]


def read_bars(abc):
    """Each bar's notes and rests. Every bar must be full."""
    measures = converter.parseData(abc, format="abc").parts[0].getElementsByClass(stream.Measure)
    bars = [list(measure.notesAndRests) for measure in measures]
    full = measures[0].timeSignature.barDuration.quarterLength
    assert all(abs(sum(note.quarterLength for note in bar) - full) < 1e-6 for bar in bars), abc
    return bars
