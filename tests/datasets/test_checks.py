import pytest

from scotoma.datasets import read


def test_a_repeated_id_is_a_bad_row():
    dataset = read([{"id": 1, "question": "a?"}, {"id": "1.0", "question": "b?"}])
    assert [item.question for item in dataset] == ["a?"]
    assert [(str(problem), problem.skipped) for problem in dataset.problems] == [
        ("the list, record 2 (id 1): the id is already used at record 1", True)
    ]


def test_doubtful_pairs_are_kept_with_a_warning():
    rows = [
        *({"pair": "three", "answer": answer} for answer in ("yes", "no", "yes")),
        {"pair": "same", "options": ["x", "y"], "answer": "A"},
        {"pair": "same", "options": ["y", "x"], "answer": "B"},
        {"pair": "sound", "options": ["x", "y"], "answer": "A"},
        {"pair": "sound", "options": ["y", "x"], "answer": "A"},
        *[{"pair": "keyless"}] * 2,
    ]
    dataset = read(rows, question="Which?")
    three, same = dataset.problems
    assert (len(dataset), three.skipped, same.skipped) == (9, False, False)
    assert 'the pair "three" has 3 items' in three.cause
    assert "ids 4 and 5 are a pair, but have the same question and the same answer" in same.cause


def test_doubtful_options_are_kept_with_a_warning():
    dataset = read([{"options": ["x", "nan"]}, {"options": ["x", "y", "y"]}], question="Which?")
    assert [item.options for item in dataset] == [("x", "nan"), ("x", "y", "y")]
    assert "may be an empty cell" in dataset.problems[0].cause
    assert dataset.problems[1].cause == 'the option "y" is listed twice'


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"answer": "1.234,5"}, "number:decimal=comma"),
        ({"id": "1.23457E+15"}, "lost their last digits"),
        ({"question": "Is it \frac{1}{2}?"}, "a lone backslash"),
    ],
)
def test_what_saving_did_to_a_value_is_told(row, cause):
    (problem,) = read([{"question": "a?"} | row, {"question": "b?", "answer": "1,000"}]).problems
    assert cause in problem.cause and "(id " in problem.cause and not problem.skipped
