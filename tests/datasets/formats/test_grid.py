import pytest

from scotoma.core.errors import InputError
from scotoma.datasets import load, read


def test_titles_empty_rows_and_a_repeated_header_are_passed_over(write):
    text = ",Question,,\n,made by,Ann,today\n,,,\n,id,question,\n,7,Hot?,\n,,,\n,id,question,\n,8,Wet?,\n"
    assert [item.to_dict() for item in load(write("a.csv", text))] == [
        {"id": "7", "question": "Hot?"},
        {"id": "8", "question": "Wet?"},
    ]


def test_a_title_above_the_users_own_names(write):
    file = write("a.csv", "Survey\nprompt,gold\nHot?,yes\n")
    assert load(file, columns={"question": "prompt"})[0].answer == "yes"
    with pytest.raises(InputError, match='Its columns are "prompt", "gold"'):
        read(file)


def test_a_repeated_name_is_refused_only_for_a_field(write):
    with pytest.raises(InputError, match=r'a\.csv: columns 2 and 3 are both named "Answer"'):
        read(write("a.csv", "question,answer,Answer\nHot?,yes,no\n"))
    assert load(write("b.csv", "question,note,note\nHot?,x,y\n"))[0].metadata == {
        "note": "x",
        "note (3)": "y",
    }


def test_joined_files_must_have_the_same_columns(write):
    assert len(load(write("a.csv", "question,answer\nHot?,yes\n\ufeffQuestion, Answer\nWet?,no\n"))) == 2
    with pytest.raises(InputError, match="a second header, with other columns, in row 3"):
        read(write("a.csv", "question,answer\nHot?,yes\nanswer,question\nno,Wet?\n"))


def test_rows_that_were_sorted_above_the_header_are_told_of(write):
    (problem,) = load(write("a.csv", "a,Hot?,yes\nid,question,answer\nz,Wet?,no\n")).problems
    assert problem.cause == "the header is at line 2; left out: 1 full line above it"
