import os
import re
import subprocess
import sys
from itertools import islice
from random import Random
from xml.etree import ElementTree

import numpy as np
import pytest

from scotoma.suites.notation.music import MUSIC
from scotoma.suites.notation.music.abc_reader import read_passages
from scotoma.suites.notation.music.abc_writer import write_abc
from scotoma.suites.notation.music.engraver import engrave
from scotoma.suites.notation.music.staff import write_mei
from tests.support.guessers import ceiling, guess
from tests.support.tune_oracle import read_bars, right_options


@pytest.mark.parametrize("task", MUSIC.tasks)
def test_keys_are_right_and_the_options_do_not_tell(task):
    count = 150 if task == "notes" else 300
    questions = list(islice(MUSIC.tasks[task](Random(0), []), count))
    for question in questions[:20]:
        assert right_options(task, question) == [question.key], question
    accuracies = guess(questions)
    assert max(accuracies.values()) <= ceiling(count), accuracies

    picture = questions[0].draw(None)
    pixels = np.asarray(picture.convert("L"))
    assert picture.info == {}
    assert pixels.min() == 0 and pixels[[0, -1]].min() == pixels[:, [0, -1]].min() == 255


def parts(element, kind):
    return element.findall(f".//*[@class='{kind}']")


def engraved(measure):
    """Each note's place on the staff, whether it is dotted and whether it has an accidental."""
    top, second = (int(line.get("d").split()[1]) for line in parts(measure, "staff")[0][:2])
    notes = []
    for note in parts(measure, "note"):
        height = int(re.search(r"translate\(\d+, (\d+)", parts(note, "notehead")[0][0].get("transform"))[1])
        place = 39 - 2 * (height - top) // (second - top)  # the top line is F5, music21's 39th note
        notes.append((place, bool(parts(note, "dots")), any(len(each) for each in parts(note, "accid"))))
    return notes


def assert_same_in_both_forms(tune):
    abc, svg = write_abc(tune), ElementTree.fromstring(engrave(write_mei(tune)))
    shown = [engraved(measure) for measure in parts(svg, "measure")]
    assert [[note[:2] for note in bar] for bar in shown] == [
        [(note.pitch.diatonicNoteNum, bool(note.duration.dots)) for note in bar if note.isNote]
        for bar in read_bars(abc)
    ]
    assert sum(note[2] for bar in shown for note in bar) == len(re.findall("[_=^][A-Ga-g]", abc))
    assert (len(parts(svg, "rest")), len(parts(svg, "tuplet"))) == (abc.count("z"), abc.count("(3"))
    lines = [len(parts(system, "measure")) for system in parts(svg, "system")]
    assert lines == [line.count("|") for line in abc.splitlines()[4:]]
    numbers = re.findall(r'"\^(\d+)"', abc)
    assert ["".join(text.itertext()).strip() for text in svg.iterfind(".//{*}text")] == numbers
    return numbers


@pytest.mark.parametrize("task", MUSIC.tasks)
def test_the_staff_shows_what_the_abc_says_and_only_rhythm_numbers_its_bars(task):
    for seed in range(4):
        numbers = assert_same_in_both_forms(MUSIC.tasks[task].composed(Random(seed)).tune)
        assert numbers == ([str(number) for number in range(1, 13)] if task == "rhythm" else [])


def test_the_staff_keeps_what_verovio_drops_from_abc():
    [passage] = read_passages("M:4/4\nL:1/8\nK:Bb\n(3ABc d3/4e/4f ^g2 z2|(3A2B2c2 =B,4|A3 B/c/ c'4|A8|]")
    assert_same_in_both_forms(passage.laid_out(Random(0)))


def test_the_stream_ignores_the_hash_seed_and_verovio_waits_for_it():
    script = """
import sys, itertools, random
from scotoma.suites.notation.music import MUSIC
assert "verovio" not in sys.modules
for task in MUSIC.tasks.values():
    for each in itertools.islice(task(random.Random(3), []), 5):
        print(each.text, repr(each.notation), each.options, each.key)
"""
    first, second = (
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    )
    assert first == second and first.count(b"\n") == 20
