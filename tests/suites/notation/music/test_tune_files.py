from itertools import islice
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scotoma.suites.notation.music import MUSIC, staff
from scotoma.suites.notation.music.abc_reader import Unfit, read_passages
from scotoma.suites.notation.music.abc_writer import write_abc
from scotoma.suites.notation.music.engraver import ChildEngraver
from scotoma.suites.notation.music.files import read_tunes
from tests.support.tune_oracle import right_options

HEADER = "M:2/4\nL:1/8\nK:G\n"
EIGHT_BARS = "GA Bc|d2 B2|cB AG|F2 D2|GB dg|e2 c2|BA GF|G4|]\n"


def rewritten(abc):
    return [write_abc(passage.laid_out(Random(0), [99])) for passage in read_passages(abc)]


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ('D|"G"!trill!G2- (G{A}.B)|~c4|d2 z2|g4|]', "G2 GB | c4 | d2 z2 | g4"),
        ("G>A B<c|G/A/B//c//d/ e2|(3Bc^d e'2|A,4", "G3/2A/2 B/2c3/2 | G/2A/2B/4c/4d/2 e2 | (3Bc^d e'2 | A,4"),
        ("D|:G4|A3:|\n|:B|c4|d3:|", "G4 | A3 B | c4 | d3 z"),
        ('G4|A4| [1"C"B4:|\n [2"C"c4||', "G4 | A4 | B4 | c4"),  # this aborts verovio's own reader
        ("G4|1A4:|2B4::c4||", "G4 | A4 | B4 | c4"),
        ("G4|A2\\\nw:a b c\n% a|b\nA2|\nP:B\nL:1/4\nB2|cd|", "G4 | A2 A2 | B4 | c2 d2"),
        ("C4|[CE]4|G4|A4|B4|c4|d5|e4|", "G4 | A4 | B4 | c4"),
        ("C4|(5CDEFG|G4|A4|B4|c4|A7/2B/2|e4|", "G4 | A4 | B4 | c4"),
    ],
)
def test_the_melody_is_kept_in_full_bars(written, kept):
    assert rewritten(HEADER + written) == [f"X:1\n{HEADER}{kept} |]"]


@pytest.mark.parametrize(
    ("key", "sharps"),
    [("Em", 1), ("A dorian", 1), ("DMix", 1), ("Bb", -2), ("F#m", 3), ("C clef=bass", 0), ("none", 0)],
)
def test_a_mode_becomes_its_signature(key, sharps):
    assert read_passages(f"M:C|\nK:{key}\nG8|A8|B8|c8|")[0].sharps == sharps


def test_a_change_of_meter_starts_a_passage_and_keeps_the_default_length():
    passages = read_passages("M:2/4\nK:G\nG8|A8|B8|c8|[M:3/4]G12|A12|B12|c12|d12|")
    assert [(passage.meter, len(passage.bars)) for passage in passages] == [((3, 4), 5), ((2, 4), 4)]


PIECES = [*"|||||Gcz24/0>,'^[]\"({:\n", "(3", "G4|", "G4|A4|", "AB cd|", "(3ABc d2|", "[L:0]", "[M:3/0]"]


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=40))
def test_whatever_is_read_can_be_written_and_read_again(pieces):
    try:
        written = rewritten(HEADER + "G4|A4|B4|" + "".join(pieces))
    except Unfit:
        return
    assert all(rewritten(abc) == [abc] for abc in written)


def test_bad_tunes_are_skipped_counted_and_named(tmp_path, caplog):
    (file := tmp_path / "book.abc").write_text(
        f"M:2/4\nL:1/8\n\nX:1\nT:Good\nK:G\n{EIGHT_BARS}\nX:2\nT:Duet\nK:G\nV:1\n{EIGHT_BARS}V:2\n{EIGHT_BARS}\n"
        f"X:3\nT:Keyless\n{EIGHT_BARS}\nX:4\nT:Free\nM:none\nK:G\n{EIGHT_BARS}\nX:5\nT:Short\nK:G\nG4|A4|B4|c4|"
    )
    [question] = MUSIC.tasks["measures"](Random(0), [file])
    assert question.metadata == {"source": "tune 1 of book.abc, Good"}
    assert "Good" not in question.notation and question.draw(None).width == 1024
    reasons = {"Duet": "several voices", "Keyless": "no K:", "Free": "usual meter", "Short": "no excerpt"}
    for title, reason in reasons.items():
        [warning] = [each for each in caplog.messages if title in each]
        assert "skipped 1 tune" in warning and reason in warning


def test_a_score_that_ends_the_child_costs_only_that_tune(tmp_path, caplog, monkeypatch):
    (file := tmp_path / "book.abc").write_text(f"X:1\n{HEADER}{EIGHT_BARS}\nX:2\n{HEADER}{EIGHT_BARS}")
    scores = iter([lambda tune: "not a score", staff.write_mei])
    monkeypatch.setattr(staff, "write_mei", lambda tune: next(scores)(tune))
    assert len(list(MUSIC.tasks["notes"](Random(0), [file]))) == 1
    assert "skipped 1 tune that the engraver failed on" in caplog.text


def test_the_child_ends_with_the_stream(tmp_path, monkeypatch):
    (file := tmp_path / "book.abc").write_text(f"X:1\n{HEADER}{EIGHT_BARS}\n" * 2)
    children, close = [], ChildEngraver.close
    monkeypatch.setattr(ChildEngraver, "close", lambda self: (children.append(self._child), close(self)))
    stream = MUSIC.tasks["notes"](Random(0), [file])
    next(stream)
    stream.close()
    assert [child.poll() is not None for child in children] == [True]


@pytest.mark.parametrize("task", MUSIC.tasks)
def test_real_tunes_give_right_keys(reference_data, task):
    files = sorted((reference_data / "notation").glob("*.abc"))
    assert sum(len(read_tunes(file)) for file in files) == 146
    questions = list(islice(MUSIC.tasks[task](Random(0), files), 15))
    assert [right_options(task, question) for question in questions] == [[each.key] for each in questions]
    assert len(questions) == 15
