import pytest

from scotoma.core.errors import InputError
from scotoma.core.items import Item
from scotoma.core.messages import Reply
from scotoma.grading import grade
from scotoma.grading.graders import describe_rule
from scotoma.grading.sameness import same_answer
from scotoma.grading.specs import parse_spec


def graded(reply, key, grader=None, question="What is it?"):
    return grade(Item("1", question, answer=key, grader=grader), Reply(reply))


@pytest.mark.parametrize(
    ("reply", "key", "correct"),
    [
        ("1998", "2012", True),
        ("104", "100", True),
        ("106", "100", False),
        ("57%", "0.57", True),
        ("57%", "57", False),
        ("0.01", "0", False),
        ("Yes.", "Yes", True),
        ("green line", "Green", False),
        ("The bars are 3 and 4 high.\n\nAnswer: 7.1", "7", True),
    ],
)
def test_chartqas_relaxed_accuracy(reply, key, correct):
    assert graded(reply, key, "exact:relaxed=chartqa").correct == correct


@pytest.mark.parametrize("grader", ["exact:tolerance=5%", "number:tolerance=5%"])
@pytest.mark.parametrize(
    ("question", "reply", "correct"),
    [
        ("In which year is the peak?", "1998", False),
        ("In which year is the peak?", "2012", True),
        ("Which year has the highest value?", "2013", False),
        ("When was the total largest?", "2013", False),
        ("Where do the lines cross?", "2013", False),
        ("How many cars were sold in the year 2019?", "1998", True),
        ("What is the value of the blue bar?", "1998", True),
    ],
)
def test_a_share_never_credits_a_wrong_year(grader, question, reply, correct):
    assert graded(reply, "2012", grader, question).correct == correct


def test_years_within_a_share_are_different_answers_but_an_amount_is_as_asked():
    assert not same_answer("number:tolerance=5%", "1998", "2001")
    assert graded("2013", "2012", "number:tolerance=1", "Which year?").correct


@pytest.mark.parametrize(
    ("reply", "key", "correct"),
    [
        ("1.6666666667", "1.67", True),
        ("5/3", "1.67", True),
        ("1.66", "1.67", False),
        ("1.7", "1.67", False),
        ("1.504", "1.50", True),
        ("1.54", "1.50", False),
        ("1.54", "1.5", True),
        ("3.0", "3", True),
        ("2.7", "3", False),
        ("1/3", "1/3", True),
    ],
)
def test_mathvistas_rounding(reply, key, correct):
    assert graded(reply, key, "number:precision=key").correct == correct


@pytest.mark.parametrize(
    ("reply", "key", "match", "correct"),
    [
        ('The text reads "Centre".', "CENTRE", "contains", True),
        ("The text reads Center.", "CENTRE", "contains", False),
        ("<think>centre?</think>middle", "CENTRE", "contains", False),
        (r"$y_{2} = -1$", "y _ { 2 } = - 1", "formula", True),
        (r"$Y_{2} = -1$", "y _ { 2 } = - 1", "formula", False),
    ],
)
def test_ocrbenchs_rules(reply, key, match, correct):
    assert graded(reply, key, f"exact:match={match}").correct == correct


@pytest.mark.parametrize(
    ("reply", "key", "score"),
    [
        ("x = -1 or x = -5", "-1<AND>-5", 1),
        ("x = -1", "-1<AND>-5", 0.5),
        ("x = 1 or x = 15", "-1<AND>-5", 0),
        ("It is at the bottom right.", "right<AND>bottom", 1),
        ("It is at the bottom, not the right.", "right<AND>bottom", 0.5),
        ("It is bright.", "right<AND>bottom", 0),
        ("In the corner.", ("right<AND>bottom", "corner"), 1),
    ],
)
def test_every_part_of_an_answer_is_needed(reply, key, score):
    verdict = graded(reply, key)
    assert (verdict.score, verdict.correct) == (score, score == 1)


def test_two_rules_at_once_are_refused():
    with pytest.raises(InputError, match="tolerance and relaxed"):
        parse_spec("exact:tolerance=1:relaxed=chartqa")


def test_a_rule_is_named_unless_it_is_a_plain_match():
    assert describe_rule("exact:relaxed=chartqa") == "ChartQA's relaxed accuracy (exact:relaxed=chartqa)"
    assert describe_rule("number:tolerance=5%") == "the grader number:tolerance=5%"
    assert describe_rule("choice") is None
