import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scotoma.core.items import LETTERS
from scotoma.datasets import load, read
from scotoma.datasets.options import parse_options


@pytest.mark.parametrize(
    "written",
    [
        ["cat", "big dog"],
        np.array(["cat", "big dog"]),
        ["A. cat", "B. big dog"],
        '["cat", "big dog"]',
        "['cat', 'big dog']",
        {"B": "big dog", "a": "cat"},
        '{"A": "cat", "B": "big dog", "C": null}',
        [("A", "cat"), ("B", "big dog")],
        " (a) cat (b) big dog ",
        "(A) cat, (B) big dog",
        "A. cat B. big dog",
        "A) cat\nB) big dog",
        "a: cat; b: big dog",
        "cat\nbig dog",
    ],
)
def test_forms_of_options(item_of, written):
    assert item_of(options=written).options == ("cat", "big dog")


@pytest.mark.parametrize(
    ("written", "options"),
    [
        ("(a) see (c) below (b) other", ["see (c) below", "other"]),
        ("(a) plain (b) copyright (c)", ["plain", "copyright (c)"]),
        ("(a) x (b) y (c) both (a) and (b)", ["x", "y", "both (a) and (b)"]),
        ("(a) same as (b) (b) other", ["same as (b)", "other"]),
        ("A. 300 B.C. B. 200 A.D.", ["300 B.C.", "200 A.D."]),
        ("A. plan B. again\nB. vitamin C. tablets", ["plan B. again", "vitamin C. tablets"]),
        ("(a) x (b) (c) z", ["x", "", "z"]),
    ],
)
def test_markers_run_in_sequence(written, options):
    assert parse_options(written) == options


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("cat or dog", "cannot tell the options apart"),
        ("A. John B. Smith B. Ann", "the marker B. twice"),
        (["cat"], "only one option"),
        ([["cat"], ["dog"]], "should be text, not a list"),
        ({"first": "cat", "second": "dog"}, "named by different letters"),
        ([str(number) for number in range(27)], "over the limit of 26"),
    ],
)
def test_unreadable_options(cause_of, written, cause):
    assert cause in cause_of(options=written)


@pytest.mark.parametrize(
    "header", ["A,B,C,D", "option_a,option_b,option_c,option_d", "choice 1,choice 2,choice 3,choice 4"]
)
def test_case_20_none_is_an_option(write, header):
    (item,) = load(write("a.csv", f"question,{header},answer\nWhich?,None,NA,null,007,A\n"))
    assert (item.options, item.answer, item.metadata) == (("None", "NA", "null", "007"), "A", {})


def test_case_21_empty_options_are_absent_and_cannot_be_the_key(write):
    dataset = read(
        write("a.tsv", "id\tquestion\tA\tB\tC\tD\tanswer\nq1\tRed?\tyes\tno\t\t\tB\nq2\tHow?\tx\ty\t\t\tC\n")
    )
    assert [(item.options, item.answer) for item in dataset] == [(("yes", "no"), "B")]
    assert list(map(str, dataset.problems)) == [
        "a.tsv, line 3 (id q2): the answer points to option C, which is empty"
    ]


def test_a_gap_keeps_the_key_on_its_text(item_of):
    item = item_of(A="cat", B="", D="fish", C="bird", answer="C", x=3)
    assert (item.options, item.answer, item.metadata) == (("cat", "bird", "fish"), "B", {"x": 3})
    assert item_of(A="cat", B="dog", D="fish", answer="D").answer == "C"


def test_json_numbers_keep_their_spelling(write):
    (item,) = load(write("a.jsonl", '{"question": "Price?", "options": [2.50, 3.0, 4], "answer": 3}'))
    assert (item.options, item.answer) == (("2.50", "3.0", "4"), "B")


@settings(derandomize=True, database=None, max_examples=60, deadline=None)
@given(
    st.lists(
        st.from_regex(r"[a-z0-9é猫][a-z0-9 '\"-]{0,8}[a-z0-9?]", fullmatch=True), min_size=2, max_size=26
    ),
    st.sampled_from(["({}) ", "{}. ", "{}) "]),
    st.sampled_from([" ", "\n", "; "]),
)
def test_marked_options_round_trip(options, marker, separator):
    text = separator.join(marker.format(LETTERS[place]) + option for place, option in enumerate(options))
    assert parse_options(text) == options
