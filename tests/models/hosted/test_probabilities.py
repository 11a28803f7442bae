import math

import pytest

from scotoma.models.hosted.probabilities import label_shares


def step(token, **rivals):
    return token, [(name, math.log(share)) for name, share in rivals.items()]


THOUGHT, ANSWER = step("A", A=0.9, B=0.1), step(" B", A=0.2, B=0.6)


@pytest.mark.parametrize(
    ("steps", "text"),
    [
        ([step("**"), ANSWER, step("<|im_end|>")], "** B"),
        ([step("<think>"), THOUGHT, step("</think>"), ANSWER], "<think>A</think> B"),
        ([THOUGHT, step("</think>"), ANSWER], "B"),  # the server took the thoughts out of the text
    ],
)
def test_shares_are_read_where_the_answer_has_its_label(steps, text):
    assert label_shares(steps, text, "AB") == pytest.approx({"A": 0.25, "B": 0.75})


@pytest.mark.parametrize(
    ("steps", "text"),
    [([step("<think>"), THOUGHT], "<think>A"), ([THOUGHT], ""), ([step("A", A=0.6)], "A"), ([], "A")],
)
def test_there_are_none_without_a_label_and_its_rivals(steps, text):
    assert label_shares(steps, text, "AB") is None


def test_yes_and_no_count_in_any_case():
    shares = label_shares([step("yes", yes=0.3, Yes=0.3, NO=0.2)], "yes", ("Yes", "No"))
    assert shares == pytest.approx({"Yes": 0.75, "No": 0.25})
